//! Requests that must be refused. A correct one follows each.

use std::net::Shutdown;

use scotopic_client::Key;
use scotopic_protocol::{KeyView, PairsView, SetupId};
use scotopic_schemes::ark::ec::pairing::Pairing;
use scotopic_schemes::ark::ff::{BigInteger, PrimeField};
use scotopic_schemes::ark::{AltBn128, Bn254Beuchat, GofeBn256};
use scotopic_schemes::qf::{Ciphertext, Function, FunctionKey};
use scotopic_schemes::{Curve, oracle};

use crate::authority::{Authority, with_results};
use crate::rig::{Rig, narrow_curves};

on_both_engines!(
    invalid_points_that_no_key_needs,
    invalid_points_in_pairings,
    a_coordinate_that_is_right_modulo_p,
    wrong_dimension_and_wrong_curve,
    wrong_keys;
    long: invalid_points, truncated_bodies, one_past_the_bound
);

const OFF_CURVE: &str = "not on the curve";
const OUTSIDE_SUBGROUP: &str = "subgroup";
const NOT_CANONICAL: &str = "not below p";
const OUT_OF_BOUNDS: &str = "bound";

/// Offsets in the files of a 256-bit curve, as docs/formats.md gives them.
const SETUP_ID: usize = 48;
const G1_GAMMA: usize = 80;
const KEY_POINT: usize = 96;

const fn a(i: usize, k: usize) -> usize {
    G1_GAMMA + 64 + 384 * i + 64 * k
}

const fn b(i: usize, k: usize) -> usize {
    a(i, 2) + 128 * k
}

fn patched(file: &[u8], offset: usize, bytes: &[u8]) -> Vec<u8> {
    [&file[..offset], bytes, &file[offset + bytes.len()..]].concat()
}

/// The file with the lowest bit of one coordinate changed, which takes its point off the curve.
fn nudged(file: &[u8], offset: usize) -> Vec<u8> {
    patched(file, offset, &[file[offset] ^ 1])
}

fn prime(curve: Curve) -> Vec<u8> {
    match curve.name() {
        "bn254-beuchat" => <Bn254Beuchat as Pairing>::BaseField::MODULUS.to_bytes_le(),
        "gofe-bn256" => <GofeBn256 as Pairing>::BaseField::MODULUS.to_bytes_le(),
        "alt-bn128" => <AltBn128 as Pairing>::BaseField::MODULUS.to_bytes_le(),
        other => panic!("add {other} to this test"),
    }
}

/// A correct request, whose key ignores the second coordinate, and which the tests then spoil.
struct Request<'a> {
    rig: &'a Rig,
    authority: Authority,
    key: Vec<u8>,
    ciphertext: Vec<u8>,
}

impl Request<'_> {
    fn new(rig: &Rig, curve: Curve) -> Request<'_> {
        let mut authority = Authority::new(curve, 2, 5);
        let (key, ciphertext) = (authority.diagonal_key(&[-2, 0], 100), authority.encrypt(&[3, 4], &[7, 8]));
        rig.client.put_key(curve.name(), &key).unwrap();
        Request { rig, authority, key, ciphertext }
    }

    #[track_caller]
    fn succeeds(&self) {
        let key = Key::Stored(KeyView::parse(&self.key).unwrap().header().curve);
        assert_eq!(self.rig.client.decrypt(&[key], &self.ciphertext).unwrap().results, [-42]);
    }

    #[track_caller]
    fn refused(&self, key: &[u8], ciphertext: &[u8], cause: &str) {
        self.rig.decrypt(&[key], ciphertext).refused(cause);
        self.succeeds();
    }
}

fn invalid_points(rig: &Rig) {
    for curve in narrow_curves() {
        let request = Request::new(rig, curve);
        let Request { key, ciphertext, .. } = &request;
        let (stray, p) = (oracle::outside_subgroup(curve), prime(curve));
        for offset in [G1_GAMMA, a(0, 1) + 32, b(0, 0) + 96] {
            request.refused(key, &nudged(ciphertext, offset), OFF_CURVE);
        }
        request.refused(key, &patched(ciphertext, b(0, 1), &stray), OUTSIDE_SUBGROUP);
        request.refused(key, &patched(ciphertext, a(0, 0), &p), NOT_CANONICAL);
        request.refused(key, &patched(ciphertext, b(0, 1) + 32, &[0xff; 32]), NOT_CANONICAL);
        request.refused(&nudged(key, KEY_POINT), ciphertext, OFF_CURVE);
        request.refused(&patched(key, KEY_POINT, &stray), ciphertext, OUTSIDE_SUBGROUP);
        request.refused(&patched(key, KEY_POINT + 64, &p), ciphertext, NOT_CANONICAL);
    }
}

/// At zero weight, and opposite infinity, a point does not affect the result. It is checked anyway.
fn invalid_points_that_no_key_needs(rig: &Rig) {
    let curve = Curve::PAPER;
    let request = Request::new(rig, curve);
    let Request { ciphertext, authority, .. } = &request;
    let stray = patched(ciphertext, b(1, 0), &oracle::outside_subgroup(curve));
    for key in [&request.key, &authority.key(&Function::sparse(2, [(0, 0, 1)]).unwrap(), 100)] {
        request.refused(key, &nudged(ciphertext, a(1, 1)), OFF_CURVE);
        request.refused(key, &stray, OUTSIDE_SUBGROUP);
        request.refused(key, &patched(&stray, a(1, 0), &[0; 128]), OUTSIDE_SUBGROUP);
    }
    request.refused(&authority.diagonal_key(&[0, 0], 100), &nudged(ciphertext, G1_GAMMA), OFF_CURVE);
}

