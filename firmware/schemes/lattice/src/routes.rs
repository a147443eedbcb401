//! The paths under `/v1`, and the kinds of key.

use scotopic_compute::{Body, KeyKind, Route, Scheme, file_route, key_kind};
use scotopic_protocol::admin::Operation::Lattice;

use crate::files::Kind;
use crate::{bfv, evaluation, polynomials, yashe};

pub const MULTIPLY_POLYNOMIALS: &str = "polynomials/multiply";
pub const YASHE_ADD: &str = "yashe/add";
pub const YASHE_ROUNDED_MULTIPLY: &str = "yashe/rounded-multiply";
pub const YASHE_SWITCH_KEY: &str = "yashe/switch-key";
pub const YASHE_MULTIPLY: &str = "yashe/multiply";
pub const BFV_ADD: &str = "bfv/add";
pub const BFV_MULTIPLY: &str = "bfv/multiply";
pub const BFV_EVALUATE: &str = "bfv/evaluate";
pub const YASHE_EVALUATE: &str = "yashe/evaluate";

/// YASHE's largest key and two ciphertexts, with their headers.
const BODY_BYTES: usize = (10 << 20) + 1024;
/// The largest key that can be stored, and as many operands as fit a circuit's room.
const CIRCUIT_BODY_BYTES: usize = (65 + 16) << 20;
const BFV_CIRCUIT: &str = Kind::BfvCircuit.name();
const YASHE_CIRCUIT: &str = Kind::YasheCircuit.name();
const YASHE_KEY: &str = Kind::YasheEvaluationKey.name();
const BFV_KEY: &str = Kind::BfvRelinearisationKey.name();

pub static SCHEME: Scheme = Scheme {
    keys: &[
        KeyKind { insecure: true, ..key_kind!(YASHE_KEY, yashe::load) },
        key_kind!(BFV_KEY, bfv::load),
        KeyKind { insecure: true, ..key_kind!(YASHE_CIRCUIT, evaluation::load) },
        key_kind!(BFV_CIRCUIT, evaluation::load),
    ],
    routes: &[
        file_route!(MULTIPLY_POLYNOMIALS, Lattice, BODY_BYTES, polynomials::multiply),
        Route { insecure: true, ..file_route!(YASHE_ADD, Lattice, BODY_BYTES, yashe::add) },
        Route { insecure: true, ..file_route!(YASHE_ROUNDED_MULTIPLY, Lattice, BODY_BYTES, yashe::rounded_multiply) },
        Route {
            key: Some(YASHE_KEY),
            insecure: true,
            ..file_route!(YASHE_SWITCH_KEY, Lattice, BODY_BYTES, yashe::switch_key)
        },
        Route {
            key: Some(YASHE_KEY),
            insecure: true,
            ..file_route!(YASHE_MULTIPLY, Lattice, BODY_BYTES, yashe::multiply)
        },
        file_route!(BFV_ADD, Lattice, BODY_BYTES, bfv::add),
        Route { key: Some(BFV_KEY), ..file_route!(BFV_MULTIPLY, Lattice, BODY_BYTES, bfv::multiply) },
        Route {
            key: Some(BFV_CIRCUIT),
            body: Body::Public,
            ..file_route!(BFV_EVALUATE, Lattice, CIRCUIT_BODY_BYTES, evaluation::run)
        },
        Route {
            key: Some(YASHE_CIRCUIT),
            insecure: true,
            body: Body::Public,
            ..file_route!(YASHE_EVALUATE, Lattice, CIRCUIT_BODY_BYTES, evaluation::run)
        },
    ],
    ..Scheme::EMPTY
};
