//! Discrete logarithms to the base g = e(g1, g2), by baby steps and giant steps. The cores compute
//! the fingerprints and confirm each match; the firmware sorts and searches.

mod baby_steps;
mod confirm;
mod powers;
mod search;
mod shortlist;
mod solver;
mod steps;
mod sweep;

pub use baby_steps::{TableBuild, spot_check};
pub use confirm::Masked;
pub use powers::Powers;
use scotopic_check::{FIRST_ARGUMENT, words};
pub use solver::Solver;
pub use steps::SPAN;

/// A core's data memory while it takes steps.
mod layout {
    use super::*;

    /// Loaded once into every core.
    pub const STEP_POWERS: usize = FIRST_ARGUMENT;
    pub const ELEMENT: usize = STEP_POWERS + words::STEP_POWERS;
    /// Factors for the element, or its fingerprints.
    pub const REST: usize = ELEMENT + words::FP12;
}
