//! Bank 5 of the GPIO controller, which QEMU lacks. Its last pin is the fabric's reset.

use core::sync::atomic::AtomicU32;
use core::sync::atomic::Ordering::Relaxed;

/// Of the data, the direction and the output enable.
const OFFSETS: [u32; 3] = [0x054, 0x344, 0x348];

/// A first-stage loader that has loaded a bitstream leaves the pin driven high.
static VALUES: [AtomicU32; 3] = [const { AtomicU32::new(1 << 31) }; 3];

fn register(offset: u32) -> &'static AtomicU32 {
    &VALUES[OFFSETS.iter().position(|&known| known == offset).expect("only bank 5 of the GPIO is emulated")]
}

pub fn read(offset: u32) -> u32 {
    register(offset).load(Relaxed)
}

/// Says whether the pin is now driven low.
pub fn write(offset: u32, value: u32) -> bool {
    register(offset).store(value, Relaxed);
    OFFSETS.map(|offset| read(offset) >> 31) == [0, 1, 1]
}
