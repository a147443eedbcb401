//! Output on UART 0, at the rate that the first-stage loader set.

use super::register::registers;

registers!(0xff00_0000: CONTROL = 0x00, STATUS = 0x2c, FIFO = 0x30);

const RECEIVE_DISABLE: u32 = 1 << 3;
const TRANSMIT_ENABLE: u32 = 1 << 4;
const TRANSMIT_EMPTY: u32 = 1 << 3;
const TRANSMIT_FULL: u32 = 1 << 4;

pub fn init() {
    CONTROL.write(TRANSMIT_ENABLE | RECEIVE_DISABLE);
}

pub fn write(bytes: &[u8]) {
    for &byte in bytes {
        while STATUS.read() & TRANSMIT_FULL != 0 {}
        FIFO.write(byte.into());
    }
}

pub fn flush() {
    while STATUS.read() & TRANSMIT_EMPTY == 0 {}
}
