//! An output pin of the GPIO controller, which the first-stage loader has set up.

use core::convert::Infallible;

use embedded_hal::digital::{ErrorType, OutputPin};

use crate::Registers;

pub struct Pin {
    registers: Registers,
    /// The offsets of its bank's data, direction and output enable.
    bank: [usize; 3],
    mask: u32,
}

impl Pin {
    pub const fn new(registers: Registers, bank: usize, pin: u32) -> Pin {
        Pin { registers, bank: [0x40 + 4 * bank, 0x204 + 0x40 * bank, 0x208 + 0x40 * bank], mask: 1 << pin }
    }

    pub fn is_driven_high(&self) -> bool {
        self.bank.iter().all(|&offset| self.registers.read(offset) & self.mask != 0)
    }
}

impl ErrorType for Pin {
    type Error = Infallible;
}

impl OutputPin for Pin {
    fn set_low(&mut self) -> Result<(), Infallible> {
        self.registers.modify(self.bank[0], |pins| pins & !self.mask);
        Ok(())
    }

    fn set_high(&mut self) -> Result<(), Infallible> {
        self.registers.modify(self.bank[0], |pins| pins | self.mask);
        Ok(())
    }
}
