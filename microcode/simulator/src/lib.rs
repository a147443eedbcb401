//! The instruction-set simulator: the fabric's results bit for bit, its cores' cycles exactly, and
//! its transfers' cycles from the overheads in `isa.toml`.

mod core;
mod datapath;
mod machine;

pub use machine::{Activity, Machine, Span};
