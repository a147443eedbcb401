//! The interrupt controller's distributor, which the shim shares with the firmware.

use crate::chip::DISTRIBUTOR;

/// Each has a bit for each interrupt. Ones that are written set them, or 0x80 further on clear them.
#[derive(Clone, Copy)]
pub enum Flag {
    Enabled = 0x100,
    Pending = 0x200,
}

fn word(offset: usize, interrupt: usize) -> *mut u32 {
    (DISTRIBUTOR + offset + interrupt / 32 * 4) as _
}

pub fn get(flag: Flag, interrupt: usize) -> bool {
    // SAFETY: Reading these registers has no effect.
    unsafe { word(flag as usize, interrupt).read_volatile() >> (interrupt % 32) & 1 == 1 }
}

pub fn set(flag: Flag, interrupt: usize, on: bool) {
    // SAFETY: This changes the state of that interrupt alone.
    unsafe { word(flag as usize + if on { 0 } else { 0x80 }, interrupt).write_volatile(1 << (interrupt % 32)) };
}
