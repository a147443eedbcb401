//! The paths under `/v1`, and the kinds of key.

use scotopic_compute::{Access, Cores, Route, Scheme, file_route, key_kind};
use scotopic_protocol::admin::Operation::{MifeDecrypt, MifeEncrypt, Modular, Paillier, PaillierDecrypt, ReadDatabase};

use crate::files::{Database, EncryptionKey, FunctionKey, PrivateKey};
use crate::limits::{MAX_BODY_BYTES, MAX_MIFE_BODY_BYTES};
use crate::{decrypt, distances, homomorphic, mife_decrypt, mife_encrypt, modular};

pub const MODULAR_MULTIPLY: &str = "modular/multiply";
pub const MODULAR_POWER: &str = "modular/power";
pub const ENCRYPT: &str = "paillier/encrypt";
pub const ADD: &str = "paillier/add";
pub const MULTIPLY: &str = "paillier/multiply";
pub const DOT: &str = "paillier/dot";
pub const RERANDOMISE: &str = "paillier/rerandomise";
pub const DECRYPT: &str = "paillier/decrypt";
pub const DISTANCES: &str = "distances/squared";
pub const MIFE_ENCRYPT: &str = "mife/encrypt";
pub const MIFE_DECRYPT: &str = "mife/decrypt";

pub use crate::mife_encrypt::ROUND;

/// As [`file_route`], for a handler that always runs in constant time.
macro_rules! constant_time {
    ($path:expr, $grant:expr, $body_bytes:expr, $run:expr) => {
        file_route!($path, $grant, $body_bytes, |cores: Cores, request| {
            cores.declare_constant_time();
            $run(cores, request)
        })
    };
}

pub static SCHEME: Scheme = Scheme {
    keys: &[
        key_kind!(PrivateKey::NAME, decrypt::load),
        key_kind!(Database::NAME, distances::load),
        key_kind!(EncryptionKey::NAME, mife_encrypt::load),
        key_kind!(FunctionKey::NAME, mife_decrypt::load),
    ],
    routes: &[
        constant_time!(MODULAR_MULTIPLY, Modular, MAX_BODY_BYTES, modular::multiply),
        constant_time!(MODULAR_POWER, Modular, MAX_BODY_BYTES, modular::power),
        constant_time!(ENCRYPT, Paillier, MAX_BODY_BYTES, homomorphic::encrypt),
        Route { parameters: homomorphic::OPTIONS, ..constant_time!(ADD, Paillier, MAX_BODY_BYTES, homomorphic::add) },
        Route {
            parameters: homomorphic::OPTIONS,
            ..constant_time!(MULTIPLY, Paillier, MAX_BODY_BYTES, homomorphic::multiply)
        },
        Route { parameters: homomorphic::OPTIONS, ..constant_time!(DOT, Paillier, MAX_BODY_BYTES, homomorphic::dot) },
        constant_time!(RERANDOMISE, Paillier, MAX_BODY_BYTES, homomorphic::rerandomise),
        Route { key: Some(PrivateKey::NAME), ..constant_time!(DECRYPT, PaillierDecrypt, MAX_BODY_BYTES, decrypt::run) },
        Route {
            key: Some(Database::NAME),
            parameters: distances::OPTIONS,
            access: Access::Grant(distances::grant),
            ..file_route!(DISTANCES, ReadDatabase, MAX_BODY_BYTES, distances::run)
        },
        Route {
            key: Some(EncryptionKey::NAME),
            parameters: &[ROUND],
            ..constant_time!(MIFE_ENCRYPT, MifeEncrypt, MAX_BODY_BYTES, mife_encrypt::run)
        },
        Route {
            key: Some(FunctionKey::NAME),
            ..constant_time!(MIFE_DECRYPT, MifeDecrypt, MAX_MIFE_BODY_BYTES, mife_decrypt::run)
        },
    ],
    ..Scheme::EMPTY
};
