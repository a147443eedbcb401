//! The instruction-set simulator: the fabric's results bit for bit, its cores' cycles exactly, and its transfers'
//! cycles from a model of the sequencer and of DDR.

mod core;
mod datapath;
mod machine;
mod ports;
mod sequencer;

pub use machine::Machine;
pub use sequencer::{Activity, Span};
