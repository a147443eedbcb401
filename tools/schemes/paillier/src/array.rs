//! Encrypted arrays, whose magnitudes are tracked in the clear.

use std::borrow::Cow;
use std::collections::HashSet;

use num_bigint::{BigInt, BigUint};
use num_traits::{One, Zero};
use scotopic_paillier::files::Content;
use scotopic_paillier::limits::MAX_N_BITS;
use scotopic_paillier::routes as paths;
use scotopic_protocol::file::is_binary;
use scotopic_protocol::remote::Key;
use scotopic_protocol::{SetupId, named};

use crate::error::{invalid, require};
use crate::names::{read_names, write_names};
use crate::packing::Packing;
use crate::plain::{MAX_DIMENSIONS, arrangement, check_shape};
use crate::routes::{Operand, Route};
use crate::wire::{self, Packed};
use crate::{Appliance, Error, Number, Plain, PrivateKey, PublicKey, host_file, number, pheutil};

pub(crate) const MAX_EXPONENT: u32 = 4096;
const COUNTS: usize = 3 + MAX_DIMENSIONS;
/// The version of a packed array. It always has a list of names.
const PACKED: u16 = 3;
/// A value without a bound must be this much shorter than N. Under a wrong key it is a random residue.
const CHECK_BITS: u64 = 64;

/// Each value is an encrypted integer, its mantissa, times 16 to the array's exponent.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Array {
    key: PublicKey,
    shape: Vec<usize>,
    exponent: i32,
    bound: Option<BigUint>,
    /// The values in each ciphertext.
    slots: usize,
    ciphertexts: Vec<BigUint>,
    /// Along the last axis, if it has any.
    names: Vec<String>,
    /// Whether its file holds them, in the clear.
    shows_names: bool,
}

impl Array {
    pub const NAME: &'static str = "paillier-array";

    /// No mantissa may have a magnitude above `bound`.
    pub fn new(
        key: PublicKey,
        shape: Vec<usize>,
        exponent: i32,
        bound: Option<BigUint>,
        ciphertexts: Vec<BigUint>,
    ) -> Result<Array, Error> {
        Array::packed(key, (shape, 1), exponent, bound, ciphertexts)
    }

    /// With so many values in each ciphertext.
    pub(crate) fn packed(
        key: PublicKey,
        (shape, slots): (Vec<usize>, usize),
        exponent: i32,
        bound: Option<BigUint>,
        ciphertexts: Vec<BigUint>,
    ) -> Result<Array, Error> {
        let largest = Packing { key: &key, slots }.check()?.largest();
        let count = shape.iter().fold(1, |count: usize, &size| count.saturating_mul(size));
        check_shape(
            &shape,
            if count.div_ceil(slots) == ciphertexts.len() { count } else { ciphertexts.len() * slots },
        )?;
        check_exponent(exponent)?;
        let is_sound = bound.as_ref().map_or(slots == 1, |bound| !bound.is_zero() && *bound <= largest);
        require!(is_sound, "the bound must be above zero, and within what the key can hold");
        key.check(&ciphertexts)?;
        Ok(Array { key, shape, exponent, bound, slots, ciphertexts, names: Vec::new(), shows_names: true })
    }

    /// With other ciphertexts of the same values.
    pub fn with_ciphertexts(&self, ciphertexts: Vec<BigUint>) -> Result<Array, Error> {
        Array::packed(
            self.key.clone(),
            (self.shape.clone(), self.slots),
            self.exponent,
            self.bound.clone(),
            ciphertexts,
        )
        .map(|array| array.named_as(self))
    }

