//! The appliance on one processor of a Zynq. A chip's crate boots that, describes it as a [`Machine`], and calls [`run`].
//!
//! One loop does everything: it moves frames, gives the server a turn, and sleeps when neither has work. The processor
//! keeps interrupts masked and runs no handler, since a pending one ends its sleep all the same. The emulator runs the
//! same image.

#![no_std]

extern crate alloc;

mod bytes;
mod card;
mod clock;
mod ethernet;
mod fabric;
mod halt;
pub mod heap;
pub mod log;
mod machine;
mod random;
mod serve;
mod watchdog;

pub use clock::Delay;
pub use halt::halt;
pub use machine::{Machine, Peripherals};
pub use serve::run;

// `own` is this target's chip in `boards.toml`.
include!(concat!(env!("OUT_DIR"), "/facts.rs"));
