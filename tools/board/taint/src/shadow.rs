//! Which bits of the registers, the flags and memory are secret, and what one instruction does to that.

use std::collections::HashMap;
use std::ops::Range;

use yaxpeax_arm::armv8::a64::{Instruction, Operand, SizeCode};

use crate::bits::Bits;
use crate::log::Registers;

/// How a secret would show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Leak {
    Branch,
    Address,
    /// The Cortex-A53's divider stops early.
    Division,
    /// A job's commands, which name addresses in DDR and decide the fabric's time.
    Command,
    /// An instruction for which there is no rule, whether or not it meets a secret.
    Unknown,
}

#[derive(Clone, Copy, Default)]
pub struct Flags {
    pub zero: bool,
    pub carry: bool,
    /// Or overflow.
    pub sign: bool,
}

impl Flags {
    pub fn all(are_secret: bool) -> Self {
        Self { zero: are_secret, carry: are_secret, sign: are_secret }
    }

    /// Whether a condition reads a secret one. The codes come in pairs of opposites.
    pub fn decide(self, condition: u8) -> bool {
        let Self { zero, carry, sign } = self;
        [zero, carry, sign, sign, carry | zero, sign, sign | zero, false][usize::from(condition / 2)]
    }
}

#[derive(Default)]
pub struct Shadow {
    /// The last is the stack pointer.
    x: [u64; 32],
    /// Those whose secret bits all stem from `scotopic_secret::probe`, and so may be an address.
    probes: [bool; 32],
    pub v: [u128; 32],
    pub flags: Flags,
    /// The bytes that have a secret bit.
    memory: HashMap<u64, u8>,
}

impl Shadow {
    pub fn forget_registers(&mut self) {
        *self = Self { memory: std::mem::take(&mut self.memory), ..Self::default() };
    }

    pub fn byte(&self, address: u64) -> u8 {
        self.memory.get(&address).copied().unwrap_or(0)
    }

    pub fn set_byte(&mut self, address: u64, secret: u8) {
        _ = if secret == 0 { self.memory.remove(&address) } else { self.memory.insert(address, secret) };
    }

    pub fn conceal(&mut self, bytes: Range<u64>) {
        bytes.for_each(|address| self.set_byte(address, u8::MAX));
    }

    pub fn secret(&self, number: u16) -> u64 {
        self.x[usize::from(number)]
    }
}

#[derive(Clone)]
pub struct Decoded {
    pub instruction: Instruction,
    /// Of its opcode, and not of an alias.
    pub name: String,
}

/// One instruction at work.
pub struct Step<'a> {
    pub shadow: &'a mut Shadow,
    pub registers: &'a Registers,
    pub instruction: &'a Instruction,
    pub name: &'a str,
    pub reads_more_than_probes: bool,
}

pub fn width(size: SizeCode) -> u32 {
    if size == SizeCode::X { 64 } else { 32 }
}

pub fn ones(bits: u32) -> u64 {
    u64::MAX >> (64 - bits)
}

impl Step<'_> {
    /// Number 31 is the stack pointer.
    pub fn get(&mut self, number: u16) -> Bits {
        let secret = self.shadow.secret(number);
        self.reads_more_than_probes |= secret != 0 && !self.shadow.probes[usize::from(number)];
        Bits { value: self.registers.x(number), secret }
    }

    pub fn write(&mut self, operand: Operand, secret: u64) -> Result<(), Leak> {
        match operand {
            Operand::Register(_, 31) => Ok(()),
            Operand::Register(size, number) | Operand::RegisterOrSP(size, number) => {
                self.shadow.x[usize::from(number)] = secret & ones(width(size));
                self.shadow.probes[usize::from(number)] = !self.reads_more_than_probes;
                Ok(())
            }
            _ => Err(Leak::Unknown),
        }
    }
}
