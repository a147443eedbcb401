//! Runs the same jobs on the RTL and on the simulator. The tests are in `tests/`.

mod process;
pub mod random;
mod twins;

pub use process::{built, spawn};
pub use twins::{COMMANDS_AT, Completion, LIMIT, Outcome, PAYLOAD_BEATS, Twins, WINDOW_BEATS};
