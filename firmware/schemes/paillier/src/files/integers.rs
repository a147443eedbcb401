//! The integers that every file is made of.

use alloc::vec::Vec;

use scotopic_protocol::file::Reader;
use scotopic_protocol::{Error, SetupId, named, within};
use scotopic_secret::reveal;

use crate::limits::{MAX_BITS, MAX_KEY_EXPONENT_BITS, MAX_N_BITS, MAX_SCALARS, MIN_N_BITS};

/// Every integer's size is a multiple of this many bytes.
const UNIT: usize = 16;
const MAX_SIZE: usize = MAX_KEY_EXPONENT_BITS.div_ceil(8 * UNIT) * UNIT;

/// Four little-endian 32-bit counts. One that is too large for that becomes one that no limit allows.
pub(super) fn counts(counts: [usize; 4]) -> [u8; 16] {
    let bytes = counts.map(|count| u32::try_from(count).unwrap_or(u32::MAX).to_le_bytes());
    core::array::from_fn(|i| bytes[i / 4][i % 4])
}

pub(super) fn flag(count: usize) -> Result<bool, Error> {
    if count <= 1 { Ok(count == 1) } else { Err(Error::Flags(count as u32 & !1)) }
}

/// Little-endian, in a whole number of 16-byte units.
#[derive(Clone, Copy)]
pub struct Integer<'a>(pub &'a [u8]);

impl<'a> Integer<'a> {
    /// Its time shows only the answer.
    pub fn bits(self) -> usize {
        let limbs = self.0.as_chunks().0.iter().map(|&limb| u64::from_le_bytes(limb));
        let top = limbs.enumerate().rev().find(|&(_, limb)| limb != 0);
        top.map_or(0, |(index, limb)| 64 * (index + 1) - limb.leading_zeros() as usize)
    }

    /// Without the zeros at its top.
    pub fn trimmed(self) -> &'a [u8] {
        &self.0[..self.bits().div_ceil(8)]
    }

    /// For public values, whose sizes may differ.
    pub fn equals(self, other: Integer) -> bool {
        self.trimmed() == other.trimmed()
    }

    pub(super) fn read(body: &mut Reader<'a>) -> Result<Self, Error> {
        Ok(Integer(Integers::read(body, "the number of integers in a field", 1)?.bytes))
    }

    /// An odd integer above one, of this many bits.
    pub(super) fn read_modulus(body: &mut Reader<'a>, least: usize, most: usize) -> Result<Self, Error> {
        let modulus = Integer::read(body)?;
        within("the modulus's length in bits", modulus.bits(), least.max(2), most)?;
        if modulus.0[0] & 1 == 0 { Err(Error::Malformed("the modulus is even, and must be odd")) } else { Ok(modulus) }
    }

    pub(super) fn read_n(body: &mut Reader<'a>) -> Result<Self, Error> {
        Integer::read_modulus(body, MIN_N_BITS, MAX_N_BITS)
    }

    pub(super) fn head(self) -> [u8; 16] {
        counts([1, self.0.len(), 0, 0])
    }
}

/// Integers of one size, one after another.
#[derive(Clone, Copy)]
pub struct Integers<'a> {
    /// Bytes in each. It is what [`Integers::size_for`] gives, or a larger multiple of 16.
    pub size: usize,
    pub bytes: &'a [u8],
}

impl<'a> Integers<'a> {
    /// The least size that holds this many bits.
    pub const fn size_for(bits: usize) -> usize {
        bits.div_ceil(8 * UNIT) * UNIT
    }

    pub fn count(&self) -> usize {
        self.bytes.len().checked_div(self.size).unwrap_or(0)
    }

    #[inline]
    pub fn get(&self, index: usize) -> Integer<'a> {
        Integer(&self.bytes[index * self.size..][..self.size])
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = Integer<'a>> + Clone + use<'a> {
        self.bytes.chunks_exact(self.size.max(1)).map(Integer)
    }

    pub(super) fn read(body: &mut Reader<'a>, what: &'static str, most: usize) -> Result<Self, Error> {
        let count = within(what, body.count()?, 1, most)?;
        let size = within("an integer's length in bytes", body.count()?, UNIT, MAX_SIZE)?;
        if !size.is_multiple_of(UNIT) {
            return Err(Error::Malformed("an integer's length must be a multiple of 16 bytes"));
        }
        body.reserved(8)?;
        Ok(Integers { size, bytes: body.take(count * size)? })
    }

    pub(super) fn head(&self) -> [u8; 16] {
        counts([self.count(), self.size, 0, 0])
    }
}

/// Exponents, or what ciphertexts are multiplied by. They are secret, and the time depends on `bits` and `signed`.
#[derive(Clone, Copy)]
pub struct Scalars<'a> {
    /// Each is below 2^`bits`, and at least zero or -2^`bits`.
    pub bits: usize,
    /// Whether they are in two's complement, for which their size must hold one bit more.
    pub signed: bool,
    pub values: Integers<'a>,
}

impl<'a> Scalars<'a> {
    pub const NAME: &'static str = "scalars";

    pub fn parse(bytes: &'a [u8]) -> Result<Self, Error> {
        let (_, mut body) = named::open(bytes, Self::NAME)?;
        let scalars = Scalars::read(&mut body, MAX_BITS)?;
        body.finish().map(|()| scalars)
    }

    pub fn write(&self) -> Result<Vec<u8>, Error> {
        let bytes =
            named::write(Self::NAME, SetupId::UNKNOWN, &[&self.head(), &self.values.head(), self.values.bytes])?;
        Scalars::parse(&bytes)?;
        Ok(bytes)
    }

    /// All ones if this one is negative, and otherwise zero.
    #[inline]
    pub fn sign(&self, index: usize) -> u8 {
        (self.values.get(index).0[self.values.size - 1] as i8 >> 7) as u8 & u8::from(self.signed).wrapping_neg()
    }

    /// No value steers a branch.
    pub(super) fn read(body: &mut Reader<'a>, most_bits: usize) -> Result<Self, Error> {
        let bits = within("the scalars' length in bits", body.count()?, 1, most_bits)?;
        let signed = flag(body.count()?)?;
        body.reserved(8)?;
        let scalars = Scalars { bits, signed, values: Integers::read(body, "the number of scalars", MAX_SCALARS)? };
        if bits + usize::from(signed) > 8 * scalars.values.size {
            return Err(Error::Malformed("the scalars' size does not hold their bits"));
        }
        let excess = scalars.values.iter().enumerate().fold(0, |excess, (index, value)| {
            let (sign, mut above) = (scalars.sign(index), value.0[bits / 8..].iter());
            let first = above.next().map_or(0, |byte| (byte ^ sign) >> (bits % 8));
            above.fold(excess | first, |excess, byte| excess | (byte ^ sign))
        });
        if reveal(excess == 0) {
            Ok(scalars)
        } else {
            Err(Error::Malformed("a scalar has more bits than the file declares"))
        }
    }

    pub(super) fn head(&self) -> [u8; 16] {
        counts([self.bits, self.signed.into(), 0, 0])
    }
}
