//! Output on the first UART that the first-stage loader has set up: 0 on the ZCU102, 1 on the KV260.

use super::chip;
use super::register::Register;

const BASES: [usize; 2] = [0xff00_0000, 0xff01_0000];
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

fn registers() -> Option<[Register; 3]> {
    let number = (0..BASES.len()).find(|&number| chip::has_released_uart(number))?;
    // SAFETY: The addresses come from the register reference.
    Some([CONTROL, STATUS, FIFO].map(|offset| unsafe { Register::at(BASES[number] + offset) }))
}

pub fn init() {
    let Some([control, ..]) = registers() else { return };
    control.write(TRANSMIT_ENABLE | RECEIVE_DISABLE);
}

pub fn write(bytes: &[u8]) {
    let Some([_, status, fifo]) = registers() else { return };
    for &byte in bytes {
        while status.read() & TRANSMIT_FULL != 0 {}
        fifo.write(byte.into());
    }
}

/// Waits for the last byte to leave the shift register too.
pub fn flush() {
    let Some([_, status, _]) = registers() else { return };
    while status.read() & (TRANSMIT_EMPTY | TRANSMITTING) != TRANSMIT_EMPTY {}
}
