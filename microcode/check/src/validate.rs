//! Static checks. No branch or address depends on data, so one walk covers every run of a kernel.

use alloc::vec::Vec;
use core::ops::Deref;

use scotopic_isa::{
    Arithmetic, Call, Clock, DATA_WORDS, Event, Finish, Instruction, MAX_WEIGHT, MODULUS_ROWS, Operand, Operation,
    PROGRAM_INSTRUCTIONS, Profile, Status, Trace,
};

use crate::{Kernel, Pack, words};

/// The most cycles that one kernel may take.
const MAX_CYCLES: u64 = 1 << 20;
/// Instructions and data words that a pack must leave to the firmware.
const FREE_INSTRUCTIONS: usize = 512;
const FREE_WORDS: usize = DATA_WORDS - FIRST_ARGUMENT;
/// Data words from this address on belong to the caller.
pub const FIRST_ARGUMENT: usize = 192;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("bad pack: {0}")]
    Malformed(&'static str),
    #[error("the pack has format version {0}, which this release cannot read")]
    Version(u8),
    #[error("the pack has no kernel {}", .0.name())]
    Missing(Kernel),
    #[error("kernel {} {fault} at instruction {address}", .kernel.name())]
    Kernel { kernel: Kernel, address: usize, fault: Fault },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    #[error("stops with {}", .0.name())]
    Stops(Status),
    #[error("runs for more than 2^{} cycles", MAX_CYCLES.ilog2())]
    TooLong,
    #[error("reads a word that has no value")]
    UninitialisedRead,
    #[error("writes outside its results and its own words")]
    StrayWrite,
    #[error("overflows the accumulator")]
    Overflow,
    #[error("returns with a sum in the accumulator")]
    OpenSum,
    #[error("returns with a result unwritten")]
    MissingResult,
    #[error("returns with the wrong strides")]
    Strides,
}

/// A pack that has passed every check, with the cost of each kernel.
#[derive(Clone, Debug)]
pub struct CheckedPack {
    pack: Pack,
    kernels: Vec<(u16, Profile)>,
    identity: Vec<u64>,
}

impl CheckedPack {
    pub fn new(pack: Pack) -> Result<CheckedPack, Error> {
        if pack.program.len() > PROGRAM_INSTRUCTIONS - FREE_INSTRUCTIONS {
            return Err(Error::Malformed("its program is too long"));
        }
        let limbs = pack.width.limbs();
        let sizes = [
            (&pack.modulus, MODULUS_ROWS),
            (&pack.g1, 2),
            (&pack.g2, 4),
            (&pack.constants, pack.constants.len() / limbs),
        ];
        if sizes
            .into_iter()
            .chain(pack.known_answer.iter().map(|word| (word, 1)))
            .any(|(all, words)| all.len() != words * limbs)
        {
            return Err(Error::Malformed("its words are not of its width"));
        }
        let ascending = [Pack::ONE + 1, pack.constants.len() / limbs, pack.reserved_words];
        if !ascending.is_sorted() || pack.reserved_words > FIRST_ARGUMENT {
            return Err(Error::Malformed("its data words are too many or out of order"));
        }
        if pack.lines > (FREE_WORDS - 2 * words::FP12) / words::LINE {
            return Err(Error::Malformed("its Miller loop has too many lines"));
        }
        let program: Vec<_> = pack.program.iter().map(|&bits| Instruction::decode(bits)).collect();
        let check = |&kernel: &Kernel| {
            if !pack.purpose.has(kernel) {
                // A call of it ends the job, as it leads out of any program.
                return Ok((PROGRAM_INSTRUCTIONS as u16 - 1, Profile::default()));
            }
            let routine = pack.routines.iter().find(|routine| routine.name == kernel.name());
            let entry = routine.ok_or(Error::Missing(kernel))?.entry;
            Ok((entry, walk(&pack, &program, kernel, entry)?))
        };
        let kernels = Kernel::ALL.iter().map(check).collect::<Result<_, _>>()?;
        let mut identity = alloc::vec![0; words::FP12 * limbs];
        identity[..limbs].copy_from_slice(&pack.constants[Pack::ONE * limbs..][..limbs]);
        Ok(CheckedPack { pack, kernels, identity })
    }

