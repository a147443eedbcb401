//! The fabric's reset, `pl_resetn0`, which is the last pin of the GPIO controller's bank 5, and the
//! reset of HP0, the processing system's end of its DMA port.

use aarch64_cpu::asm::barrier::{SY, dsb};
use embedded_hal::delay::DelayNs;

use super::register::{Register, registers};
use super::timer::Delay;

registers!(0xff0a_0000: DATA = 0x054, DIRECTION = 0x344, OUTPUT_ENABLE = 0x348);
registers!(0xfd1a_0000: PORT_RESETS = 0x100);
registers!(0xfd38_0000: PORT_READ_CONTROL = 0x00, PORT_WRITE_CONTROL = 0x14);

const PIN: u32 = 1 << 31;
const HP_0: u32 = 1 << 9;
/// A thousand cycles or more of the fabric, which needs sixteen, and time for DDR to serve the port.
const SETTLING_MICROSECONDS: u32 = 10;

/// The first-stage loader raises the pin only after it has loaded a bitstream and lifted the
/// isolation. Until then, an access to the fabric would never end.
pub fn is_released() -> bool {
    [DATA, DIRECTION, OUTPUT_ENABLE].iter().all(|register| register.read() & PIN != 0)
}

/// The port may hold half a burst, which it would pass to the next job, so it is reset too.
pub fn pulse() {
    let settings = [PORT_READ_CONTROL, PORT_WRITE_CONTROL].map(|register| (register, register.read()));
    change(DATA, |pins| pins & !PIN);
    change(PORT_RESETS, |resets| resets | HP_0);
    change(PORT_RESETS, |resets| resets & !HP_0);
    settings.into_iter().for_each(|(register, setting)| register.write(setting));
    change(DATA, |pins| pins | PIN);
}

fn change(register: Register, new: impl FnOnce(u32) -> u32) {
    // Accesses to different devices keep no order by themselves.
    dsb(SY);
    register.write(new(register.read()));
    dsb(SY);
    Delay.delay_us(SETTLING_MICROSECONDS);
}
