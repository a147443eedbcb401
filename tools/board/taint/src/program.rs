//! The firmware's instructions and the names of its functions.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};
use object::{Object, ObjectSection, ObjectSymbol, SymbolKind};
use yaxpeax_arch::{Decoder, U8Reader};
use yaxpeax_arm::armv8::a64::{InstDecoder, Opcode, Operand};

use crate::shadow::Decoded;

/// Instructions that may prepare a panic's arguments.
const PANIC_REACH: usize = 16;

pub struct Program {
    start: u64,
    code: Vec<u8>,
    functions: BTreeMap<u64, String>,
}

pub fn decode(bytes: &[u8]) -> Option<Decoded> {
    let instruction = InstDecoder::default().decode(&mut U8Reader::new(bytes)).ok()?;
    Some(Decoded { instruction, name: instruction.opcode.to_string() })
}

impl Program {
    pub fn read(elf: &[u8]) -> Result<Self> {
        let elf = object::File::parse(elf)?;
        let text = elf.section_by_name(".text").context("it has no code")?;
        let symbols = elf.symbols().filter(|symbol| symbol.kind() == SymbolKind::Text);
        let named = symbols.map(|it| Ok((it.address(), format!("{:#}", rustc_demangle::demangle(it.name()?)))));
        Ok(Self { start: text.address(), code: text.data()?.into(), functions: named.collect::<Result<_>>()? })
    }

    pub(crate) fn at(&self, address: u64) -> Option<Decoded> {
        decode(self.code.get(address.checked_sub(self.start)? as usize..)?)
    }

    pub(crate) fn function_at(&self, address: u64) -> &str {
        self.functions.range(..=address).next_back().map_or("", |(_, name)| name)
    }

    /// The one function whose name has both these parts.
    pub(crate) fn entry(&self, owner: &str, end: &str) -> Result<u64> {
        match Vec::from_iter(self.functions.iter().filter(|(_, name)| name.contains(owner) && name.ends_with(end)))[..]
        {
            [(&address, _)] => Ok(address),
            ref found => bail!("the firmware has {} functions like {owner}{end}, and must have one", found.len()),
        }
    }

    /// Whether one side of a branch goes straight to a panic, as a check of bounds does. That side ends the firmware.
    pub(crate) fn guards_a_panic(&self, branch: u64) -> bool {
        let target = |address: u64, decoded: &Decoded| {
            let offset = |operand: &Operand| if let Operand::PCOffset(offset) = operand { Some(*offset) } else { None };
            decoded.instruction.operands.iter().find_map(offset).map(|offset| address.wrapping_add_signed(offset))
        };
        let callee = |mut address: u64| {
            for _ in 0..PANIC_REACH {
                let decoded = self.at(address)?;
                address = match decoded.instruction.opcode {
                    Opcode::BL => return Some(self.function_at(target(address, &decoded)?)),
                    Opcode::B => target(address, &decoded)?,
                    Opcode::Bcc(_) | Opcode::CBZ | Opcode::CBNZ | Opcode::TBZ | Opcode::TBNZ => return None,
                    Opcode::BR | Opcode::BLR | Opcode::RET => return None,
                    _ => address + 4,
                };
            }
            None
        };
        let Some(taken) = self.at(branch).and_then(|decoded| target(branch, &decoded)) else { return false };
        let is_panic =
            |name: &str| name.starts_with("core::panicking::") || name == "core::slice::index::slice_index_fail";
        [taken, branch + 4].into_iter().filter_map(callee).any(is_panic)
    }
}
