//! The routes and the kinds of key.

use alloc::boxed::Box;
use alloc::string::ToString;
use alloc::vec;
use alloc::vec::Vec;

use scotopic_compute::{Bytes, Cores, Error, Key, KeyKind, Limbs, Pending, Request, Route, Scheme};
use scotopic_protocol::admin::Operation;

use crate::Variant;
use crate::encrypt::{Coins, Encryptor};
use crate::files::{Ciphertext, Integer, MAX_OPERAND_BITS, Plaintext, PublicKey, file_bytes, size_for};
use crate::long::{self, Modulus, Shape, bits};

pub const SCHEME: Scheme = Scheme {
    keys: &[
        key_kind(Variant::Cmnt, |cores, file| Box::pin(load(cores, Variant::Cmnt, file))),
        key_kind(Variant::Cnt, |cores, file| Box::pin(load(cores, Variant::Cnt, file))),
    ],
    routes: &[
        arithmetic("integers/multiply", |cores, request| Box::pin(multiply(cores, request.body))),
        arithmetic("integers/reduce", |cores, request| Box::pin(reduce(cores, request.body))),
        // Each has room for its largest key.
        encryption(Variant::Cmnt, 48 << 20),
        encryption(Variant::Cnt, 8 << 20),
    ],
};

const fn key_kind(variant: Variant, load: fn(Cores, Bytes) -> Pending<Key>) -> KeyKind {
    KeyKind { name: PublicKey::name(variant), insecure: true, load }
}

const fn arithmetic(path: &'static str, run: fn(Cores, Request) -> Pending<Vec<u8>>) -> Route {
    let body_bytes = 2 * file_bytes(1, MAX_OPERAND_BITS / 8);
    Route { path, key: None, options: &[], grant: |_| Ok(Operation::Integers), insecure: false, body_bytes, run }
}

const fn encryption(variant: Variant, body_bytes: usize) -> Route {
    let route = arithmetic(variant.route(), |cores, request| Box::pin(encrypt(cores, request)));
    Route { key: Some(PublicKey::name(variant)), insecure: true, body_bytes, ..route }
}

/// Each with its length in bytes.
fn operands(cores: &Cores, mut body: Bytes) -> Result<[(Limbs, usize); 2], Error> {
    cores.reserve(body.len())?;
    let first = body.take_file()?;
    if body.is_empty() {
        return Err(Error::malformed("the body must be two long-integer files, and it has one"));
    }
    let operands = [Integer::parse_operand(&first)?, Integer::parse_operand(&body)?];
    Ok(operands.map(|Integer(bytes)| (bits::from_bytes(bytes), bytes.len())))
}

fn result(limbs: &[u64], length: usize) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    bits::append_bytes(&mut bytes, limbs, length);
    Ok(Integer(&bytes).write()?)
}

async fn multiply(cores: Cores, body: Bytes) -> Result<Vec<u8>, Error> {
    let [(a, a_bytes), (b, b_bytes)] = operands(&cores, body)?;
    cores.reserve(Shape::working_bytes(cores.geometry().width, a.len(), b.len()))?;
    result(&long::multiply(&cores, &a, &b, &[], 8 * (a_bytes + b_bytes)).await?, a_bytes + b_bytes)
}

async fn reduce(cores: Cores, body: Bytes) -> Result<Vec<u8>, Error> {
    let [(dividend, dividend_bytes), (modulus, modulus_bytes)] = operands(&cores, body)?;
    if bits::length(&modulus) == 0 {
        return Err(Error::refused("zero_modulus", "the modulus is zero"));
    }
    let modulus = Modulus::new(&cores, &modulus, 8 * dividend_bytes).await?;
    result(&modulus.reduce(&cores, &dividend).await?, modulus_bytes)
}

async fn load(cores: Cores, variant: Variant, file: Bytes) -> Result<Key, Error> {
    let encryptor = Encryptor::load(&cores, &PublicKey::parse(variant, &file)?).await?;
    let group = encryptor.origin.group;
    let details = vec![("group", group.name.into()), ("modulus_bits", group.modulus_bits.to_string())];
    Ok(Key { bytes: encryptor.bytes(), value: Box::new(encryptor), details })
}

async fn encrypt(cores: Cores, request: Request) -> Result<Vec<u8>, Error> {
    let (key, Plaintext(plaintext)) = (request.key::<Encryptor>()?, Plaintext::parse(&request.body)?);
    let (origin, size) = (key.origin, size_for(key.origin.group.modulus_bits));
    let length = Ciphertext::check_count(origin.group, plaintext.len())? * size;
    cores.reserve(key.working_bytes(&cores) + 2 * length)?;
    let mut integers = Vec::with_capacity(length);
    for &bit in plaintext {
        let ciphertext = key.encrypt(&cores, &Coins::draw(cores.random(), origin.group, bit)).await?;
        bits::append_bytes(&mut integers, &ciphertext, size);
    }
    Ok(Ciphertext { origin, integers: &integers }.write()?)
}
