//! QEMU's log of the registers before each instruction (`-d cpu`, with one instruction in a block).

use std::io::BufRead;

use anyhow::{Result, ensure};

/// As in `X00=0000000000000000 `. The program counter comes first, and the stack pointer last.
const FIELD: usize = 21;
const FIELDS: usize = 33;

/// It parses only the registers that are asked for.
#[derive(Default)]
pub struct Registers(Vec<u8>);

impl Registers {
    /// Says whether there was another instruction.
    pub fn read(&mut self, log: &mut impl BufRead) -> Result<bool> {
        while {
            self.0.clear();
            log.read_until(b'\n', &mut self.0)? > 0
        } {
            if self.0.starts_with(b" PC=") {
                let line = self.0.len();
                self.0.resize(FIELD * FIELDS, 0);
                log.read_exact(&mut self.0[line..])?;
                ensure!(self.0[FIELD * (FIELDS - 1)..].starts_with(b" SP="), "QEMU logs the registers in another form");
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn pc(&self) -> u64 {
        self.field(0)
    }

    /// Number 31 is the stack pointer.
    pub fn x(&self, number: u16) -> u64 {
        self.field(1 + usize::from(number))
    }

    fn field(&self, index: usize) -> u64 {
        let digits = self.0[FIELD * index + 4..][..16].iter();
        digits.fold(0, |number, &digit| number << 4 | u64::from(char::from(digit).to_digit(16).unwrap_or(0)))
    }

    #[cfg(test)]
    pub fn of(values: &[u64]) -> Self {
        let field =
            |index: usize| format!("XXX={:016x} ", index.checked_sub(1).and_then(|x| values.get(x)).unwrap_or(&0));
        Self(String::from_iter((0..FIELDS).map(field)).into())
    }
}
