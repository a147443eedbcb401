//! What several commands need of one family of schemes: reading operands, printing results and describing files.

pub mod integers;
pub mod lattice;
pub mod paillier;
pub mod qf;

/// What `inspect` prints of a file, in order.
pub type Facts = Vec<(&'static str, serde_json::Value)>;
