//! The fabric's release by the loader, and its reset.

use embedded_hal::delay::DelayNs;

use crate::devices::{DEVCFG, HP_0, SLCR};
use crate::{cache, slcr};

// In the SLCR.
const RESETS: usize = 0x240;
const LEVEL_SHIFTERS: usize = 0x900;
// In DEVCFG.
const EVENTS: usize = 0x00c;
const CONFIGURED: u32 = 1 << 2;
// In the port: the beats that wait to be written, and in bits 1 to 4 the bursts.
const WRITE_LEVEL: usize = 0x20;
const WRITE_DEBUG: usize = 0x24;

/// Five hundred cycles or more of the fabric, which needs sixteen, and time for DDR to answer its reads.
const SETTLING_MICROSECONDS: u32 = 10;

pub fn is_released() -> bool {
    DEVCFG.read(EVENTS) & CONFIGURED != 0 && SLCR.read(LEVEL_SHIFTERS) & 0xf == 0xf
}

/// The port has no reset of its own. So this fails if it holds half a write, which it would pass to the next job.
pub fn reset(mut delay: impl DelayNs) -> Result<(), &'static str> {
    for held in [1, 0] {
        slcr::write(RESETS, SLCR.read(RESETS) & !1 | held);
        cache::barrier();
        delay.delay_us(SETTLING_MICROSECONDS);
    }
    let is_empty = HP_0.read(WRITE_LEVEL) & 0xff == 0 && HP_0.read(WRITE_DEBUG) & 0x1e == 0;
    is_empty.then_some(()).ok_or("the fabric was reset in the middle of a write, and only a restart clears its port")
}
