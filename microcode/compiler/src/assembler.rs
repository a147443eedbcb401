//! Lays out blocks and routines in program memory, and their values in data memory.

use std::cell::RefCell;
use std::ops::Range;

use num_bigint::BigUint;
use scotopic_check::Routine;
use scotopic_isa::{Call, Instruction, Operand, PROGRAM_INSTRUCTIONS, Width};

use crate::allocate::allocate;
use crate::block::Block;
use crate::constants::Constants;
use crate::improve::improve;
use crate::listing::Listing;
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
    /// The first thing that did not fit a core.
    excess: Option<String>,
}

impl Assembler {
    pub fn new(width: Width, p: BigUint) -> Assembler {
        let constants = RefCell::new(Constants::new(width, p));
        Assembler {
            constants,
            reserved_words: SCRATCH.end,
            listing: Listing::default(),
            routines: Vec::new(),
            excess: None,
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

    /// An error says what does not fit a core.
    pub fn finish(self) -> Result<Image, String> {
        let (constants, program) = (self.constants.into_inner(), self.listing.program);
        let (modulus, words) = (modulus_rows(constants.width, &constants.p), constants.words);
        if let Some(excess) =
            self.excess.or_else(|| (words.len() > SCRATCH.start).then(|| "there are too many constants".into()))
        {
            return Err(excess);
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
        let plan = block.into_graph().plan(aliased);
        let width = self.constants.borrow().width;
        let code =
            allocate(&improve(&plan, width, schedule(&plan, width)), &plan.homes, SCRATCH).unwrap_or_else(|| {
                self.excess
                    .get_or_insert_with(|| format!("the block {name} needs more than {} scratch words", SCRATCH.len()));
                Vec::new()
            });
        self.listing.arithmetic(code);
        self.end(name, strides)
    }

    fn end(&mut self, name: &str, strides: [isize; 3]) -> Label {
        let entry = self.listing.end_routine(strides);
        self.routines.push(Routine { name: name.into(), entry });
        Label(entry)
    }
}
