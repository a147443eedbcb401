//! What the runtime needs from a chip.

use core::ops::Range;
use core::time::Duration;

use scotopic_drivers::{Gic, Registers, gem};
use scotopic_store::Devices;

/// Those that both boards of a chip use. The first-stage loader has set their clocks and pins.
pub struct Peripherals {
    pub gic: Gic,
    pub timer_interrupt: usize,
    pub ethernet: Registers,
    pub ethernet_build: gem::Build,
    pub ethernet_interrupt: usize,
    pub sd: Registers,
    /// The controller's clock is at most this.
    pub sd_kilohertz: u32,
    pub watchdog: Registers,
}

/// # Safety
///
/// The peripherals, the fabric's registers and the regions of `boards.toml` must be mapped as that file says, and used
/// for nothing else.
pub unsafe trait Machine: 'static {
    const PERIPHERALS: Peripherals;

    fn uptime_nanos() -> u64;
    /// Lowers the timer's interrupt, and raises it again at this uptime.
    fn set_alarm_at(nanos: u64);
    fn alarm_has_rung() -> bool;
    /// Sleeps until an enabled interrupt is raised. The architecture lets it return sooner.
    fn wait_for_interrupt();

    /// Waits until all earlier accesses, to memory or to a device, are complete.
    fn barrier();
    /// Lets a device see what the processor wrote. The device may then write too: no line is dirty.
    fn give<T>(memory: *const [T]);
    /// Lets the processor see what a device wrote. The lines can be in the cache even if they were given, since the
    /// processor prefetches at will.
    fn take<T>(memory: *const [T]);
    /// Zeroes [`WIPED_BYTES`](crate::WIPED_BYTES) below the stack pointer.
    fn wipe_stack();

    /// Retired so far. Readings must come less than 2^32 apart: there is one at every job and every pass of the loop.
    fn instructions() -> u64;
    /// One sample of the noise source.
    fn noise() -> u8;
    fn device_keys() -> Devices;

    /// The divisor of the clock that Ethernet sends to the PHY, as the loader left it for a gigabit link.
    fn transmit_divisor() -> u32;
    /// Divides that clock by both.
    fn set_transmit_divisors(divisors: [u32; 2]);

    /// Until the loader has, an access to the fabric would never end.
    fn has_released_fabric() -> bool;
    /// And the processing system's ends of its ports.
    fn reset_fabric();

    /// Adds the price of what an emulator's clock cannot see by itself. A board ignores it.
    fn charge(nanos: u64);
    /// What an emulator knows of the last request from this port: when it began and ended.
    fn note_request(port: u16) -> Option<Range<Duration>>;
    /// Ends an emulator, and does nothing on a board.
    fn power_off();
}
