//! This chip, as the runtime sees it.

use core::arch::asm;
use core::ops::Range;
use core::time::Duration;

use aarch32_cpu::asm::{dsb, wfi};
use aarch32_cpu::register::Tpidrprw;
use scotopic_drivers::gem::Build;
use scotopic_runtime::{Delay, Machine, Peripherals, WIPED_BYTES, halt};
use scotopic_store::Devices;

use crate::shim::{self, Call};
use crate::{cache, devices, fabric, keys, pmu, slcr, timer};

pub struct Zynq7000;

// SAFETY: `mmu` maps them so.
unsafe impl Machine for Zynq7000 {
    const PERIPHERALS: Peripherals = Peripherals {
        gic: devices::GIC,
        timer_interrupt: timer::INTERRUPT,
        ethernet: devices::GEM_0,
        ethernet_build: Build { has_64_bit_bus: false, has_second_queues: false, hangs_when_full: true },
        ethernet_interrupt: 54,
        sd: devices::SD_0,
        sd_kilohertz: 100_000,
        watchdog: devices::WATCHDOG,
    };

    fn uptime_nanos() -> u64 {
        timer::uptime_nanos()
    }

    fn set_alarm_at(nanos: u64) {
        timer::set_alarm_at(nanos);
    }

    fn alarm_has_rung() -> bool {
        timer::alarm_has_rung()
    }

    fn wait_for_interrupt() {
        dsb();
        if shim::call(Call::Sleep, 0).is_none() {
            wfi();
        }
    }

    fn barrier() {
        cache::barrier();
    }

    fn give<T>(memory: *const [T]) {
        cache::give(memory);
    }

    fn take<T>(memory: *const [T]) {
        cache::take(memory);
    }

    fn wipe_stack() {
        // SAFETY: The stack is far larger than this, and nothing below its pointer is in use.
        unsafe {
            asm!(
                "mov r12, sp",
                "2:",
                ".rept 16",
                "stmdb r12!, {{r0-r3}}",
                ".endr",
                "subs r4, r4, #256",
                "bgt 2b",
                in("r0") 0, in("r1") 0, in("r2") 0, in("r3") 0, inout("r4") WIPED_BYTES => _, out("r12") _,
            );
        }
    }

    fn instructions() -> u64 {
        pmu::instructions()
    }

    fn noise() -> u8 {
        pmu::noise()
    }

    fn device_keys() -> Devices {
        keys::devices()
    }

    fn transmit_divisor() -> u32 {
        slcr::transmit_divisor()
    }

    fn set_transmit_divisors(divisors: [u32; 2]) {
        slcr::set_transmit_divisors(divisors);
    }

    fn has_released_fabric() -> bool {
        fabric::is_released()
    }

    fn reset_fabric() {
        fabric::reset(Delay::<Self>::NEW).unwrap_or_else(|cause| halt::<Self>(&cause));
    }

    /// TPIDRPRW has no other use. The shim reads it long before it has wrapped.
    fn charge(nanos: u64) {
        // SAFETY: Nothing else depends on that register.
        unsafe { Tpidrprw::write(Tpidrprw(Tpidrprw::read().0.wrapping_add(nanos as u32))) };
    }

    fn note_request(port: u16) -> Option<Range<Duration>> {
        shim::call(Call::NoteRequest, port.into())
            .map(|[start, end]| Duration::from_nanos(start)..Duration::from_nanos(end))
    }

    fn power_off() {
        shim::call(Call::PowerOff, 0);
    }
}
