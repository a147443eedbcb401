//! Lays out blocks and routines in program memory, and their values in data memory.

use std::cell::RefCell;
use std::ops::Range;

use num_bigint::BigUint;
use scotopic_check::Routine;
use scotopic_isa::{Call, DATA_WORDS, Instruction, Operand, PROGRAM_INSTRUCTIONS, Width};

use crate::allocate::allocate;
use crate::block::Block;
use crate::constants::Constants;
use crate::improve::improve;
use crate::schedule::schedule;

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
    program: Vec<Instruction>,
    routines: Vec<Routine>,
    /// The first thing that did not fit a core.
    excess: Option<String>,
}

impl Assembler {
    pub fn new(width: Width, p: BigUint) -> Assembler {
        let constants = RefCell::new(Constants::new(width, p));
        Assembler { constants, reserved_words: SCRATCH.end, program: Vec::new(), routines: Vec::new(), excess: None }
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
        self.append(name, calls.0.into_iter().map(Instruction::Call), strides)
    }

    /// An error says what does not fit a core.
    pub fn finish(self) -> Result<Image, String> {
        let constants = self.constants.into_inner();
        let (modulus, words) = (constants.modulus_rows(), constants.words);
        if let Some(excess) =
            self.excess.or_else(|| (words.len() > SCRATCH.start).then(|| "there are too many constants".into()))
        {
            return Err(excess);
        } else if self.program.len() > PROGRAM_INSTRUCTIONS {
            return Err(format!("the program has {} instructions", self.program.len()));
        }
        Ok(Image {
            modulus,
            constants: words.concat(),
            reserved_words: self.reserved_words,
            program: self.program.into_iter().map(Instruction::encode).collect(),
            routines: self.routines,
        })
    }

    fn compile(&mut self, name: &str, strides: [isize; 3], aliased: bool, body: impl FnOnce(&Block)) -> Label {
        let block = Block::new(&self.constants);
        body(&block);
        let plan = block.into_graph().plan(aliased);
        let width = self.constants.borrow().width;
        let code =
            allocate(&improve(&plan, width, schedule(&plan, width)), &plan.homes, SCRATCH).unwrap_or_else(|| {
                self.excess
                    .get_or_insert_with(|| format!("the block {name} needs more than {} scratch words", SCRATCH.len()));
                Vec::new()
            });
        self.append(name, code.into_iter().map(Instruction::Arithmetic), strides)
    }

    fn append(&mut self, name: &str, body: impl Iterator<Item = Instruction>, strides: [isize; 3]) -> Label {
        let entry = self.program.len() as u16;
        self.routines.push(Routine { name: name.into(), entry });
        self.program.extend(body);
        self.program.push(Instruction::Ret { strides: strides.map(|by| by.rem_euclid(DATA_WORDS as isize) as u16) });
        Label(entry)
    }
}
