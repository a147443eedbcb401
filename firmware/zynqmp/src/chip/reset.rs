//! The fabric's reset, `pl_resetn0`, which is the last pin of the GPIO controller's bank 5, and the
//! reset of HP0, the processing system's end of its DMA port.

use aarch64_cpu::asm::barrier::{SY, dsb};
use embedded_hal::delay::DelayNs;
use embedded_hal::digital::OutputPin;
use scotopic_drivers::Pin;

use super::devices::{self, CRF_APB, GPIO};

const PORT_RESETS: usize = 0x100;
/// The port's read and write controls, which its reset clears.
const PORT_CONTROLS: [usize; 2] = [0x00, 0x14];
const HP_0: u32 = 1 << 9;
/// A thousand cycles or more of the fabric, which needs sixteen, and time for DDR to serve the port.
const SETTLING_MICROSECONDS: u32 = 10;

/// The first-stage loader raises it only after it has loaded a bitstream and lifted the isolation. Until then, an
/// access to the fabric would never end.
pub const PIN: Pin = Pin::new(GPIO, 5, 31);

/// The port may hold half a burst, which it would pass to the next job, so it is reset too.
pub fn pulse<P: OutputPin>(pin: &mut P, delay: &mut impl DelayNs) -> Result<(), P::Error> {
    let mut settle = || {
        // Accesses to different devices keep no order by themselves.
        dsb(SY);
        delay.delay_us(SETTLING_MICROSECONDS);
    };
    let settings = PORT_CONTROLS.map(|offset| (offset, devices::HP_0.read(offset)));
    settle();
    pin.set_low()?;
    for held in [HP_0, 0] {
        settle();
        CRF_APB.modify(PORT_RESETS, |resets| resets & !HP_0 | held);
    }
    settle();
    settings.into_iter().for_each(|(offset, setting)| devices::HP_0.write(offset, setting));
    settle();
    pin.set_high().map(|()| settle())
}
