//! What a scheme is written against.
//!
//! A [`Scheme`] is a table of routes and kinds of key, each a plain `async fn`. Such an *operation* is given the
//! [`Cores`]. It opens a [`Job`] with its microcode, stages words in the DMA window, schedules kernels, and runs them.
//! It sees no socket, no card and no register.
//!
//! An operation runs in *slices* of about [`SLICE_CYCLES`], and pauses at an `await`. Other requests run in between,
//! so the fabric is wiped after every slice. Within a slice it may [wait](Job::wait) for the cores, or for more of its
//! request, and the network is served meanwhile. Work whose time can depend on a secret is held to a [`Deadline`].

#![no_std]

extern crate alloc;

mod accelerator;
mod bytes;
mod call;
mod claim;
mod cores;
mod deadline;
mod device;
pub mod fabric;
mod inflow;
mod job;
mod key;
mod layout;
pub mod limbs;
mod memory;
pub mod metrics;
mod resident;
mod route;
mod schedule;
mod scheme;
mod script;
mod stored;
mod timeline;

pub use accelerator::Accelerator;
pub use bytes::Bytes;
pub use call::{Appliance, Call};
pub use claim::Claim;
pub use cores::{Cores, Pending, pending};
pub use deadline::Deadline;
pub use device::{Pace, SLICE_CYCLES};
pub use inflow::Inflow;
pub use job::{Job, Recording};
pub use key::{Key, KeyKind, check_key_memory};
pub use layout::{Layout, Mark, Place, WindowFull};
pub use limbs::Limbs;
pub use memory::Memory;
pub use route::{Access, Body, Handler, Request, Route};
pub use schedule::{Plan, Schedule, Task};
pub use scheme::Scheme;
pub use script::Script;
pub use stored::{Collection, Entry, Object};
pub use timeline::Timeline;

/// Why an operation gave no result. No message holds a secret.
pub type Error = scotopic_http::Refusal;
