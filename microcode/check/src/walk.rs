//! The check of one kernel. No branch or address depends on data, so one walk covers every run of it.

use scotopic_isa::{
    Arithmetic, Call, Clock, DATA_WORDS, Event, Finish, Instruction, MAX_WEIGHT, Operand, Operation, Profile, Status,
    Trace, Width,
};

use crate::Argument;

/// The most cycles that one kernel may take.
const MAX_CYCLES: u64 = 1 << 20;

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
    #[error("has an index, which only the firmware's lists may have")]
    Index,
    #[error("overflows the accumulator")]
    Overflow,
    #[error("returns with a sum in the accumulator")]
    OpenSum,
    #[error("returns with a result unwritten")]
    MissingResult,
    #[error("returns with the wrong strides")]
    Strides,
}

/// A core's data memory as a kernel finds it.
#[derive(Clone, Copy)]
pub(crate) struct Frame {
    pub width: Width,
    /// Words below this address have a value, and must keep it.
    pub given: usize,
    /// The words from there to this address are the kernel's own.
    pub reserved: usize,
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
    fn entering(Frame { given, reserved, .. }: Frame, arguments: &[Argument; 3]) -> (State, [usize; 3]) {
        let mut cells = [Cell::default(); DATA_WORDS];
        cells[..given].iter_mut().for_each(|cell| cell.defined = true);
        cells[given..reserved].iter_mut().for_each(|cell| cell.writable = true);
        let mut next = reserved;
        let bases = arguments.clone().map(|argument| {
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

/// A fault comes with its instruction's address.
pub(crate) fn walk(
    frame: Frame,
    program: &[Option<Instruction>],
    arguments: &[Argument; 3],
    entry: u16,
) -> Result<Profile, (usize, Fault)> {
    let (mut state, bases) = State::entering(frame, arguments);
    let mut trace = Trace::new(program, Call { target: entry, bases: bases.map(Operand::at), count: 1 });
    let mut clock = Clock::new(frame.width);
    let mut last = trace.pc();
    while let (address, Some(event)) = (trace.pc(), trace.next()) {
        last = address;
        let event = event.map_err(|status| (address, Fault::Stops(status)))?;
        clock.advance(&event);
        if clock.cycles() > MAX_CYCLES {
            return Err((address, Fault::TooLong));
        }
        match event {
            Event::Arithmetic(arithmetic) => state.apply(&arithmetic).map_err(|fault| (address, fault))?,
            Event::Index { .. } | Event::Indexed(..) => return Err((address, Fault::Index)),
            Event::Control => {}
        }
    }
    let strides = arguments.each_ref().map(|argument| argument.stride.rem_euclid(DATA_WORDS as isize) as u16);
    if state.weight.is_some() {
        Err((last, Fault::OpenSum))
    } else if state.cells.iter().any(|cell| cell.owed) {
        Err((last, Fault::MissingResult))
    } else if program[last] != Some(Instruction::Ret { strides }) {
        Err((last, Fault::Strides))
    } else {
        Ok(clock.profile())
    }
}
