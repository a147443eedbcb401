//! Where the devices stand.

use scotopic_drivers::{Gic, Registers};

const fn at(base: usize) -> Registers {
    // SAFETY: Each address below comes from the register reference, and `mmu` maps it.
    unsafe { Registers::at(base) }
}

pub const DISTRIBUTOR: usize = 0xf901_0000;
pub const CPU_INTERFACE: usize = 0xf902_0000;
pub const GIC: Gic = Gic { distributor: at(DISTRIBUTOR), cpu_interface: at(CPU_INTERFACE) };
pub const UARTS: [Registers; 2] = [at(0xff00_0000), at(0xff01_0000)];
pub const SPI_1: Registers = at(0xff05_0000);
pub const GPIO: Registers = at(0xff0a_0000);
pub const GEM_3: Registers = at(0xff0e_0000);
pub const WATCHDOG: Registers = at(0xff15_0000);
pub const SD_1: Registers = at(0xff17_0000);
/// The clocks and resets of the low-power and the full-power domain.
pub const CRL_APB: Registers = at(0xff5e_0000);
pub const CRF_APB: Registers = at(0xfd1a_0000);
/// The processing system's ends of the fabric's DMA ports.
pub const HP_PORTS: [Registers; 4] = [at(0xfd38_0000), at(0xfd39_0000), at(0xfd3a_0000), at(0xfd3b_0000)];
