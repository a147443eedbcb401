//! Products of polynomials modulo X^n + 1, and the homomorphic operations of YASHE and BFV. `docs/lattice.md` is the
//! manual.

#![no_std]

extern crate alloc;

mod bfv;
pub mod files;
mod multiplier;
mod natural;
mod operands;
pub mod parameters;
mod polynomials;
mod prepared;
mod ring;
pub mod routes;
mod switcher;
mod words;
mod yashe;

use alloc::boxed::Box;

use scotopic_compute::{KeyKind, Route, Scheme};
use scotopic_protocol::admin::Operation;

use crate::files::Kind;

/// YASHE's largest key and two ciphertexts, with their headers.
const MAX_BODY_BYTES: usize = (10 << 20) + 1024;

const YASHE_KEY: &str = Kind::YasheEvaluationKey.name();
const BFV_KEY: &str = Kind::BfvRelinearisationKey.name();

macro_rules! route {
    ($path:expr, $key:expr, insecure: $insecure:literal, $run:path) => {
        Route {
            path: $path,
            key: $key,
            options: &[],
            grant: |_| Ok(Operation::Lattice),
            insecure: $insecure,
            body_bytes: MAX_BODY_BYTES,
            run: |cores, request| Box::pin($run(cores, request)),
        }
    };
}

pub const SCHEME: Scheme = Scheme {
    keys: &[
        KeyKind { name: YASHE_KEY, insecure: true, load: |cores, file| Box::pin(yashe::load(cores, file)) },
        KeyKind { name: BFV_KEY, insecure: false, load: |cores, file| Box::pin(bfv::load(cores, file)) },
    ],
    routes: &[
        route!(routes::MULTIPLY_POLYNOMIALS, None, insecure: false, polynomials::multiply),
        route!(routes::YASHE_ADD, None, insecure: true, yashe::add),
        route!(routes::YASHE_ROUNDED_MULTIPLY, None, insecure: true, yashe::rounded_multiply),
        route!(routes::YASHE_SWITCH_KEY, Some(YASHE_KEY), insecure: true, yashe::switch_key),
        route!(routes::YASHE_MULTIPLY, Some(YASHE_KEY), insecure: true, yashe::multiply),
        route!(routes::BFV_ADD, None, insecure: false, bfv::add),
        route!(routes::BFV_MULTIPLY, Some(BFV_KEY), insecure: false, bfv::multiply),
    ],
};