    /// One in Fp12, whose first word is one in Fp.
    #[inline]
    pub fn identity(&self) -> &[u64] {
        &self.identity
    }

    /// A call of a kernel on arguments at these addresses.
    #[inline]
    pub fn call(&self, kernel: Kernel, arguments: [usize; 3]) -> Call {
        Call { target: self.kernels[kernel as usize].0, bases: arguments.map(Operand::at), count: 1 }
    }

    /// One run of a kernel on an idle core.
    #[inline]
    pub fn profile(&self, kernel: Kernel) -> &Profile {
        &self.kernels[kernel as usize].1
    }
}

impl Deref for CheckedPack {
    type Target = Pack;

    fn deref(&self) -> &Pack {
        &self.pack
    }
}

#[derive(Clone, Copy, Default)]
struct Cell {
    defined: bool,
    writable: bool,
    /// A result that is still to be written.
    owed: bool,
}

struct State {
    cells: [Cell; DATA_WORDS],
    /// The sum of the scales in the accumulator, if it holds anything.
    weight: Option<i64>,
}

impl State {
    /// The state on entry, and the arguments' addresses.
    fn entering(pack: &Pack, kernel: Kernel) -> (State, [usize; 3]) {
        let mut cells = [Cell::default(); DATA_WORDS];
        let constants = pack.constants.len() / pack.width.limbs();
        cells[..constants].iter_mut().for_each(|cell| cell.defined = true);
        cells[constants..pack.reserved_words].iter_mut().for_each(|cell| cell.writable = true);
        let mut next = pack.reserved_words;
        let bases = kernel.arguments(pack.lines).map(|argument| {
            let base = next;
            // The gap catches an access just past an argument.
            next += argument.words() + 1;
            argument.reads.for_each(|offset| cells[base + offset].defined = true);
            for offset in argument.writes {
                cells[base + offset].writable = true;
                cells[base + offset].owed = true;
            }
            base
        });
        (State { cells, weight: None }, bases)
    }

    fn apply(&mut self, arithmetic: &Arithmetic<usize>) -> Result<(), Fault> {
        if !self.cells[arithmetic.a].defined || !self.cells[arithmetic.b].defined {
            return Err(Fault::UninitialisedRead);
        }
        if let Operation::Mac { scale, finish } = arithmetic.operation {
            let weight = self.weight.unwrap_or(0) + i64::from(scale).abs();
            if weight > MAX_WEIGHT {
                return Err(Fault::Overflow);
            }
            self.weight = match finish {
                Finish::Keep => Some(weight),
                // The carry that stays is smaller than one product.
                Finish::Shift => Some(1),
                Finish::Reduce | Finish::Flush => None,
            };
        }
        if arithmetic.writes() {
            let cell = &mut self.cells[arithmetic.dst];
            if !cell.writable {
                return Err(Fault::StrayWrite);
            }
            (cell.defined, cell.owed) = (true, false);
        }
        Ok(())
    }
}

fn walk(pack: &Pack, program: &[Option<Instruction>], kernel: Kernel, entry: u16) -> Result<Profile, Error> {
    let (mut state, bases) = State::entering(pack, kernel);
    let mut trace = Trace::new(program, Call { target: entry, bases: bases.map(Operand::at), count: 1 });
    let mut clock = Clock::new(pack.width);
    let at = |address, fault| Error::Kernel { kernel, address, fault };
    let mut last = trace.pc();
    while let (address, Some(event)) = (trace.pc(), trace.next()) {
        last = address;
        let event = event.map_err(|status| at(address, Fault::Stops(status)))?;
        clock.advance(&event);
        if clock.cycles() > MAX_CYCLES {
            return Err(at(address, Fault::TooLong));
        }
        if let Event::Arithmetic(arithmetic) = event {
            state.apply(&arithmetic).map_err(|fault| at(address, fault))?;
        }
    }
    let strides = kernel.arguments(pack.lines).map(|argument| argument.stride.rem_euclid(DATA_WORDS as isize) as u16);
    if state.weight.is_some() {
        Err(at(last, Fault::OpenSum))
    } else if state.cells.iter().any(|cell| cell.owed) {
        Err(at(last, Fault::MissingResult))
    } else if program[last] != Some(Instruction::Ret { strides }) {
        Err(at(last, Fault::Strides))
    } else {
        Ok(clock.profile())
    }
}