fn invalid_points_in_pairings(rig: &Rig) {
    let curve = Curve::PAPER;
    let pairs = oracle::random_pairs(curve, 2, &mut Authority::new(curve, 1, 6).rng).unwrap();
    let (g1, g2) = (pairs.len() - 192, pairs.len() - 128);
    let stray = patched(&pairs, g2, &oracle::outside_subgroup(curve));
    for (file, cause) in [
        (nudged(&pairs, g1), OFF_CURVE),
        (nudged(&pairs, g2), OFF_CURVE),
        (patched(&pairs, g2, &prime(curve)), NOT_CANONICAL),
        (patched(&stray, g1, &[0; 64]), OUTSIDE_SUBGROUP),
        (stray, OUTSIDE_SUBGROUP),
    ] {
        PairsView::parse(&file).unwrap();
        let refusal = rig.client.pairings(&file).unwrap_err().to_string();
        assert!(refusal.contains(cause), "expected {cause:?} in {refusal:?}");
        assert_eq!(rig.client.pairings(&pairs).unwrap().results, oracle::pairings(&pairs).unwrap());
    }
}

/// Only the range check can catch x + p, and (p, 0), which is infinity modulo p.
fn a_coordinate_that_is_right_modulo_p(rig: &Rig) {
    let request = Request::new(rig, Curve::PAPER);
    let Request { key, ciphertext, .. } = &request;
    let p = prime(Curve::PAPER);
    for offset in [a(0, 0) + 32, b(1, 1) + 96] {
        let mut carry = 0;
        let add = |(&x, &p): (&u8, &u8)| {
            carry = u16::from(x) + u16::from(p) + (carry >> 8);
            carry as u8
        };
        let alias: Vec<_> = ciphertext[offset..].iter().zip(&p).map(add).collect();
        request.refused(key, &patched(ciphertext, offset, &alias), NOT_CANONICAL);
    }
    request.refused(key, &patched(ciphertext, a(1, 0), &[&p[..], &[0; 32]].concat()), NOT_CANONICAL);
}

/// The files have no set-up id, like another library's, so that only the named fault differs.
fn wrong_dimension_and_wrong_curve(rig: &Rig) {
    let request = Request::new(rig, Curve::PAPER);
    let anonymous = |file: Vec<u8>| patched(&file, SETUP_ID, &SetupId::UNKNOWN.0);
    for n in [1, 3] {
        let key = anonymous(Authority::new(Curve::PAPER, n, 7).diagonal_key(&vec![1; n], 100));
        request.refused(&key, &request.ciphertext, "dimension");
    }
    let gofe_key = anonymous(Authority::new("gofe-bn256".parse().unwrap(), 2, 7).diagonal_key(&[1, 1], 100));
    request.refused(&gofe_key, &request.ciphertext, "gofe-bn256");
    let unknown = |file: &[u8]| patched(file, 16, b"bn999");
    request.refused(&unknown(&request.key), &unknown(&request.ciphertext), "bn999-beuchat");
    let mislabelled = Ciphertext::from_bytes(request.ciphertext.clone()).unwrap().to_json();
    request.refused(&gofe_key, mislabelled.replace("bn254-beuchat", "gofe-bn256").as_bytes(), OFF_CURVE);
}

fn truncated_bodies(rig: &Rig) {
    let request = Request::new(rig, Curve::PAPER);
    let Request { key, ciphertext, .. } = &request;
    request.refused(key, &ciphertext[..500], "truncated");
    request.refused(&key[..100], ciphertext, "truncated");
    // The command reads its files, so only the library can send a short one.
    for length in [5, 64, ciphertext.len() - 1] {
        let refusal = rig.client.decrypt(&[Key::File(key)], &ciphertext[..length]).unwrap_err().to_string();
        assert!(refusal.contains("refused") && refusal.contains("truncated"), "{refusal}");
        request.succeeds();
    }

    // A client that stops sending before the length that it announced.
    let mut wire = rig.target.connect();
    wire.send("POST /v1/qf/decrypt?keys=bn254-beuchat", ciphertext.len(), &ciphertext[..500]);
    wire.tcp().shutdown(Shutdown::Write).unwrap();
    wire.reply().refused(400, "truncated_request", "truncated");
    request.succeeds();
}

fn wrong_keys(rig: &Rig) {
    let request = Request::new(rig, Curve::PAPER);
    let foreign = Authority::new(Curve::PAPER, 2, 8);
    // A search to this bound would take minutes, and end in another message.
    request.refused(&foreign.diagonal_key(&[-2, 0], 1 << 54), &request.ciphertext, "set-up");

    let key = patched(&foreign.diagonal_key(&[-2, 0], 1 << 24), SETUP_ID, &SetupId::UNKNOWN.0);
    let json = FunctionKey::from_bytes(key).unwrap().to_json();
    assert!(!json.contains("setup_id"));
    request.refused(json.as_bytes(), &request.ciphertext, OUT_OF_BOUNDS);
    rig.decrypt(&[&request.key[..], json.as_bytes()], &request.ciphertext).refused(OUT_OF_BOUNDS);
    request.succeeds();
}

/// With a table of 2^12 entries: bounds of nothing, inside the table, at its edge, and far beyond.
fn one_past_the_bound(rig: &Rig) {
    for (curve, bound) in narrow_curves().into_iter().cycle().zip([0, 1000, 4095, 4096, 1_000_003]) {
        let (keys, ciphertext) = with_results(curve, &[bound, -bound, bound + 1, -bound - 1], bound as u64);
        for past in &keys[2..] {
            rig.decrypt(&[past], &ciphertext).refused(OUT_OF_BOUNDS);
            assert_eq!(rig.decrypt(&keys[..2], &ciphertext).results(), [bound, -bound]);
        }
    }
}
