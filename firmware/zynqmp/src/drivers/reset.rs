//! The fabric's reset, `pl_resetn0`. It is the last pin of the GPIO controller's bank 5.

use embedded_hal::delay::DelayNs;

use super::register::{Register, registers};
use super::timer::Delay;

registers!(0xff0a_0000:
    DATA = 0x054,
    DIRECTION = 0x344,
    OUTPUT_ENABLE = 0x348,
);

const PIN: u32 = 1 << 31;
/// About two thousand cycles of the fabric, which needs sixteen.
const SETTLING_MICROSECONDS: u32 = 10;

pub fn pulse() {
    let set = |register: Register| register.write(register.read() | PIN);
    [DATA, DIRECTION, OUTPUT_ENABLE].into_iter().for_each(set);
    DATA.write(DATA.read() & !PIN);
    Delay.delay_us(SETTLING_MICROSECONDS);
    set(DATA);
    Delay.delay_us(SETTLING_MICROSECONDS);
}
