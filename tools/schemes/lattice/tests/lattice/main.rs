//! The lattice routes in the simulator, against the `fhe` crate's polynomials and num-bigint.

mod bfv;
mod circuits;
mod integers;
mod oracle;
mod products;
mod refusals;
mod rig;
mod yashe;
