//! Judges a Yosys netlist by its resources and by the depth of its paths. `docs/hardware.md` states the rules.

pub mod budget;
pub mod depth;
mod graph;
pub mod netlist;
mod primitive;
