//! Output on a UART whose clock and rate the first-stage loader has set.

use core::convert::Infallible;

use embedded_io::{ErrorType, Write};

use crate::Registers;

const CONTROL: usize = 0x00;
const STATUS: usize = 0x2c;
const FIFO: usize = 0x30;

// CONTROL
const RECEIVE_DISABLE: u32 = 1 << 3;
const TRANSMIT_ENABLE: u32 = 1 << 4;

// STATUS
const TRANSMIT_EMPTY: u32 = 1 << 3;
const TRANSMIT_FULL: u32 = 1 << 4;
const TRANSMITTING: u32 = 1 << 11;

pub struct Uart(Registers);

impl Uart {
    pub fn new(registers: Registers) -> Uart {
        registers.write(CONTROL, TRANSMIT_ENABLE | RECEIVE_DISABLE);
        Uart(registers)
    }
}

impl ErrorType for Uart {
    type Error = Infallible;
}

impl Write for Uart {
    fn write(&mut self, bytes: &[u8]) -> Result<usize, Infallible> {
        for &byte in bytes {
            while self.0.read(STATUS) & TRANSMIT_FULL != 0 {}
            self.0.write(FIFO, byte.into());
        }
        Ok(bytes.len())
    }

    /// Waits for the last byte to leave the shift register too.
    fn flush(&mut self) -> Result<(), Infallible> {
        while self.0.read(STATUS) & (TRANSMIT_EMPTY | TRANSMITTING) != TRANSMIT_EMPTY {}
        Ok(())
    }
}
