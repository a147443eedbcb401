//! A pack and its file format.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::{self, Display, Formatter};

use scotopic_isa::{Instruction, MODULUS_ROWS, Word};
use serde::{Deserialize, Serialize};

use crate::Error;

const MAGIC: &[u8; 8] = b"SCOTPACK";
const VERSION: u8 = 1;

/// A named entry point.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Routine {
    pub name: String,
    pub entry: u16,
}

/// The microcode and constants for one curve. Its `Display` is the disassembly.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pack {
    pub curve: String,
    pub modulus: [Word; MODULUS_ROWS],
    /// The generator of G1 as plain x and y.
    pub g1: [Word; 2],
    /// The generator of G2 as plain x and y.
    pub g2: [Word; 4],
    /// The plain constant coefficient of e(g1, g2), for a self-test.
    pub known_answer: Option<Word>,
    /// Lines in a Miller loop.
    pub lines: usize,
    /// The first data words. They begin with zero and one in Montgomery form.
    pub constants: Vec<Word>,
    /// Kernels keep their own values below this address, and callers their arguments from it on.
    pub reserved_words: usize,
    pub program: Vec<u64>,
    /// In the order of their entries.
    pub routines: Vec<Routine>,
}

impl Pack {
    /// The address of the constant zero.
    pub const ZERO: usize = 0;
    /// The address of one in Montgomery form.
    pub const ONE: usize = 1;

    pub fn to_bytes(&self) -> Vec<u8> {
        let header = [MAGIC.as_slice(), &[VERSION]].concat();
        postcard::to_extend(self, header).expect("a vector takes any amount")
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Pack, Error> {
        match bytes.strip_prefix(MAGIC) {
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
