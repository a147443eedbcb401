//! What is particular to the Zynq UltraScale+. Addresses, interrupt numbers and register bits are those of its
//! technical reference manual (UG1085) and register reference (UG1087).

pub mod cache;
pub mod clocks;
pub mod devices;
pub mod jitter;
pub mod keys;
pub mod pmu;
pub mod reset;
pub mod timer;

use aarch64_cpu::registers::{MIDR_EL1, Readable};

/// Arm reserves implementer 0 for software, and the emulator's shim reports it.
pub fn is_emulated() -> bool {
    MIDR_EL1.read(MIDR_EL1::Implementer) == 0
}
