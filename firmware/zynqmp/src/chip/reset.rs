//! The fabric's reset, `pl_resetn0`, which is the last pin of the GPIO controller's bank 5, and the
//! resets of HP0 to HP3, the processing system's ends of its DMA ports.

use aarch64_cpu::asm::barrier::{SY, dsb};
use embedded_hal::delay::DelayNs;
use embedded_hal::digital::OutputPin;
use scotopic_drivers::Pin;

use super::devices::{self, CRF_APB, GPIO};

const PORT_RESETS: usize = 0x100;
/// A port's read and write controls, which its reset clears.
const PORT_CONTROLS: [usize; 2] = [0x00, 0x14];
const HP_PORTS: u32 = 0b1111 << 9;
/// A thousand cycles or more of the fabric, which needs sixteen, and time for DDR to serve the ports.
const SETTLING_MICROSECONDS: u32 = 10;

/// The first-stage loader raises it only after it has loaded a bitstream and lifted the isolation. Until then, an
/// access to the fabric would never end.
pub const PIN: Pin = Pin::new(GPIO, 5, 31);

/// A port may hold half a burst, which it would pass to the next job, so they are reset too.
pub fn pulse<P: OutputPin>(pin: &mut P, delay: &mut impl DelayNs) -> Result<(), P::Error> {
    let mut settle = || {
        // Accesses to different devices keep no order by themselves.
        dsb(SY);
        delay.delay_us(SETTLING_MICROSECONDS);
    };
    let settings = devices::HP_PORTS.map(|port| PORT_CONTROLS.map(|offset| (port, offset, port.read(offset))));
    settle();
    pin.set_low()?;
    for held in [HP_PORTS, 0] {
        settle();
        CRF_APB.modify(PORT_RESETS, |resets| resets & !HP_PORTS | held);
    }
    settle();
    settings.into_iter().flatten().for_each(|(port, offset, setting)| port.write(offset, setting));
    settle();
    pin.set_high().map(|()| settle())
}
