//! Instructions: their encoding and their disassembly.

use core::fmt::{self, Display, Formatter};
use core::ops::Add;

use crate::layout::instruction::{OPCODE, add, call, index, mac, ret, sub};
use crate::layout::operand;
use crate::{Base, DATA_WORDS, Field, Finish};

/// A data word, named by an offset from zero or from one of the running call's bases.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Operand {
    pub base: Base,
    pub offset: u16,
}

impl Operand {
    pub const X: Operand = Operand { base: Base::X, offset: 0 };
    pub const Y: Operand = Operand { base: Base::Y, offset: 0 };
    pub const Z: Operand = Operand { base: Base::Z, offset: 0 };

    /// The word at a fixed address.
    #[inline]
    pub const fn at(address: usize) -> Operand {
        Operand { base: Base::Absolute, offset: (address % DATA_WORDS) as u16 }
    }

    #[inline]
    fn put(self, field: Field) -> u128 {
        let bits = operand::BASE.put(self.base as u64) | operand::OFFSET.put(self.offset.into());
        field.put(bits as u64)
    }

    fn get(field: Field, bits: u128) -> Option<Operand> {
        let bits = field.get(bits).into();
        let base = Base::from_code(operand::BASE.get(bits))?;
        Some(Operand { base, offset: operand::OFFSET.get(bits) as u16 })
    }
}

impl Add<usize> for Operand {
    type Output = Operand;

    #[inline]
    fn add(self, words: usize) -> Operand {
        Operand { base: self.base, ..Operand::at(usize::from(self.offset) + words) }
    }
}

/// What an arithmetic instruction does with its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    /// `scale` lies in -127..=127.
    Mac {
        scale: i8,
        finish: Finish,
    },
    Add,
    Sub,
}

/// An instruction for the datapath, over [`Operand`]s or over the addresses that they resolve to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Arithmetic<A = Operand> {
    pub operation: Operation,
    /// Address zero for a `keep`, which writes nothing.
    pub dst: A,
    pub a: A,
    pub b: A,
}

impl<A> Arithmetic<A> {
    #[inline]
    pub fn writes(&self) -> bool {
        !matches!(self.operation, Operation::Mac { finish: Finish::Keep, .. })
    }
}

/// Runs the routine at `target`, `count` times, with bases x, y and z.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Call {
    pub target: u16,
    pub bases: [Operand; 3],
    pub count: u16,
}

impl Call {
    pub const MAX_COUNT: usize = call::COUNT.mask() as usize;

    /// The same call, repeated.
    #[inline]
    pub const fn times(self, count: usize) -> Call {
        Call { count: count as u16, ..self }
    }
}

/// Takes a secret offset from a lane of the word `a`. It moves later operands that have one of these bases.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Index {
    pub a: Operand,
    pub lane: u8,
    /// Whether it moves x, y and z.
    pub bases: [bool; 3],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Instruction {
    Arithmetic(Arithmetic),
    Index(Index),
    Call(Call),
    Ret { strides: [u16; 3] },
}

const MAC_OPERANDS: [Field; 3] = [mac::DST, mac::A, mac::B];
const ADD_OPERANDS: [Field; 3] = [add::DST, add::A, add::B];
const SUB_OPERANDS: [Field; 3] = [sub::DST, sub::A, sub::B];
const BASES: [Field; 3] = [call::X, call::Y, call::Z];
const STRIDES: [Field; 3] = [ret::X, ret::Y, ret::Z];

#[inline]
fn put_all(operands: [Operand; 3], fields: [Field; 3]) -> u128 {
    operands[0].put(fields[0]) | operands[1].put(fields[1]) | operands[2].put(fields[2])
}

fn get_all(fields: [Field; 3], bits: u128) -> Option<[Operand; 3]> {
    let [first, second, third] = fields.map(|field| Operand::get(field, bits));
    Some([first?, second?, third?])
}

