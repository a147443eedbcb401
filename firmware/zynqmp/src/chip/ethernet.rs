//! GEM3, which both boards have on their Ethernet port.

use core::ops::Range;

use aarch64_cpu::asm::barrier::{SY, dsb};
use embedded_hal::delay::DelayNs;
use scotopic_drivers::Registers;
use scotopic_drivers::gem::Chip;
use scotopic_isa::boards::zynqmp::{DESCRIPTORS, FRAMES};

use super::clocks::TransmitClock;
use super::timer::Delay;
use super::{cache, devices};

pub struct Ethernet(pub TransmitClock);

impl DelayNs for Ethernet {
    fn delay_ns(&mut self, nanos: u32) {
        Delay.delay_ns(nanos);
    }
}

// SAFETY: `mmu` maps both regions as they must be, and nothing else names them.
unsafe impl Chip for Ethernet {
    const REGISTERS: Registers = devices::GEM_3;
    const FRAMES: Range<usize> = FRAMES;
    const DESCRIPTORS: Range<usize> = DESCRIPTORS;

    fn give(frame: *const [u8]) {
        cache::give(frame);
    }

    fn take(frame: *const [u8]) {
        cache::take(frame);
    }

    fn barrier() {
        dsb(SY);
    }

    fn set_transmit_clock(&mut self, megabits: u32) {
        self.0.set(megabits);
    }
}
