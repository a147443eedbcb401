//! The commands that make up a job.

use crate::layout::command::{OPCODE, copy, run};
use crate::{Beat, Call, Instruction, Space};

/// Where a copy reads. DDR addresses count beats, and the others rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Zero,
    Ddr(u32),
    Global(u32),
    Data { core: u8, address: u32 },
}

/// Where a copy writes. `cores` has one bit for each core.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Destination {
    Ddr(u32),
    Global(u32),
    Data { cores: u32, address: u32 },
    Program { cores: u32, address: u32 },
    Modulus { cores: u32, address: u32 },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    Copy {
        from: Source,
        to: Destination,
        length: u16,
    },
    /// A copy from DDR to data memory that does not wait for its cores to be idle. What they run meanwhile must not
    /// touch those words.
    Fill {
        from: u32,
        cores: u32,
        address: u32,
        length: u16,
    },
    Run {
        cores: u32,
        call: Call,
    },
}

impl Source {
    /// Space, core and address.
    #[inline]
    pub const fn parts(self) -> (Space, u8, u32) {
        match self {
            Self::Zero => (Space::Zero, 0, 0),
            Self::Ddr(address) => (Space::Ddr, 0, address),
            Self::Global(address) => (Space::Global, 0, address),
            Self::Data { core, address } => (Space::Data, core, address),
        }
    }
}

impl Destination {
    /// Space, cores and address.
    #[inline]
    pub const fn parts(self) -> (Space, u32, u32) {
        match self {
            Self::Ddr(address) => (Space::Ddr, 0, address),
            Self::Global(address) => (Space::Global, 0, address),
            Self::Data { cores, address } => (Space::Data, cores, address),
            Self::Program { cores, address } => (Space::Program, cores, address),
            Self::Modulus { cores, address } => (Space::Modulus, cores, address),
        }
    }
}

#[inline(always)]
fn copy_bits(from: Source, to: Destination, length: u16) -> u128 {
    let ((from, core, source), (to, cores, destination)) = (from.parts(), to.parts());
    OPCODE.put(copy::OPCODE)
        | copy::FROM.put(from as u64)
        | copy::TO.put(to as u64)
        | copy::CORE.put(core.into())
        | copy::LENGTH.put(length.into())
        | copy::CORES.put(cores.into())
        | copy::SOURCE.put(source.into())
        | copy::DESTINATION.put(destination.into())
}

impl Command {
    /// The source, the destination and the length of a copy or a fill.
    #[inline(always)]
    pub fn transfer(self) -> Option<(Source, Destination, u16)> {
        match self {
            Self::Copy { from, to, length } => Some((from, to, length)),
            Self::Fill { from, cores, address, length } => {
                Some((Source::Ddr(from), Destination::Data { cores, address }, length))
            }
            Self::Run { .. } => None,
        }
    }

    #[inline(always)]
    pub fn encode(self) -> Beat {
        let bits = match self {
            Self::Copy { from, to, length } => copy_bits(from, to, length),
            Self::Fill { from, cores, address, length } => {
                copy_bits(Source::Ddr(from), Destination::Data { cores, address }, length) | copy::FILL.put(1)
            }
            Self::Run { cores, call } => {
                OPCODE.put(run::OPCODE) | run::CORES.put(cores.into()) | run::CALL.put(Instruction::Call(call).encode())
            }
        };
        [bits as u64, (bits >> 64) as u64]
    }

    /// `None` for a command that is bad on a fabric of any size.
    pub fn decode(beat: Beat) -> Option<Command> {
        let bits = u128::from(beat[0]) | u128::from(beat[1]) << 64;
        let command = match OPCODE.get(bits) {
            copy::OPCODE => Self::decode_copy(bits)?,
            run::OPCODE => match Instruction::decode(run::CALL.get(bits))? {
                Instruction::Call(call) => Self::Run { cores: run::CORES.get(bits) as u32, call },
                _ => return None,
            },
            _ => return None,
        };
        (command.encode() == beat && command.is_legal()).then_some(command)
    }

    fn decode_copy(bits: u128) -> Option<Command> {
        let address = copy::SOURCE.get(bits) as u32;
        let from = match Space::from_code(copy::FROM.get(bits))? {
            Space::Zero => Source::Zero,
            Space::Ddr => Source::Ddr(address),
            Space::Global => Source::Global(address),
            Space::Data => Source::Data { core: copy::CORE.get(bits) as u8, address },
            Space::Program | Space::Modulus => return None,
        };
        let (cores, address) = (copy::CORES.get(bits) as u32, copy::DESTINATION.get(bits) as u32);
        let to = match Space::from_code(copy::TO.get(bits))? {
            Space::Zero => return None,
            Space::Ddr => Destination::Ddr(address),
            Space::Global => Destination::Global(address),
            Space::Data => Destination::Data { cores, address },
            Space::Program => Destination::Program { cores, address },
            Space::Modulus => Destination::Modulus { cores, address },
        };
        let length = copy::LENGTH.get(bits) as u16;
        Some(match (copy::FILL.get(bits), from, to) {
            (1, Source::Ddr(from), Destination::Data { cores, address }) => Self::Fill { from, cores, address, length },
            _ => Self::Copy { from, to, length },
        })
    }

    fn is_legal(self) -> bool {
        let (from, to) = match self {
            Self::Run { cores, .. } => return cores != 0,
            Self::Fill { cores, length, .. } => return cores != 0 && length != 0,
            Self::Copy { length: 0, .. } => return false,
            Self::Copy { from, to, .. } => (from.parts(), to.parts()),
        };
        match (from, to) {
            ((source, ..), (space @ (Space::Ddr | Space::Global), ..)) => source != space,
            (_, (_, 0, _)) => false,
            ((source, ..), (Space::Program, ..)) => matches!(source, Space::Zero | Space::Ddr),
            ((Space::Data, core, _), (_, cores, _)) => cores >> core & 1 == 0,
            _ => true,
        }
    }
}
