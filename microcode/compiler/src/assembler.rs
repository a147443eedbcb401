//! Lays out blocks and routines in program memory, and their values in data memory.

use std::cell::RefCell;
use std::ops::Range;

use num_bigint::BigUint;
use scotopic_check::Routine;
use scotopic_isa::{Arithmetic, Call, Instruction, Operand, PROGRAM_INSTRUCTIONS, Width};

use crate::allocate::allocate;
use crate::block::Block;
use crate::constants::Constants;
use crate::formula::Formulas;
use crate::improve::improve;
use crate::listing::Listing;
use crate::polynomial::Memory;
use crate::schedule::schedule;
use crate::words::modulus_rows;

/// Data memory starts with constants, then the blocks' scratch words, then the statics.
const SCRATCH: Range<usize> = 32..96;

/// The entry of a block or routine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label(u16);

/// The body of a routine.
#[derive(Default)]
pub struct Calls(Vec<Call>);

impl Calls {
    pub fn call(&mut self, label: Label, bases: [Operand; 3]) {
        self.repeat(1, label, bases);
    }

    /// A counted loop, in which the callee's strides move the bases. A count of zero does nothing.
    pub fn repeat(&mut self, count: usize, label: Label, bases: [Operand; 3]) {
        assert!(count <= Call::MAX_COUNT, "the loop is too long");
        self.0.extend((count > 0).then_some(Call { target: label.0, bases, count: count as u16 }));
    }
}

/// What an [`Assembler`] made. The fields are those of a [`scotopic_check::Pack`].
pub struct Image {
    pub modulus: Vec<u64>,
    pub constants: Vec<u64>,
    pub reserved_words: usize,
    pub program: Vec<u64>,
    pub routines: Vec<Routine>,
}

/// Builds the program for one field.
pub struct Assembler {
    constants: RefCell<Constants>,
    reserved_words: usize,
    listing: Listing,
    routines: Vec<Routine>,
    /// The first block that did not fit a core, or was not what its source says.
    fault: Option<String>,
}

impl Assembler {
    pub fn new(width: Width, p: BigUint) -> Assembler {
        let constants = RefCell::new(Constants::new(width, p));
        Assembler {
            constants,
            reserved_words: SCRATCH.end,
            listing: Listing::default(),
            routines: Vec::new(),
            fault: None,
        }
    }

    /// Words of these sizes that last through a routine. Every call hands out the same memory, so
    /// routines with statics must not nest.
    pub fn statics<const N: usize>(&mut self, sizes: [usize; N]) -> [Operand; N] {
        let mut next = SCRATCH.end;
        let statics = sizes.map(|size| {
            next += size;
            Operand::at(next - size)
        });
        self.reserved_words = self.reserved_words.max(next);
        statics
    }

    /// Compiles a block whose arguments do not overlap.
    pub fn block(&mut self, name: &str, strides: [isize; 3], body: impl FnOnce(&Block)) -> Label {
        self.compile(name, strides, false, body)
    }

    /// Compiles a block whose bases may be equal.
    pub fn aliased_block(&mut self, name: &str, strides: [isize; 3], body: impl FnOnce(&Block)) -> Label {
        self.compile(name, strides, true, body)
    }

    pub fn routine(&mut self, name: &str, strides: [isize; 3], body: impl FnOnce(&mut Calls)) -> Label {
        let mut calls = Calls::default();
        body(&mut calls);
        self.listing.calls(calls.0);
        self.end(name, strides)
    }

    /// An error says what does not fit a core, or which block failed its proof.
    pub fn finish(self) -> Result<Image, String> {
        let (constants, program) = (self.constants.into_inner(), self.listing.program);
        let (modulus, words) = (modulus_rows(constants.width, &constants.p), constants.words);
        if words.len() > SCRATCH.start {
            return Err("there are too many constants".into());
        } else if let Some(fault) = self.fault {
            return Err(fault);
        } else if program.len() > PROGRAM_INSTRUCTIONS {
            return Err(format!("the program has {} instructions", program.len()));
        }
        Ok(Image {
            modulus,
            constants: words.concat(),
            reserved_words: self.reserved_words,
            program: program.into_iter().map(Instruction::encode).collect(),
            routines: self.routines,
        })
    }

