//! What the Ethernet controller's driver needs from its chip.

use core::ops::Range;

use embedded_hal::delay::DelayNs;

use crate::Registers;

/// How a chip's controller was built.
pub struct Build {
    pub has_64_bit_bus: bool,
    pub has_second_queues: bool,
    /// Its receiver can hang after it has found no free descriptor.
    pub hangs_when_full: bool,
}

/// # Safety
///
/// The registers must be the controller's. The two regions must be mapped below 4 GiB, and used for nothing else.
pub unsafe trait Chip: DelayNs {
    const REGISTERS: Registers;
    const BUILD: Build;
    /// Cached memory, aligned to cache lines.
    const FRAMES: Range<usize>;
    /// Uncached memory.
    const DESCRIPTORS: Range<usize>;

    /// Lets the controller see what the processor wrote, and ends with a [`barrier`](Self::barrier).
    fn give(frame: *const [u8]);
    /// Lets the processor see what the controller wrote.
    fn take(frame: *const [u8]);
    /// Waits until all earlier accesses, to memory or to a device, are complete.
    fn barrier();
    /// Sets the clock that the controller sends to the PHY.
    fn set_transmit_clock(&mut self, megabits: u32);
}
