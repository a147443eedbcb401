//! Gives QEMU's Zynq a fabric, a wire, and one clock for all three. The firmware runs above it unchanged.
//!
//! A chip's module traps the firmware's accesses to the fabric, its reset, the watchdog, the Ethernet controller and the
//! timer, and its sleep.

#![no_std]
#![no_main]

mod board;
#[cfg_attr(target_arch = "aarch64", path = "zynqmp/mod.rs")]
#[cfg_attr(target_arch = "arm", path = "zynq7000/mod.rs")]
mod chip;
mod clock;
mod ethernet;
mod fabric;
mod gic;
mod host;
mod segment;
mod watchdog;
mod wire;

#[panic_handler]
fn panic(info: &core::panic::PanicInfo) -> ! {
    host::fail(format_args!("shim: {}\n", info.message()))
}
