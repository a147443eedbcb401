//! Shows where a request's cycles go.
//!
//! A [`Recorder`] is the simulator as a fabric that keeps each job. A [`Breakdown`] sums those jobs
//! by kernel and by block, and [`timeline`] lays them out for Perfetto.

mod breakdown;
mod program;
mod recorder;
mod symbols;
mod timeline;

pub use breakdown::{Breakdown, Row, table};
pub use recorder::{Job, Recorder, Recording};
pub use timeline::timeline;
