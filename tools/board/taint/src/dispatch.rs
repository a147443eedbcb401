//! Judges a branch, and gives any other instruction to the rules for its kind.

use yaxpeax_arm::armv8::a64::{Opcode, Operand, SizeCode};

use crate::log::Registers;
use crate::shadow::{Decoded, Leak, Shadow, Step};
use crate::vector::place;

impl Shadow {
    pub fn step(&mut self, registers: &Registers, Decoded { instruction, name }: &Decoded) -> Option<Leak> {
        let mut step = Step { shadow: self, registers, instruction, name, reads_more_than_probes: false };
        step.run().err()
    }
}

impl Step<'_> {
    fn run(&mut self) -> Result<(), Leak> {
        use Opcode::*;
        let operands = self.instruction.operands;
        let branches = |is_secret| if is_secret { Err(Leak::Branch) } else { Ok(()) };
        match (self.instruction.opcode, operands) {
            (B | RET | HINT | ISB | DSB(_) | DMB(_) | MSR | HVC | CLREX, _) => Ok(()),
            (BL, _) => self.write(Operand::Register(SizeCode::X, 30), 0),
            (BR | BLR, [target, ..]) => branches(self.read(target)?.secret != 0),
            (Bcc(condition), _) => branches(self.shadow.flags.decide(condition)),
            (CBZ | CBNZ, [tested, ..]) => branches(self.read(tested)?.may_be_zero_or_not()),
            (TBZ | TBNZ, [tested, bit, ..]) => branches(self.read(tested)?.secret >> self.read(bit)?.value & 1 == 1),
            (SYS(_), [address, ..]) => (self.read(address)?.secret == 0).then_some(()).ok_or(Leak::Address),
            _ if ["ld", "st", "prf"].iter().any(|start| self.name.starts_with(start)) => self.access(),
            _ if operands.iter().any(|operand| place(*operand).is_some()) => self.vector(),
            _ => self.scalar(),
        }
    }
}
