//! The peripherals that Zynq chips share, and TCP over their Ethernet controller.
//!
//! A driver is given its [`Registers`] and an embedded-hal delay, so it names no address and no processor. Register
//! bits are those of the Zynq UltraScale+ technical reference manual (UG1085) and register reference (UG1087), and of the
//! Zynq-7000's manual (UG585).

#![no_std]

extern crate alloc;

mod controller;
pub mod gem;
mod gic;
mod gpio;
mod registers;
mod sd;
mod spi;
mod tcp;
pub mod tpm;
mod uart;
mod watchdog;

pub use controller::Controller;
pub use gic::Gic;
pub use gpio::Pin;
pub use registers::Registers;
pub use sd::Sd;
pub use spi::Spi;
pub use tcp::Tcp;
pub use uart::Uart;
pub use watchdog::Watchdog;
