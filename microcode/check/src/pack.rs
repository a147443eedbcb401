//! A pack and its file format.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::{self, Display, Formatter};

use scotopic_isa::{Instruction, Width};
use serde::{Deserialize, Serialize};

use crate::{Error, Purpose};

const VERSION: u8 = 1;

/// A named entry point.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Routine {
    pub name: String,
    pub entry: u16,
}

/// The microcode and constants for one curve, with words as their limbs. Its `Display` is the disassembly.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pack {
    pub curve: String,
    pub purpose: Purpose,
    #[serde(with = "bits")]
    pub width: Width,
    /// The rows of the modulus memory.
    pub modulus: Vec<u64>,
    /// The generator of G1 as plain x and y.
    pub g1: Vec<u64>,
    /// The generator of G2 as plain x and y.
    pub g2: Vec<u64>,
    /// The plain constant coefficient of e(g1, g2), for a self-test.
    pub known_answer: Option<Vec<u64>>,
    /// Lines in a key's Miller loop.
    pub lines: usize,
    /// The first data words. They begin with zero and one in Montgomery form.
    pub constants: Vec<u64>,
    /// Kernels keep their own values below this address, and callers their arguments from it on.
    pub reserved_words: usize,
    pub program: Vec<u64>,
    /// In the order of their entries.
    pub routines: Vec<Routine>,
}

mod bits {
    use serde::de::Error;
    use serde::{Deserializer, Serializer};

    use super::*;

    pub fn serialize<S: Serializer>(width: &Width, sink: S) -> Result<S::Ok, S::Error> {
        sink.serialize_u16(width.bits() as u16)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(source: D) -> Result<Width, D::Error> {
        Width::from_bits(u16::deserialize(source)?.into()).ok_or_else(|| D::Error::custom("no fabric has this width"))
    }
}

impl Pack {
    /// The first bytes of its file.
    pub const MAGIC: &[u8; 8] = b"SCOTPACK";
    /// More than the file of any pack that a core can hold.
    pub const MAX_BYTES: usize = 64 << 10;
    /// The address of the constant zero.
    pub const ZERO: usize = 0;
    /// The address of one in Montgomery form.
    pub const ONE: usize = 1;

    pub fn to_bytes(&self) -> Vec<u8> {
        let header = [Pack::MAGIC.as_slice(), &[VERSION]].concat();
        postcard::to_extend(self, header).expect("a vector takes any amount")
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Pack, Error> {
        match bytes.strip_prefix(Pack::MAGIC) {
            Some(_) if bytes.len() > Pack::MAX_BYTES => Err(Error::Malformed("it has more than 64 KiB")),
            Some([VERSION, body @ ..]) => match postcard::take_from_bytes(body) {
                Ok((pack, [])) => Ok(pack),
                _ => Err(Error::Malformed("it is damaged")),
            },
            Some(&[version, ..]) => Err(Error::Version(version)),
            _ => Err(Error::Malformed("it is not a microcode pack")),
        }
    }

    /// The routine that holds this instruction.
    pub fn routine_at(&self, address: usize) -> Option<&Routine> {
        self.routines.iter().rfind(|routine| usize::from(routine.entry) <= address)
    }
}

impl Display for Pack {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        for (address, &bits) in self.program.iter().enumerate() {
            for routine in self.routines.iter().filter(|routine| usize::from(routine.entry) == address) {
                writeln!(f, "{}:", routine.name.escape_debug())?;
            }
            write!(f, "{address:6}  ")?;
            match Instruction::decode(bits) {
                Some(instruction @ Instruction::Call(call)) => {
                    let name = self.routine_at(call.target.into()).map_or("", |routine| &routine.name);
                    writeln!(f, "{instruction}  ; {}", name.escape_debug())?
                }
                Some(instruction) => writeln!(f, "{instruction}")?,
                None => writeln!(f, "bad {bits:#018x}")?,
            }
        }
        Ok(())
    }
}
