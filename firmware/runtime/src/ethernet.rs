//! The Ethernet controller's place in the chip.

use core::ops::Range;

use embedded_hal::delay::DelayNs;
use scotopic_drivers::Registers;
use scotopic_drivers::gem::{Build, Chip};

use crate::{Delay, Machine, own};

pub struct Ethernet<M> {
    delay: Delay<M>,
    /// What gives the 125 MHz of a gigabit link. No PLL is fast enough to need more than one divider.
    divisor: u32,
}

impl<M: Machine> Ethernet<M> {
    pub fn as_loaded() -> Self {
        Self { delay: Delay::NEW, divisor: M::transmit_divisor() }
    }
}

impl<M: Machine> DelayNs for Ethernet<M> {
    fn delay_ns(&mut self, nanos: u32) {
        self.delay.delay_ns(nanos);
    }
}

// SAFETY: The machine maps both regions as they must be, and nothing else names them.
unsafe impl<M: Machine> Chip for Ethernet<M> {
    const REGISTERS: Registers = M::PERIPHERALS.ethernet;
    const BUILD: Build = M::PERIPHERALS.ethernet_build;
    const FRAMES: Range<usize> = own::FRAMES;
    const DESCRIPTORS: Range<usize> = own::DESCRIPTORS;

    fn give(frame: *const [u8]) {
        M::give(frame);
    }

    fn take(frame: *const [u8]) {
        M::take(frame);
    }

    fn barrier() {
        M::barrier();
    }

    /// RGMII runs at 125, 25 or 2.5 MHz.
    fn set_transmit_clock(&mut self, megabits: u32) {
        M::set_transmit_divisors([self.divisor, (500 / megabits).max(1)]);
    }
}
