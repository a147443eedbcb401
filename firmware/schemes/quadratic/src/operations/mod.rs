//! What the routes do on the cores. Each operation finds its curve, and opens its own jobs.

pub mod decryption;
pub mod pairings;
pub mod tables;
