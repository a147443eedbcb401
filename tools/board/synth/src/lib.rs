//! Judges a Yosys netlist by its resources and by the estimated delay of its paths. `docs/hardware.md` states the rules.

pub mod budget;
pub mod delays;
mod graph;
pub mod netlist;
mod primitive;
pub mod timing;
