//! Big integers to and from the binary files.

use std::borrow::Borrow;

use num_bigint::{BigInt, BigUint};
use num_traits::Signed;
use scotopic_paillier::files::{Content, Integer, Integers, Residues, Scalars};
use scotopic_protocol::file;
use zeroize::Zeroizing;

use crate::Error;

/// Integers of one size, as a file holds them.
pub struct Packed {
    size: usize,
    bytes: Zeroizing<Vec<u8>>,
}

impl Packed {
    /// In the least size that holds both `bits` and every value.
    pub fn new(values: &[impl Borrow<BigUint>], bits: u64) -> Packed {
        let bits = values.iter().map(|value| value.borrow().bits()).fold(bits, u64::max);
        Packed::fill(bits, values.iter().map(|value| (value.borrow().to_bytes_le(), 0)))
    }

    pub fn one(value: &BigUint) -> Packed {
        Packed::new(&[value], 1)
    }

    /// Any bytes, padded with zeros to integers of the least size.
    pub(crate) fn bytes(bytes: &[u8]) -> Packed {
        let size = Integers::size_for(1);
        Packed::fill(1, bytes.chunks(size).map(|chunk| (chunk.into(), 0)))
    }

    /// In two's complement, for magnitudes below 2^`bits`.
    pub fn signed(values: &[BigInt], bits: u64) -> Packed {
        let each = |value: &BigInt| (value.to_signed_bytes_le(), if value.is_negative() { 0xff } else { 0 });
        Packed::fill(bits + 1, values.iter().map(each))
    }

    fn fill(bits: u64, values: impl ExactSizeIterator<Item = (Vec<u8>, u8)>) -> Packed {
        let size = Integers::size_for(bits as usize);
        let mut bytes = Zeroizing::new(Vec::with_capacity(size * values.len()));
        for (index, (value, sign)) in values.enumerate() {
            bytes.extend_from_slice(&Zeroizing::new(value));
            bytes.resize((index + 1) * size, sign);
        }
        Packed { size, bytes }
    }

    pub fn all(&self) -> Integers<'_> {
        Integers { size: self.size, bytes: &self.bytes }
    }

    pub fn first(&self) -> Integer<'_> {
        self.all().get(0)
    }
}

pub fn integer(integer: Integer) -> BigUint {
    BigUint::from_bytes_le(integer.0)
}

pub fn integers(integers: Integers) -> Vec<BigUint> {
    integers.iter().map(integer).collect()
}

/// The least magnitude in bits that holds every value, and at least one.
pub(crate) fn bits(values: &[BigInt]) -> u64 {
    values.iter().map(BigInt::bits).fold(1, u64::max)
}

/// A file of values below `modulus`, or of ciphertexts below its square.
pub fn residues(content: Content, modulus: &BigUint, values: &[BigUint]) -> Result<Zeroizing<Vec<u8>>, Error> {
    let bits = if content == Content::Ciphertexts { 2 * modulus.bits() } else { modulus.bits() };
    let (modulus, values) = (Packed::one(modulus), Packed::new(values, bits.max(1)));
    Ok(Residues { content, modulus: modulus.first(), values: values.all() }.write()?.into())
}

/// A file's modulus and values.
pub fn read_residues(file: &[u8], content: Content) -> Result<(BigUint, Vec<BigUint>), Error> {
    let Residues { modulus, values, .. } = Residues::parse(file, content)?;
    Ok((integer(modulus), integers(values)))
}

/// A file of scalars whose magnitudes are below 2^`bits`.
pub fn scalars(values: &[BigInt], bits: u64, signed: bool) -> Result<Zeroizing<Vec<u8>>, Error> {
    let packed = match signed {
        true => Packed::signed(values, bits),
        false => Packed::new(&Vec::from_iter(values.iter().map(BigInt::magnitude)), bits),
    };
    Ok(Scalars { bits: bits as usize, signed, values: packed.all() }.write()?.into())
}

/// The files that stand one after another in `bytes`.
pub fn split(mut bytes: &[u8]) -> Result<Vec<&[u8]>, Error> {
    let mut files = Vec::new();
    while !bytes.is_empty() {
        let (_, first, rest) = file::split(bytes)?;
        files.push(first);
        bytes = rest;
    }
    Ok(files)
}
