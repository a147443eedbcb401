//! What is particular to the Zynq UltraScale+. Addresses, interrupt numbers and register bits are those of its
//! technical reference manual (UG1085) and register reference (UG1087).

pub mod cache;
pub mod clocks;
pub mod devices;
pub mod ethernet;
pub mod fabric;
pub mod interrupts;
pub mod pmu;
mod reset;
pub mod timer;
