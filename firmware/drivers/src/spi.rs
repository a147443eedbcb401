//! The SPI controller as a master in mode 0, with one device on its first select. It moves a byte at a time.

use crate::Registers;
use crate::tpm::Bus;

const CONFIG: usize = 0x00;
const STATUS: usize = 0x04;
const ENABLE: usize = 0x14;
const TRANSMIT: usize = 0x1c;
const RECEIVE: usize = 0x20;

// CONFIG
const MASTER: u32 = 1 << 0;
/// At most 12.5 MHz, from a reference of at most 200.
const DIVIDE_BY_16: u32 = 3 << 3;
const SELECT_FIRST: u32 = 0b1110 << 10;
const SELECT_NONE: u32 = 0b1111 << 10;
const MANUAL_SELECT: u32 = 1 << 14;

// STATUS
const RECEIVED: u32 = 1 << 4;

const FIFO_BYTES: usize = 128;
/// Many times what a byte takes.
const POLLS: usize = 100_000;

pub struct Spi(Registers);

impl Spi {
    pub fn new(registers: Registers) -> Spi {
        let mut spi = Spi(registers);
        registers.write(ENABLE, 0);
        (0..FIFO_BYTES).take_while(|_| spi.has_received()).for_each(|_| _ = registers.read(RECEIVE));
        spi.select(false);
        registers.write(ENABLE, 1);
        spi
    }

    fn has_received(&self) -> bool {
        self.0.read(STATUS) & RECEIVED != 0
    }
}

impl Bus for Spi {
    fn select(&mut self, is_selected: bool) {
        let select = if is_selected { SELECT_FIRST } else { SELECT_NONE };
        self.0.write(CONFIG, MASTER | DIVIDE_BY_16 | MANUAL_SELECT | select);
    }

    fn exchange(&mut self, byte: u8) -> Option<u8> {
        self.0.write(TRANSMIT, byte.into());
        (0..POLLS).any(|_| self.has_received()).then(|| self.0.read(RECEIVE) as u8)
    }
}