    pub(crate) fn packing(&self) -> Packing<'_> {
        Packing { key: &self.key, slots: self.slots }
    }

    /// The values in each ciphertext.
    pub fn slots(&self) -> usize {
        self.slots
    }

    pub(crate) fn count(&self) -> usize {
        self.shape.iter().product()
    }

    pub(crate) fn check_unpacked(&self, act: &str) -> Result<(), Error> {
        require!(self.slots == 1, "a packed array cannot {act}; it only adds, and takes single factors");
        Ok(())
    }

    /// Names the places along the last axis. Names that do not fit it are left out.
    pub fn with_names(self, names: &[String]) -> Array {
        let fit = names.len() > 1 && self.shape.last() == Some(&names.len());
        Array { names: if fit { names.into() } else { Vec::new() }, ..self }
    }

    /// With the names of another array, if they fit.
    pub fn named_as(self, other: &Array) -> Array {
        Array { shows_names: other.shows_names, ..self.with_names(&other.names) }
    }

    /// Keeps its names out of its file and those of its results, for names that may be people's and not columns'.
    pub fn hiding_names(self) -> Array {
        Array { shows_names: false, ..self }
    }

    /// With its columns in the order of these names.
    pub(crate) fn arranged_as(&self, names: &[String]) -> Result<Cow<'_, Array>, Error> {
        let places = arrangement(names, &self.names, self.count())?.filter(|places| !places.is_sorted());
        places.map_or(Ok(Cow::Borrowed(self)), |places| self.take(&places, self.shape.clone()).map(Cow::Owned))
    }

    /// Whether `bytes` is meant as an array or as pheutil's ciphertext, not as CSV.
    pub fn is_encrypted(bytes: &[u8]) -> bool {
        is_binary(bytes) || scotopic_text::decode(bytes).is_ok_and(|text| text.trim_start().starts_with('{'))
    }

    /// The key that a file names. pheutil's own name none.
    pub fn key_of(bytes: &[u8]) -> Result<Option<PublicKey>, Error> {
        match is_binary(bytes) {
            true => Array::from_bytes(bytes, None).map(|array| Some(array.key)),
            false => pheutil::read_ciphertext(bytes).map(|ciphertext| ciphertext.key),
        }
    }

    /// Reads an array, or pheutil's ciphertext. A file that names its key must name `key`, if that is given.
    pub fn from_bytes(bytes: &[u8], key: Option<&PublicKey>) -> Result<Array, Error> {
        let array = if is_binary(bytes) {
            let (version, _, body) = named::open_up_to(bytes, Array::NAME, PACKED)?;
            let ([exponent, rank, sizes @ .., slots], [n, bound, ciphertexts], names) = match version {
                1 => {
                    let (counts, lists) = host_file::read_body::<COUNTS, 3>(bytes, body, 2 * MAX_N_BITS)?;
                    (counts, lists, Vec::new())
                }
                _ => {
                    let (counts, [lists @ .., names]) = host_file::read_body::<COUNTS, 4>(bytes, body, 2 * MAX_N_BITS)?;
                    (counts, lists, read_names(names.bytes)?)
                }
            };
            require!((slots > 1) == (version == PACKED) && slots != 1, "the file is malformed: its packing is unsound");
            let shape = sizes.get(..rank as usize).ok_or_else(|| invalid("the array has too many dimensions"))?;
            let shape: Vec<_> = shape.iter().map(|&size| size as usize).collect();
            let bound = Some(wire::integer(bound.get(0))).filter(|bound| !bound.is_zero());
            Array::packed(
                PublicKey::new(wire::integer(n.get(0)))?,
                (shape, slots.max(1) as usize),
                exponent as i32,
                bound,
                wire::integers(ciphertexts),
            )?
            .with_names(&names)
        } else {
            let file = pheutil::read_ciphertext(bytes)?;
            let missing = || invalid("pheutil's ciphertext does not name its public key, so that must be given");
            let key = file.key.or_else(|| key.cloned()).ok_or_else(missing)?;
            Array::new(key, Vec::new(), file.exponent, file.bound, vec![file.value])?
        };
        key.map_or(Ok(()), |key| array.check_key(key)).map(|()| array)
    }

    /// pheutil's file for a single number, and otherwise the binary one.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        if self.shape.is_empty() && self.slots == 1 {
            return Ok(pheutil::write_ciphertext(&self.key, &self.ciphertexts()[0], self.exponent, self.bound()).into());
        }
        let mut counts = vec![self.exponent as u32, self.shape.len() as u32];
        counts.extend((0..MAX_DIMENSIONS).map(|axis| self.shape.get(axis).map_or(0, |&size| size as u32)));
        counts.extend((self.slots > 1).then_some(self.slots as u32));
        let ciphertexts = Packed::new(&self.ciphertexts, self.key.square().bits());
        let mut lists =
            vec![Packed::one(self.key.n()), Packed::one(&self.bound.clone().unwrap_or_default()), ciphertexts];
        let names = if self.shows_names { &self.names[..] } else { &[] };
        let version = if self.slots > 1 { PACKED } else { 1 + u16::from(!names.is_empty()) };
        if version > 1 {
            lists.push(Packed::bytes(if names.is_empty() { "[]".into() } else { write_names(names)? }.as_bytes()));
        }
        Ok(host_file::write(Array::NAME, version, SetupId::UNKNOWN, &counts, &lists)?.to_vec())
    }

    pub fn names(&self) -> &[String] {
        &self.names
    }

    pub fn key(&self) -> &PublicKey {
        &self.key
    }

    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    pub fn exponent(&self) -> i32 {
        self.exponent
    }

    /// On the mantissas. A ciphertext from pheutil has none.
    pub fn bound(&self) -> Option<&BigUint> {
        self.bound.as_ref()
    }

    /// How many times the values could double before an operation is refused.
    pub fn spare_bits(&self) -> Option<u64> {
        self.bound().map(|bound| (self.packing().largest() / bound).bits() - 1)
    }

    /// The bound, or else the assumption that half of N's bits are in use. Decrypting a result checks that.
    pub(crate) fn working_bound(&self) -> BigUint {
        self.bound.clone().unwrap_or_else(|| BigUint::one() << (self.key.n().bits() / 2))
    }

    pub fn ciphertexts(&self) -> &[BigUint] {
        &self.ciphertexts
    }

    /// With the caller's word that no value's magnitude is above this.
    pub fn with_bound(self, bound: &Number) -> Result<Array, Error> {
        let bound = Some(mantissa_bound(bound, self.exponent)?.min(self.packing().largest()));
        Ok(Array { bound, ..self })
    }

    /// As [`Array::with_bound`], if there is a bound to give and the array has none.
    pub fn or_with_bound(self, bound: Option<&Number>) -> Result<Array, Error> {
        match bound.filter(|_| self.bound.is_none()) {
            Some(bound) => self.with_bound(bound),
            None => Ok(self),
        }
    }

    /// The values at these positions of the flattened array. Columns that stay whole keep their names.
    pub fn take(&self, positions: &[usize], shape: Vec<usize>) -> Result<Array, Error> {
        self.check_unpacked("be indexed, rearranged or summed along an axis")?;
        let taken = positions.iter().map(|&position| self.ciphertexts.get(position).cloned()).collect::<Option<_>>();
        let taken = taken.ok_or_else(|| invalid("a position is beyond the array"))?;
        let array = Array::new(self.key.clone(), shape, self.exponent, self.bound.clone(), taken)?;
        let column = |position: &usize| position.checked_rem(self.names.len());
        let first = Vec::from_iter(positions[..array.shape.last().copied().unwrap_or(1)].iter().map(column));
        let are_whole = positions.iter().map(column).eq(first.iter().copied().cycle().take(positions.len()))
            && HashSet::<_>::from_iter(&first).len() == first.len();
        let names = Vec::from_iter(first.iter().flatten().filter(|_| are_whole).map(|&old| self.names[old].clone()));
        Ok(Array { shows_names: self.shows_names, ..array.with_names(&names) })
    }

    pub fn check_key(&self, key: &PublicKey) -> Result<(), Error> {
        require!(self.key == *key, "the ciphertext is for another key");
        Ok(())
    }

    pub(crate) fn operand(&self) -> Operand<'_> {
        Operand::Residues(Content::Ciphertexts, &self.ciphertexts)
    }

    pub fn decrypt(&self, appliance: &dyn Appliance, key: Key) -> Result<Decrypted, Error> {
        let route = Route::new(appliance, paths::DECRYPT, self.key.n());
        self.decode(Route { key: Some(key), gives: Content::Plaintexts, ..route }.each(&[self.operand()])?)
    }

    pub fn decrypt_on_host(&self, key: &PrivateKey) -> Result<Decrypted, Error> {
        self.check_key(key.public())?;
        self.decode(key.decrypt(&self.ciphertexts)?)
    }

    /// From the plaintexts of its ciphertexts.
    pub fn decode(&self, plaintexts: Vec<BigUint>) -> Result<Decrypted, Error> {
        let cause =
            "a value is as large as a random one, so the key is probably wrong; if it is meant, declare a bound";
        let signed = |plaintext| match (self.key.signed(plaintext), &self.bound) {
            (Ok(mantissa), None) if mantissa.bits() + CHECK_BITS > self.key.n().bits() => {
                Err(Error::Overflow(cause.into()))
            }
            (outcome, _) => outcome,
        };
        let mantissas = plaintexts.into_iter().map(signed).collect::<Result<Vec<_>, _>>()?;
        let unpack = |(packed, first): (_, usize)| self.packing().unpack(packed, self.slots.min(self.count() - first));
        let mantissas =
            Vec::from_iter(mantissas.into_iter().zip((0..self.count()).step_by(self.slots)).flat_map(unpack));
        if self.bound.as_ref().is_some_and(|bound| mantissas.iter().any(|mantissa| mantissa.magnitude() > bound)) {
            let cause = "an input was above the bound that was declared or assumed for it, or is damaged";
            return Err(Error::Overflow(format!("a value is above its tracked bound: {cause}")));
        }
        Ok(Decrypted { shape: self.shape.clone(), exponent: self.exponent, mantissas })
    }
}

