//! A bound on the depth of an AArch64 program's stack. `docs/emulator.md` states what it assumes.

mod bound;
mod code;
mod limits;
mod program;

pub use bound::Depths;
pub use limits::Limits;
pub use program::Program;
