//! The workloads by which Scotopic's speed is measured.
//!
//! A [`Workload`] names a [`Task`]: seeded inputs with their expected results. Running a task on a
//! [`Device`] gives an [`Outcome`] of measured counts, from which the time is derived.
//! `docs/performance.md` gives the method.

mod computation;
mod device;
pub mod figures;
pub mod inputs;
pub mod predict;
mod schemes;
mod table_file;
mod task;
mod workload;
pub mod zynq7020;

pub use computation::Computation;
pub use device::{Cost, Device, Local, Remote};
pub use table_file::read_table;
pub use task::{FULL_TABLE_BITS, Outcome, QUICK_TABLE_BITS, Task};
pub use workload::{MAX_DRIFT, RequestTarget, Workload};
