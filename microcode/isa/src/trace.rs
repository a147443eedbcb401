//! The sequence of instructions that a call executes. It never depends on data.

use crate::{Arithmetic, Base, CALL_DEPTH, Call, DATA_WORDS, Index, Instruction, Operand, Status};

/// One decoded instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    /// With its operands resolved to addresses.
    Arithmetic(Arithmetic<usize>),
    /// The same after an index, with whether its offset moves dst, a and b.
    Indexed(Arithmetic<usize>, [bool; 3]),
    /// The offset is now this lane of the word at this address.
    Index { a: usize, lane: u8 },
    /// A call or a return.
    Control,
}

#[derive(Clone, Copy, Default)]
struct Frame {
    /// Indexed by [`Base`]; the absolute base stays zero.
    bases: [usize; 4],
    entry: usize,
    resume: usize,
    remaining: u16,
}

impl Frame {
    #[inline]
    fn resolve(&self, operand: Operand) -> usize {
        (self.bases[operand.base as usize] + usize::from(operand.offset)) % DATA_WORDS
    }

    fn enter(&self, call: Call, resume: usize) -> Frame {
        let mut bases = [0; 4];
        for (base, operand) in BASES.into_iter().zip(call.bases) {
            bases[base as usize] = self.resolve(operand);
        }
        Frame { bases, entry: call.target.into(), resume, remaining: call.count }
    }
}

const BASES: [Base; 3] = [Base::X, Base::Y, Base::Z];

/// Walks a program from one call to its last return, or to a fault.
pub struct Trace<'a> {
    program: &'a [Option<Instruction>],
    frame: Frame,
    callers: [Frame; CALL_DEPTH],
    /// Calls in progress; zero once the walk is over.
    depth: usize,
    pc: usize,
    /// By [`Base`]: whether the last index moves it.
    indexed: [bool; 4],
}

impl<'a> Trace<'a> {
    /// `program` holds `None` for each instruction that does not decode.
    pub fn new(program: &'a [Option<Instruction>], call: Call) -> Self {
        let frame = Frame::default().enter(call, 0);
        Trace { program, frame, callers: [frame; CALL_DEPTH], depth: 1, pc: frame.entry, indexed: [false; 4] }
    }

    /// The address of the next instruction.
    pub fn pc(&self) -> usize {
        self.pc
    }

    /// The calls in progress, counting the first.
    pub fn depth(&self) -> usize {
        self.depth
    }

    #[inline]
    fn step(&mut self) -> Result<Event, Status> {
        let instruction = self.program.get(self.pc).copied().flatten();
        self.pc += 1;
        match instruction.ok_or(Status::BadInstruction)? {
            Instruction::Arithmetic(Arithmetic { operation, dst, a, b }) => {
                let operands = [dst, a, b];
                let [dst, a, b] = operands.map(|operand| self.frame.resolve(operand));
                let arithmetic = Arithmetic { operation, dst, a, b };
                return Ok(match self.indexed {
                    [false, false, false, false] => Event::Arithmetic(arithmetic),
                    bases => Event::Indexed(arithmetic, operands.map(|operand| bases[operand.base as usize])),
                });
            }
            Instruction::Index(Index { a, lane, bases }) => {
                BASES.into_iter().zip(bases).for_each(|(base, moves)| self.indexed[base as usize] = moves);
                return Ok(Event::Index { a: self.frame.resolve(a), lane });
            }
            Instruction::Call(call) => {
                *self.callers.get_mut(self.depth).ok_or(Status::CallOverflow)? = self.frame;
                self.depth += 1;
                self.frame = self.frame.enter(call, self.pc);
                self.pc = self.frame.entry;
            }
            Instruction::Ret { strides } if self.frame.remaining > 1 => {
                for (base, offset) in BASES.into_iter().zip(strides) {
                    self.frame.bases[base as usize] = self.frame.resolve(Operand { base, offset });
                }
                self.frame.remaining -= 1;
                self.pc = self.frame.entry;
            }
            Instruction::Ret { .. } => {
                self.pc = self.frame.resume;
                self.depth -= 1;
                self.frame = self.callers[self.depth];
            }
        }
        Ok(Event::Control)
    }
}

impl Iterator for Trace<'_> {
    type Item = Result<Event, Status>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        (self.depth > 0).then(|| self.step().inspect_err(|_| self.depth = 0))
    }
}