    fn compile(&mut self, name: &str, strides: [isize; 3], aliased: bool, body: impl FnOnce(&Block)) -> Label {
        let block = Block::new(&self.constants);
        body(&block);
        let (graph, formulas) = block.finish();
        let (plan, width) = (graph.plan(aliased), self.constants.borrow().width);
        let code = allocate(&improve(&plan, width, schedule(&plan, width)), &plan.homes, SCRATCH)
            .ok_or_else(|| format!("the block {name} needs more than {} scratch words", SCRATCH.len()))
            .and_then(|code| match self.validate(&formulas, &code, aliased) {
                Ok(()) => Ok(code),
                Err(cause) => Err(format!("the block {name} was compiled wrongly: {cause}")),
            });
        match code {
            Ok(code) => self.listing.arithmetic(code),
            Err(cause) => drop(self.fault.get_or_insert(cause)),
        }
        self.end(name, strides)
    }

    fn validate(&self, formulas: &Formulas, code: &[Arithmetic], aliased: bool) -> Result<(), String> {
        let Constants { width, p, words, .. } = &*self.constants.borrow();
        formulas.validate(code, &Memory::new(*width, p, &words.concat())?, SCRATCH, aliased)
    }

    fn end(&mut self, name: &str, strides: [isize; 3]) -> Label {
        let entry = self.listing.end_routine(strides);
        self.routines.push(Routine { name: name.into(), entry });
        Label(entry)
    }
}

#[test]
fn any_wrong_register_sign_or_scale_fails_the_proof() {
    use scotopic_isa::Operation;

    let assembler = Assembler::new(Width::W256, (BigUint::from(1u8) << 127) - 1u8);
    let block = Block::new(&assembler.constants);
    let ([a, b], [c, d]) = (block.load_array(Operand::X), block.load_array(Operand::Y));
    block.store_all(Operand::Z, [(a + b) * (c - d) * 3 - a * c * b, (a * d * 1000).plain() + b]);
    let (graph, formulas) = block.finish();
    let plan = graph.plan(true);
    let code = allocate(&schedule(&plan, Width::W256), &plan.homes, SCRATCH).unwrap();
    assert_eq!(assembler.validate(&formulas, &code, true), Ok(()));
    for (index, &right) in code.iter().enumerate() {
        let operation = match right.operation {
            Operation::Mac { scale, finish } => Operation::Mac { scale: -scale, finish },
            Operation::Add => Operation::Sub,
            Operation::Sub => Operation::Add,
        };
        let mut changes = vec![Arithmetic { a: right.a + 1, ..right }, Arithmetic { b: right.b + 1, ..right }];
        changes.extend((right.b != Operand::at(0)).then_some(Arithmetic { operation, ..right }));
        changes.extend(right.writes().then_some(Arithmetic { dst: right.dst + 1, ..right }));
        for wrong in changes {
            let code = [&code[..index], &[wrong], &code[index + 1..]].concat();
            assert!(assembler.validate(&formulas, &code, true).is_err(), "{wrong:?} for {right:?}");
        }
    }

    // This code is right only while its result is not its input.
    let block = Block::new(&assembler.constants);
    block.store_all(Operand::Z, [1, 0].map(|offset| block.load(Operand::X + offset)));
    let (graph, formulas) = block.finish();
    let plan = graph.plan(false);
    let swap = allocate(&schedule(&plan, Width::W256), &plan.homes, SCRATCH).unwrap();
    assert_eq!([false, true].map(|aliased| assembler.validate(&formulas, &swap, aliased).is_ok()), [true, false]);
}
