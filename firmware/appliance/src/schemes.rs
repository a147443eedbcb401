//! The schemes that run as [`scotopic_compute`] operations.

use scotopic_compute::{KeyKind, Route, Scheme};

const SCHEMES: &[Scheme] = &[scotopic_paillier::SCHEME, scotopic_integers::SCHEME, scotopic_lattice::SCHEME];

pub fn route(path: &str) -> Option<&'static Route> {
    SCHEMES.iter().flat_map(|scheme| scheme.routes).find(|route| route.path == path)
}

pub fn key_kind(name: &str) -> Option<&'static KeyKind> {
    SCHEMES.iter().flat_map(|scheme| scheme.keys).find(|kind| kind.name == name)
}