impl Instruction {
    #[inline]
    pub fn encode(self) -> u64 {
        let bits = match self {
            Self::Arithmetic(Arithmetic { operation, dst, a, b }) => match operation {
                Operation::Mac { scale, finish } => {
                    OPCODE.put(mac::OPCODE)
                        | put_all([dst, a, b], MAC_OPERANDS)
                        | mac::SCALE.put(scale.unsigned_abs().into())
                        | mac::NEGATE.put((scale < 0).into())
                        | mac::FINISH.put(finish as u64)
                }
                Operation::Add => OPCODE.put(add::OPCODE) | put_all([dst, a, b], ADD_OPERANDS),
                Operation::Sub => OPCODE.put(sub::OPCODE) | put_all([dst, a, b], SUB_OPERANDS),
            },
            Self::Index(Index { a, lane, bases: [x, y, z] }) => {
                let bases = u64::from(x) | u64::from(y) << 1 | u64::from(z) << 2;
                OPCODE.put(index::OPCODE) | a.put(index::A) | index::LANE.put(lane.into()) | index::BASES.put(bases)
            }
            Self::Call(Call { target, bases, count }) => {
                OPCODE.put(call::OPCODE)
                    | put_all(bases, BASES)
                    | call::TARGET.put(target.into())
                    | call::COUNT.put(count.into())
            }
            Self::Ret { strides } => {
                let fields = STRIDES.into_iter().zip(strides);
                fields.fold(OPCODE.put(ret::OPCODE), |bits, (field, by)| bits | field.put(by.into()))
            }
        };
        bits as u64
    }

    /// `None` for an instruction that a core refuses.
    pub fn decode(encoded: u64) -> Option<Instruction> {
        let mut bits = u128::from(encoded);
        let arithmetic = |operation, fields, bits| {
            let [dst, a, b] = get_all(fields, bits)?;
            let arithmetic = Arithmetic { operation, dst, a, b };
            (arithmetic.writes() || dst == Operand::at(0)).then_some(Self::Arithmetic(arithmetic))
        };
        let instruction = match OPCODE.get(bits) {
            mac::OPCODE => {
                let magnitude = mac::SCALE.get(bits) as i8;
                if magnitude == 0 {
                    // Minus zero is legal, and the same as zero.
                    bits &= !mac::NEGATE.put(1);
                }
                let scale = if mac::NEGATE.get(bits) == 1 { -magnitude } else { magnitude };
                let finish = Finish::from_code(mac::FINISH.get(bits))?;
                arithmetic(Operation::Mac { scale, finish }, MAC_OPERANDS, bits)?
            }
            add::OPCODE => arithmetic(Operation::Add, ADD_OPERANDS, bits)?,
            sub::OPCODE => arithmetic(Operation::Sub, SUB_OPERANDS, bits)?,
            index::OPCODE => Self::Index(Index {
                a: Operand::get(index::A, bits)?,
                lane: index::LANE.get(bits) as u8,
                bases: [0, 1, 2].map(|bit| index::BASES.get(bits) >> bit & 1 == 1),
            }),
            call::OPCODE if call::COUNT.get(bits) != 0 => Self::Call(Call {
                target: call::TARGET.get(bits) as u16,
                bases: get_all(BASES, bits)?,
                count: call::COUNT.get(bits) as u16,
            }),
            ret::OPCODE => Self::Ret { strides: STRIDES.map(|field| field.get(bits) as u16) },
            _ => return None,
        };
        // Only a set reserved bit fails to survive the round trip.
        (u128::from(instruction.encode()) == bits).then_some(instruction)
    }
}

impl Display for Operand {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self.base {
            Base::Absolute => write!(f, "[{}]", self.offset),
            base => write!(f, "{}[{}]", base.name(), self.offset),
        }
    }
}

impl Display for Instruction {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match *self {
            Self::Arithmetic(Arithmetic { operation, dst, a, b }) => match operation {
                Operation::Mac { scale, finish: Finish::Keep } => write!(f, "mac {scale} * {a} * {b}"),
                Operation::Mac { scale, finish } => {
                    write!(f, "mac {scale} * {a} * {b}, {} {dst}", finish.name())
                }
                Operation::Add => write!(f, "add {dst}, {a}, {b}"),
                Operation::Sub => write!(f, "sub {dst}, {a}, {b}"),
            },
            Self::Index(Index { a, lane, bases }) => {
                write!(f, "index {a}, {lane}")?;
                ["x", "y", "z"].iter().zip(bases).filter(|it| it.1).try_for_each(|(base, _)| write!(f, ", {base}"))
            }
            Self::Call(Call { target, bases: [x, y, z], count }) => {
                write!(f, "call {target}, {x}, {y}, {z}, {count}")
            }
            Self::Ret { strides: [x, y, z] } => write!(f, "ret {x}, {y}, {z}"),
        }
    }
}
