//! Checked views of the files. `docs/formats.md` gives their layouts. Integers are little-endian.

use alloc::vec::Vec;

use scotopic_protocol::file::{HEADER_BYTES, Reader, count_block};
use scotopic_protocol::{Error, SetupId, named, within};

use crate::{Group, Variant};

/// Of each integer that is multiplied or divided.
pub const MAX_OPERAND_BITS: usize = 1 << 25;
/// Bits that one request encrypts.
pub const MAX_PLAINTEXT_BITS: usize = 256;
/// The ciphertexts of one request.
pub const MAX_CIPHERTEXT_BYTES: usize = 32 << 20;
pub const SEED_BYTES: usize = 32;

/// The bytes that an integer of this many bits takes in a key or a ciphertext.
pub const fn size_for(bits: usize) -> usize {
    bits.div_ceil(128) * 16
}

/// The length of a file with this many 16-byte counts, and then this many bytes.
pub(crate) const fn file_bytes(counts: usize, bytes: usize) -> usize {
    HEADER_BYTES + 16 * counts + bytes.next_multiple_of(16)
}

/// Any integer that is not negative. It may have zeros at its top.
pub struct Integer<'a>(pub &'a [u8]);

impl<'a> Integer<'a> {
    pub const NAME: &'static str = "long-integer";

    pub fn parse(bytes: &'a [u8]) -> Result<Self, Error> {
        counted(bytes, Self::NAME, "the integer's length in bytes", 2 * MAX_OPERAND_BITS / 8).map(Integer)
    }

    /// As [`Self::parse`], for one that is not a product.
    pub fn parse_operand(bytes: &'a [u8]) -> Result<Self, Error> {
        counted(bytes, Self::NAME, "an operand's length in bytes", MAX_OPERAND_BITS / 8).map(Integer)
    }

    pub fn write(&self) -> Result<Vec<u8>, Error> {
        let file = named::write(Self::NAME, SetupId::UNKNOWN, &[&count_block(self.0.len()), self.0])?;
        Integer::parse(&file)?;
        Ok(file)
    }
}

/// A byte for each bit.
pub struct Plaintext<'a>(pub &'a [u8]);

impl<'a> Plaintext<'a> {
    pub const NAME: &'static str = "plain-bits";

    pub fn parse(bytes: &'a [u8]) -> Result<Self, Error> {
        let bits = counted(bytes, Self::NAME, "the number of bits", MAX_PLAINTEXT_BITS)?;
        let valid = bits.iter().fold(0, |all, bit| all | bit) <= 1;
        valid.then_some(Plaintext(bits)).ok_or(Error::Malformed("a bit is neither 0 nor 1"))
    }

    pub fn write(&self) -> Result<Vec<u8>, Error> {
        let file = named::write(Self::NAME, SetupId::UNKNOWN, &[&count_block(self.0.len()), self.0])?;
        Plaintext::parse(&file)?;
        Ok(file)
    }
}

/// What a key and its ciphertexts have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Origin {
    pub group: &'static Group,
    pub setup: SetupId,
}

impl Origin {
    fn open<'a>(bytes: &'a [u8], variant: Variant, name: &'static str) -> Result<(Origin, Reader<'a>), Error> {
        let (setup, mut body) = named::open(bytes, name)?;
        let level = body.count_block("the group's level", u32::MAX as usize)?;
        let group = variant.groups().find(|group| group.level == level);
        Ok((Origin { group: group.ok_or(Error::Malformed("it is of no group that this release has"))?, setup }, body))
    }

    fn write(self, name: fn(Variant) -> &'static str, parts: &[&[u8]]) -> Result<Vec<u8>, Error> {
        let level = count_block(self.group.level);
        named::write(name(self.group.variant), self.setup, &[&[&level[..]], parts].concat())
    }
}

pub struct PublicKey<'a> {
    pub origin: Origin,
    pub modulus: &'a [u8],
    /// CNT's; CMNT has none.
    pub seed: &'a [u8],
    /// As [`Group::listed`] says: CMNT's two lists of elements, or CNT's corrections.
    pub listed: &'a [u8],
}

