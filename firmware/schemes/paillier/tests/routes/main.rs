//! The scheme's routes in the simulator, against the textbook formulas on big integers.

mod arrays;
mod decryption;
mod distances;
mod inner_products;
mod rig;
