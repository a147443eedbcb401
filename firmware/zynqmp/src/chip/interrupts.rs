//! Sleeping until an interrupt, through the GIC-400.
//!
//! The processor keeps interrupts masked and runs no handler: a pending interrupt ends WFI all the
//! same. Every source is level-sensitive, so one that fires just before WFI is not lost, and
//! quieting the device is all the acknowledgement it needs.

use aarch64_cpu::asm::barrier::{SY, dsb};
use aarch64_cpu::asm::wfi;
use arm_gic::gicv2::GicV2;
use arm_gic::{IntId, Trigger};

pub const DISTRIBUTOR: usize = 0xf901_0000;
pub const CPU_INTERFACE: usize = 0xf902_0000;
/// GICD_ITARGETSR, a byte for each interrupt. arm-gic has no setter for it.
const TARGETS: usize = DISTRIBUTOR + 0x800;

/// GICD_ISPENDR, a bit for each.
const PENDING: usize = DISTRIBUTOR + 0x200;

pub const TIMER: IntId = IntId::ppi(14);
pub const ETHERNET: IntId = IntId::spi(63);
pub const FABRIC: IntId = IntId::spi(scotopic_pac::Interrupt::Fabric as u32 - 32);

fn with_gic(action: impl FnOnce(&mut GicV2)) {
    // SAFETY: These are the GIC's addresses, and no action here nests another.
    action(&mut unsafe { GicV2::new(DISTRIBUTOR as _, CPU_INTERFACE as _) });
}

pub fn init() {
    with_gic(|gic| {
        gic.setup();
        // Seen from the non-secure side, bit 0 of GICD_CTLR is the one that forwards interrupts.
        gic.enable_group0(true);
        gic.enable_all_interrupts(false);
        for source in [ETHERNET, FABRIC] {
            gic.set_trigger(source, Trigger::Level);
            let target = TARGETS + u32::from(source) as usize;
            // SAFETY: This register takes byte writes; the value routes the source to CPU 0.
            unsafe { (target as *mut u8).write_volatile(1) };
        }
    });
}

pub fn is_raised(source: IntId) -> bool {
    let number = u32::from(source) as usize;
    // SAFETY: Reading this register has no effect.
    unsafe { (PENDING as *const u32).add(number / 32).read_volatile() >> (number % 32) & 1 == 1 }
}

/// Sleeps until one of `sources` is raised. The architecture lets it return sooner.
pub fn sleep(sources: &[IntId]) {
    let enable = |enabled| {
        with_gic(|gic| {
            for &source in sources {
                gic.enable_interrupt(source, enabled)
                    .expect("the secure monitor leaves these interrupts to the firmware");
            }
        });
    };
    enable(true);
    dsb(SY);
    wfi();
    enable(false);
}
