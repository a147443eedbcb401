//! The systems of Bahadori and Järvinen's Paillier accelerator (TVLSI 2020), on the appliance.

#![no_std]

extern crate alloc;

mod body;
mod decrypt;
mod distances;
pub mod files;
mod group;
mod homomorphic;
pub mod limits;
mod mife_decrypt;
mod mife_encrypt;
mod modular;

use alloc::boxed::Box;

use scotopic_compute::{KeyKind, Route, Scheme};
use scotopic_protocol::admin::Operation;

use crate::files::{Database, EncryptionKey, FunctionKey, PrivateKey};
use crate::limits::{MAX_BODY_BYTES, MAX_MIFE_BODY_BYTES};

macro_rules! key {
    ($view:ident, $load:path) => {
        KeyKind { name: $view::NAME, insecure: false, load: |cores, file| Box::pin($load(cores, file)) }
    };
}

/// With no key and no options.
macro_rules! route {
    ($path:literal, $grant:ident, $run:path) => {
        Route {
            path: $path,
            key: None,
            options: &[],
            grant: |_| Ok(Operation::$grant),
            insecure: false,
            body_bytes: MAX_BODY_BYTES,
            run: |cores, request| Box::pin($run(cores, request)),
        }
    };
}

pub const SCHEME: Scheme = Scheme {
    keys: &[
        key!(PrivateKey, decrypt::load),
        key!(Database, distances::load),
        key!(EncryptionKey, mife_encrypt::load),
        key!(FunctionKey, mife_decrypt::load),
    ],
    routes: &[
        route!("modular/multiply", Modular, modular::multiply),
        route!("modular/power", Modular, modular::power),
        route!("paillier/encrypt", Paillier, homomorphic::encrypt),
        Route { options: homomorphic::OPTIONS, ..route!("paillier/add", Paillier, homomorphic::add) },
        Route { options: homomorphic::OPTIONS, ..route!("paillier/multiply", Paillier, homomorphic::multiply) },
        Route { options: homomorphic::OPTIONS, ..route!("paillier/dot", Paillier, homomorphic::dot) },
        route!("paillier/rerandomise", Paillier, homomorphic::rerandomise),
        Route { key: Some(PrivateKey::NAME), ..route!("paillier/decrypt", PaillierDecrypt, decrypt::run) },
        Route {
            key: Some(Database::NAME),
            options: distances::OPTIONS,
            grant: distances::grant,
            ..route!("distances/squared", ReadDatabase, distances::run)
        },
        Route { key: Some(EncryptionKey::NAME), ..route!("mife/encrypt", MifeEncrypt, mife_encrypt::run) },
        Route {
            key: Some(FunctionKey::NAME),
            body_bytes: MAX_MIFE_BODY_BYTES,
            ..route!("mife/decrypt", MifeDecrypt, mife_decrypt::run)
        },
    ],
};