impl<'a> PublicKey<'a> {
    pub const fn name(variant: Variant) -> &'static str {
        ["cmnt-public-key", "cnt-public-key"][variant as usize]
    }

    pub fn parse(variant: Variant, bytes: &'a [u8]) -> Result<Self, Error> {
        let (origin, mut body) = Origin::open(bytes, variant, Self::name(variant))?;
        let (count, bits) = origin.group.listed();
        let modulus = odd(&mut body, origin.group.modulus_bits, "the modulus must be odd, and of its group's length")?;
        let seed = body.take(if variant == Variant::Cnt { SEED_BYTES } else { 0 })?;
        let listed = integers(&mut body, count, bits, "an element is longer than its group allows")?;
        body.finish().map(|()| PublicKey { origin, modulus, seed, listed })
    }

    pub fn write(&self) -> Result<Vec<u8>, Error> {
        let file = self.origin.write(Self::name, &[self.modulus, self.seed, self.listed])?;
        PublicKey::parse(self.origin.group.variant, &file)?;
        Ok(file)
    }

    pub fn each_listed(&self) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        self.listed.chunks(size_for(self.origin.group.listed().1))
    }
}

/// It stays on the host.
pub struct SecretKey<'a> {
    pub origin: Origin,
    pub prime: &'a [u8],
}

impl<'a> SecretKey<'a> {
    pub const fn name(variant: Variant) -> &'static str {
        ["cmnt-secret-key", "cnt-secret-key"][variant as usize]
    }

    pub fn parse(variant: Variant, bytes: &'a [u8]) -> Result<Self, Error> {
        let (origin, mut body) = Origin::open(bytes, variant, Self::name(variant))?;
        let prime = odd(&mut body, origin.group.secret_bits, "the secret must be odd, and of its group's length")?;
        body.finish().map(|()| SecretKey { origin, prime })
    }

    pub fn write(&self) -> Result<Vec<u8>, Error> {
        self.origin.write(Self::name, &[self.prime])
    }
}

/// An integer for each bit.
pub struct Ciphertext<'a> {
    pub origin: Origin,
    pub integers: &'a [u8],
}

impl<'a> Ciphertext<'a> {
    pub const fn name(variant: Variant) -> &'static str {
        ["cmnt-ciphertext", "cnt-ciphertext"][variant as usize]
    }

    /// Refuses more bits than a file of this group holds.
    pub fn check_count(group: &Group, count: usize) -> Result<usize, Error> {
        let most = MAX_PLAINTEXT_BITS.min(MAX_CIPHERTEXT_BYTES / size_for(group.modulus_bits));
        within("the number of bits", count, 1, most)
    }

    pub fn parse(variant: Variant, bytes: &'a [u8]) -> Result<Self, Error> {
        let (origin, mut body) = Origin::open(bytes, variant, Self::name(variant))?;
        let count = Self::check_count(origin.group, body.count()?)?;
        body.reserved(12)?;
        let integers = integers(&mut body, count, origin.group.modulus_bits, "an integer is longer than the modulus")?;
        body.finish().map(|()| Ciphertext { origin, integers })
    }

    pub fn write(&self) -> Result<Vec<u8>, Error> {
        self.origin.write(Self::name, &[&count_block(self.each().len()), self.integers])
    }

    pub fn each(&self) -> impl ExactSizeIterator<Item = &'a [u8]> + use<'a> {
        self.integers.chunks(size_for(self.origin.group.modulus_bits))
    }
}

/// The body of a file that is a count and as many bytes.
fn counted<'a>(bytes: &'a [u8], name: &'static str, what: &'static str, most: usize) -> Result<&'a [u8], Error> {
    let (_, mut body) = named::open(bytes, name)?;
    let count = body.count_block(what, most)?;
    let bytes = body.take(count)?;
    body.finish().map(|()| bytes)
}

/// The bits of an integer from this one up, which must be in its last 16 bytes.
fn top(integer: &[u8], from: usize) -> u128 {
    let last = integer.last_chunk().map_or(0, |&last| u128::from_le_bytes(last));
    last.unbounded_shr((from + 128 - 8 * integer.len()) as u32)
}

fn integers<'a>(body: &mut Reader<'a>, count: usize, bits: usize, fault: &'static str) -> Result<&'a [u8], Error> {
    let bytes = body.take(count * size_for(bits))?;
    bytes.chunks(size_for(bits)).all(|integer| top(integer, bits) == 0).then_some(bytes).ok_or(Error::Malformed(fault))
}

fn odd<'a>(body: &mut Reader<'a>, bits: usize, fault: &'static str) -> Result<&'a [u8], Error> {
    let bytes = body.take(size_for(bits))?;
    (top(bytes, bits - 1) == 1 && bytes[0] & 1 == 1).then_some(bytes).ok_or(Error::Malformed(fault))
}
