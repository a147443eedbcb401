//! Loads and stores. What passes through a probe's address is secret, whatever it was.

use yaxpeax_arm::armv8::a64::Operand;

use crate::bits::Bits;
use crate::scalar::{shifted, sign_extended};
use crate::shadow::{Leak, Step, width};
use crate::vector::{bytes, place};

impl Step<'_> {
    pub fn access(&mut self) -> Result<(), Leak> {
        let operands = self.instruction.operands;
        let found = operands.iter().enumerate().find_map(|(index, &operand)| Some((index, self.address(operand)?)));
        let (count, address) = found.ok_or(Leak::Unknown)?;
        let leaks = address.secret != 0 && self.reads_more_than_probes;
        let veil = if address.secret != 0 { u8::MAX } else { 0 };
        self.reads_more_than_probes = true;

        let (mut data, mut at) = (&operands[..count], address.value);
        if let ([status, rest @ ..], true) = (data, self.name.starts_with("stx") || self.name.starts_with("stlx")) {
            self.write(*status, 0)?;
            data = rest;
        }
        for &operand in data.iter().filter(|_| !self.name.starts_with("prf")) {
            at += match operand {
                Operand::Register(size, _) => self.general(operand, width(size), at, veil)?,
                _ => self.lanes(operand, at, veil)?,
            };
        }
        if leaks { Err(Leak::Address) } else { Ok(()) }
    }

    /// A base that is written back keeps its secret bits, since only an address that has none passes.
    fn address(&mut self, operand: Operand) -> Option<Bits> {
        let (base, offset) = match operand {
            Operand::PCOffset(offset) => return Some(Bits::public(self.registers.pc().wrapping_add_signed(offset))),
            Operand::RegPreIndex(base, offset, _) => (base, Bits::public(i64::from(offset) as u64)),
            Operand::RegPostIndex(base, _) => (base, Bits::default()),
            Operand::RegPostIndexReg(base, step) => (base, Bits { value: 0, secret: self.get(step).secret }),
            Operand::RegRegOffset(base, index, size, style, amount) => {
                let index = self.read(Operand::Register(size, index)).ok()?;
                (base, index.moved(|word| shifted(word, style, amount.into(), 64)))
            }
            _ => return None,
        };
        Some(self.get(base).add(offset, Bits::default()))
    }

    /// Returns the bytes that it moved.
    fn general(&mut self, register: Operand, bits: u32, at: u64, veil: u8) -> Result<u64, Leak> {
        let length = [("b", 1), ("h", 2), ("sw", 4)].iter().find(|(end, _)| self.name.ends_with(end));
        let length = length.map_or(bits / 8, |(_, length)| *length);
        if self.name.starts_with("st") {
            let secret = self.read(register)?.secret.to_le_bytes();
            (at..).zip(&secret[..length as usize]).for_each(|(at, secret)| self.shadow.set_byte(at, secret | veil));
        } else {
            let bytes = (at..at + u64::from(length)).rev().map(|at| self.shadow.byte(at) | veil);
            let secret = bytes.fold(0, |word, byte| word << 8 | u64::from(byte));
            let is_signed = ["sb", "sh", "sw"].iter().any(|end| self.name.ends_with(end));
            self.write(register, if is_signed { sign_extended(secret, 8 * length) } else { secret })?;
        }
        Ok(length.into())
    }

    /// Likewise, for vector registers. `ld2` to `ld4` deal their elements out in turn.
    fn lanes(&mut self, operand: Operand, at: u64, veil: u8) -> Result<u64, Leak> {
        let (first, span) = place(operand).ok_or(Leak::Unknown)?;
        let (count, element) = match operand {
            Operand::SIMDRegisterGroup(_, _, element, count) | Operand::SIMDRegisterGroupLane(_, element, count, _) => {
                (usize::from(count), bytes(element))
            }
            _ => (1, span.len()),
        };
        let is_dealt = !self.name.contains('1');
        let is_replicated = self.name.ends_with('r') && self.name.contains(|letter: char| letter.is_ascii_digit());
        for register in 0..count {
            let vector = (first + register) % 32;
            let keeps_rest = self.name.starts_with("st") || matches!(operand, Operand::SIMDRegisterGroupLane(..));
            let mut secret = if keeps_rest { self.shadow.v[vector].to_le_bytes() } else { [0; 16] };
            for (index, byte) in secret[span.clone()].iter_mut().enumerate() {
                let whole = if is_replicated { 0 } else { index / element };
                let offset = if is_dealt || is_replicated {
                    (whole * count + register) * element + index % element
                } else {
                    register * span.len() + index
                };
                if self.name.starts_with("st") {
                    self.shadow.set_byte(at + offset as u64, *byte | veil);
                } else {
                    *byte = self.shadow.byte(at + offset as u64) | veil;
                }
            }
            self.shadow.v[vector] = u128::from_le_bytes(secret);
        }
        Ok((count * span.len()) as u64)
    }
}