pub(crate) fn check_exponent(exponent: i32) -> Result<(), Error> {
    require!(exponent.unsigned_abs() <= MAX_EXPONENT, "the exponent {exponent} is beyond the limit of {MAX_EXPONENT}");
    Ok(())
}

/// What the mantissas keep to, if the values keep to `bound`.
pub(crate) fn mantissa_bound(bound: &Number, exponent: i32) -> Result<BigUint, Error> {
    let is_positive = match bound {
        Number::Integer(integer) => *integer > BigInt::zero(),
        Number::Float(float) => float.is_finite() && *float > 0.0,
    };
    require!(is_positive, "a bound must be a positive number");
    Ok(bound.mantissa(exponent).into_parts().1.max(BigUint::one()))
}

/// An array's exact values.
pub struct Decrypted {
    pub shape: Vec<usize>,
    exponent: i32,
    mantissas: Vec<BigInt>,
}

impl Decrypted {
    /// Integers, or the nearest doubles if the exponent is negative.
    pub fn to_plain(&self) -> Result<Plain, Error> {
        let values = self.mantissas.iter().map(|mantissa| Number::decode(mantissa, self.exponent));
        Plain::new(self.shape.clone(), values.collect::<Result<_, _>>()?)
    }

    /// Every decimal digit of each.
    pub fn to_exact(&self) -> Vec<String> {
        self.mantissas.iter().map(|mantissa| number::exact(mantissa, self.exponent)).collect()
    }
}
