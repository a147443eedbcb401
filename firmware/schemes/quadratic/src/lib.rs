//! Functional encryption for quadratic functions, and the pairings that it is built on.
//!
//! A decryption projects the ciphertext if its keys call for that, evaluates an element of GT for each key,
//! and finds each element's logarithm with a [table]. Every field operation happens on the cores.

#![no_std]

extern crate alloc;

mod curves;
mod dlog;
mod error;
mod lists;
mod operations;
mod pairing;
mod points;
mod qf;
pub mod routes;
pub mod table;

pub use curves::start;
pub use dlog::{Masked, Solver};
pub use error::{Error, PointFault, PointName};
pub use operations::decryption::{Operand, admit, decrypt, decrypt_constant_time, load_key, load_projection, solver};
pub use operations::pairings::{LoadedPack, check_product, load_pack, pairings, self_test};
pub use operations::tables::{build_table, building, cover, install_table, provide_table, remove_table, tables};
pub use qf::{FunctionKey, Projection, Timing};
pub use routes::{PAIRINGS, SCHEME};

type Job<'a> = scotopic_compute::Job<'a, scotopic_check::CheckedPack>;
type Task<'s, 'a> = scotopic_compute::Task<'s, 'a, scotopic_check::CheckedPack>;
