//! Big integers to and from the binary files.

use std::borrow::Borrow;

use num_bigint::{BigInt, BigUint};
use num_traits::Signed;
use scotopic_paillier::files::{Content, Integer, Integers, Residues, Scalars};
use scotopic_protocol::file::{self, MAGIC, Reader};
use scotopic_protocol::{SetupId, named};
use sha2::{Digest, Sha256};
use zeroize::Zeroizing;

use crate::Error;
use crate::error::{invalid, require};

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

/// Whether `bytes` is one of our binary files, or the start of one.
pub fn is_binary(bytes: &[u8]) -> bool {
    bytes.starts_with(&MAGIC) || MAGIC.starts_with(bytes)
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

/// Writes a file that only the host reads: 32-bit counts, arrays of integers, and the SHA-256 of both.
pub(crate) fn write_checked(
    name: &'static str,
    setup: SetupId,
    counts: &[u32],
    arrays: &[Packed],
) -> Result<Zeroizing<Vec<u8>>, Error> {
    let block = |counts: &[u32]| {
        let mut bytes: Vec<_> = counts.iter().flat_map(|count| count.to_le_bytes()).collect();
        bytes.resize(bytes.len().next_multiple_of(16), 0);
        bytes
    };
    let heads: Vec<_> = arrays.iter().map(|array| block(&[array.all().count() as u32, array.size as u32])).collect();
    let counts = block(counts);
    let mut parts = vec![&counts[..]];
    parts.extend(heads.iter().zip(arrays).flat_map(|(head, array)| [&head[..], &array.bytes]));
    let checksum = parts.iter().fold(Sha256::new(), |hash, part| hash.chain_update(part)).finalize();
    parts.push(&checksum);
    Ok(named::write(name, setup, &parts)?.into())
}

/// Reads what [`write_checked`] wrote. No integer is longer than `most_bits`.
pub(crate) fn read_checked<'a, const COUNTS: usize, const ARRAYS: usize>(
    bytes: &'a [u8],
    name: &'static str,
    most_bits: usize,
) -> Result<(SetupId, [u32; COUNTS], [Integers<'a>; ARRAYS]), Error> {
    let (setup, mut body): (_, Reader) = named::open(bytes, name)?;
    let (contents, checksum) =
        bytes[file::HEADER_BYTES..].split_last_chunk::<32>().ok_or_else(|| invalid("the file has no contents"))?;
    require!(Sha256::digest(contents)[..] == *checksum, "the file is damaged: its checksum does not match");
    let (mut counts, mut arrays) = ([0; COUNTS], [Integers { size: 0, bytes: &[] }; ARRAYS]);
    for count in &mut counts {
        *count = u32::from_le_bytes(body.array()?);
    }
    body.reserved((4 * COUNTS).next_multiple_of(16) - 4 * COUNTS)?;
    for array in &mut arrays {
        let (count, size) = (body.count()?, body.count()?);
        let is_sound = count > 0 && (1..=Integers::size_for(most_bits)).contains(&size) && size.is_multiple_of(16);
        require!(is_sound, "the file is malformed: it has {count} integers of {size} bytes");
        body.reserved(8)?;
        *array = Integers { size, bytes: body.take(count.saturating_mul(size))? };
    }
    body.take(checksum.len())?;
    body.finish()?;
    Ok((setup, counts, arrays))
}
