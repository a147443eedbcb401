//! The chip's devices. Addresses, interrupt numbers and register bits are those of the Zynq
//! UltraScale+ technical reference manual (UG1085) and register reference (UG1087).

pub mod cache;
pub mod chip;
pub mod fabric;
pub mod gem;
pub mod interrupts;
pub mod pmu;
mod register;
mod reset;
pub mod sd;
pub mod timer;
pub mod uart;
