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
    Copy { from: Source, to: Destination, length: u16 },
    Run { cores: u32, call: Call },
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

impl Command {
    #[inline(always)]
    pub fn encode(self) -> Beat {
        let bits = match self {
            Self::Copy { from, to, length } => {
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
        Some(Self::Copy { from, to, length: copy::LENGTH.get(bits) as u16 })
    }

    fn is_legal(self) -> bool {
        let (from, to) = match self {
            Self::Run { cores, .. } => return cores != 0,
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
