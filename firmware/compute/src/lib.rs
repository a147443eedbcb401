//! What the appliance and its schemes share.
//!
//! A [`Scheme`] is a table of key kinds and routes. Each is an `async fn` that describes [`Batch`]es of
//! work, and awaits [`Cores::run`] for each. It sees no socket, no store and no fabric. The appliance
//! holds it as a [`Running`] operation, and serves other requests between its slices, so nothing
//! stays on the fabric from one batch to the next.

#![no_std]

extern crate alloc;

mod batch;
pub mod budget;
mod bytes;
mod claim;
mod error;
pub mod fabric;
mod layout;
pub mod limbs;
mod running;
mod schedule;
mod scheme;
mod script;
mod slice;
mod wiped;

pub use batch::Batch;
pub use bytes::Bytes;
pub use claim::Claim;
pub use error::{Blame, Error};
pub use layout::{Layout, Mark, Place, WindowFull};
pub use limbs::Limbs;
pub use running::{Cores, Pending, Running, pending};
pub use schedule::{Plan, Schedule, Task};
pub use scheme::{Key, KeyKind, Options, Request, Route, Scheme};
pub use script::Script;
pub use wiped::{Wiped, wipe};

/// 8 ms: more than a small network needs, and too little for a waiting client to mind. An operation
/// pauses once it has had this many cycles, so a batch should not take many more.
pub const SLICE_CYCLES: u64 = 1_680_000;
