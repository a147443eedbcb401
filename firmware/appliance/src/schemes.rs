//! The one list of schemes.

use scotopic_compute::{KeyKind, Scheme};

pub static SCHEMES: &[&Scheme] = &[
    &scotopic_quadratic::SCHEME,
    &scotopic_quadratic::PAIRINGS,
    &scotopic_paillier::SCHEME,
    &scotopic_lattice::SCHEME,
    &scotopic_integers::SCHEME,
];

pub fn key_kind(name: &str) -> Option<&'static KeyKind> {
    SCHEMES.iter().flat_map(|scheme| scheme.keys).find(|kind| kind.name == name)
}
