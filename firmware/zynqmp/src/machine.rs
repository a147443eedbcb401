//! This chip, as the runtime sees it.

use core::arch::asm;
use core::ops::Range;
use core::time::Duration;

use aarch64_cpu::asm::barrier::{SY, dsb};
use aarch64_cpu::asm::wfi;
use aarch64_cpu::registers::{Readable, TPIDR_EL1, Writeable};
use scotopic_drivers::gem::Build;
use scotopic_runtime::{Delay, Machine, Peripherals, WIPED_BYTES};
use scotopic_store::Devices;

use crate::chip::{cache, clocks, devices, is_emulated, jitter, keys, pmu, reset, timer};

pub struct ZynqMp;

// SAFETY: `mmu` maps them so.
unsafe impl Machine for ZynqMp {
    const PERIPHERALS: Peripherals = Peripherals {
        gic: devices::GIC,
        timer_interrupt: 30,
        ethernet: devices::GEM_3,
        ethernet_build: Build { has_64_bit_bus: true, has_second_queues: true, hangs_when_full: false },
        ethernet_interrupt: 95,
        sd: devices::SD_1,
        sd_kilohertz: 200_000,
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
        dsb(SY);
        wfi();
    }

    fn barrier() {
        dsb(SY);
    }

    fn give<T>(memory: *const [T]) {
        cache::give(memory);
    }

    fn take<T>(memory: *const [T]) {
        cache::take(memory);
    }

    fn wipe_stack() {
        // SAFETY: The stack is far larger than this, and nothing below its pointer is in use. The
        // `memset` of `bytes.s` uses no stack of its own.
        unsafe { asm!("sub x0, sp, x2", "bl memset", in("x1") 0, in("x2") WIPED_BYTES, clobber_abi("C")) };
    }

    fn instructions() -> u64 {
        pmu::instructions()
    }

    fn noise() -> u8 {
        jitter::sample()
    }

    fn device_keys() -> Devices {
        keys::devices(Delay::<Self>::NEW)
    }

    fn transmit_divisor() -> u32 {
        clocks::transmit_divisor()
    }

    fn set_transmit_divisors(divisors: [u32; 2]) {
        clocks::set_transmit_divisors(divisors);
    }

    fn has_released_fabric() -> bool {
        reset::PIN.is_driven_high()
    }

    fn reset_fabric() {
        let (mut pin, mut delay) = (reset::PIN, Delay::<Self>::NEW);
        let Ok(()) = reset::pulse(&mut pin, &mut delay);
    }

    /// TPIDR_EL1 has no other use.
    fn charge(nanos: u64) {
        TPIDR_EL1.set(TPIDR_EL1.get().wrapping_add(nanos));
    }

    fn note_request(port: u16) -> Option<Range<Duration>> {
        is_emulated().then(|| {
            let (start, end): (u64, u64);
            // SAFETY: The emulator's shim answers in these two registers, and changes nothing else.
            unsafe { asm!("hvc #0", inout("x0") u64::from(port) => start, out("x1") end, options(nomem, nostack)) };
            Duration::from_nanos(start)..Duration::from_nanos(end)
        })
    }

    fn power_off() {
        if is_emulated() {
            _ = smccc::psci::system_off::<smccc::Smc>();
        }
    }
}
