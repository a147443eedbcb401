//! Where the devices stand.

use scotopic_drivers::{Gic, Registers};

const fn at(base: usize) -> Registers {
    // SAFETY: Each address below comes from the manual, and `mmu` maps it.
    unsafe { Registers::at(base) }
}

pub const UARTS: [Registers; 2] = [at(0xe000_0000), at(0xe000_1000)];
pub const GEM_0: Registers = at(0xe000_b000);
pub const SD_0: Registers = at(0xe010_0000);
/// The system's clocks and resets.
pub const SLCR: Registers = at(0xf800_0000);
pub const WATCHDOG: Registers = at(0xf800_5000);
/// It loads the fabric, and knows how the chip was booted.
pub const DEVCFG: Registers = at(0xf800_7000);
/// The processing system's end of the fabric's DMA port.
pub const HP_0: Registers = at(0xf800_8000);
pub const SNOOP_CONTROL: usize = 0xf8f0_0000;
pub const GLOBAL_TIMER: Registers = at(0xf8f0_0200);
pub const GIC: Gic = Gic { distributor: at(0xf8f0_1000), cpu_interface: at(0xf8f0_0100) };
pub const OUTER_CACHE: Registers = at(0xf8f0_2000);
