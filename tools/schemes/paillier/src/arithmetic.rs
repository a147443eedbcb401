//! Encrypting arrays and computing on them. What could wrap around N is refused before it runs.

use std::borrow::Cow;

use num_bigint::{BigInt, BigUint};
use num_traits::One;
use rand::rngs::OsRng;
use scotopic_paillier::files::Content;
use scotopic_paillier::routes as paths;

use crate::array::{MAX_EXPONENT, check_exponent, mantissa_bound};
use crate::error::require;
use crate::packing::Packing;
use crate::plain::check_shape;
use crate::random::Random;
use crate::routes::{Operand, Route};
use crate::{Appliance, Array, Error, Number, Plain, PublicKey, host, wire};

/// pheutil's. It is the same for nearly all floats, so it shows nothing of them.
const FLOAT_EXPONENT: i32 = -32;
/// A bound that is not declared is the least power of 2^64 above the values.
const BOUND_STEP: u64 = 64;
/// A slot has less room, so it has half the step, and its floats are rounded to so many bits after the point.
const PACKED_PRECISION: u32 = 64;

/// How numbers become mantissas. Both choices end up public.
#[derive(Clone, Debug, Default)]
pub struct Encoding {
    /// The largest magnitude that a value may have.
    pub bound: Option<Number>,
    /// Round to this many bits after the point, or up to three more. Without it every value is exact.
    pub precision: Option<u32>,
    /// Pack so many values into each ciphertext.
    pub slots: Option<usize>,
}

impl Encoding {
    /// `exact` is the exponent to use if nothing is to be rounded.
    fn exponent(precision: Option<u32>, exact: i32) -> Result<i32, Error> {
        require!(
            precision.is_none_or(|bits| bits <= 4 * MAX_EXPONENT),
            "the precision is at most {}",
            4 * MAX_EXPONENT
        );
        Ok(precision.map_or(exact, |bits| -(bits.div_ceil(4) as i32)))
    }

    /// `encrypt` gives the ciphertext of each plaintext.
    pub fn encrypt(
        &self,
        key: &PublicKey,
        plain: &Plain,
        encrypt: impl FnOnce(&[BigUint]) -> Result<Vec<BigUint>, Error>,
    ) -> Result<Array, Error> {
        let packing = Packing { key, slots: self.slots.unwrap_or(1) }.check()?;
        let (is_packed, has_floats) = (packing.slots > 1, plain.exponent() < 0);
        let precision = self.precision.or((is_packed && has_floats).then_some(PACKED_PRECISION));
        let exponent =
            Encoding::exponent(precision, if has_floats { plain.exponent().min(FLOAT_EXPONENT) } else { 0 })?;
        let mantissas = plain.mantissas(exponent);
        let largest = mantissas.iter().map(BigInt::magnitude).max().cloned().unwrap_or_default();
        fitting(packing, largest.clone())?;
        let bound = match &self.bound {
            Some(bound) => fitting(packing, mantissa_bound(bound, exponent)?)?,
            None => {
                let point = 4 * u64::from(exponent.unsigned_abs());
                let whole =
                    largest.bits().saturating_sub(point).max(1).next_multiple_of(BOUND_STEP >> u8::from(is_packed));
                (BigUint::one() << (whole + point)).min(packing.largest())
            }
        };
        require!(largest <= bound, "a value is above the declared bound");
        scotopic_text::check_names(plain.names())?;
        let ciphertexts = encrypt(&packing.plaintexts(&mantissas))?;
        Ok(Array::packed(key.clone(), (plain.shape().into(), packing.slots), exponent, Some(bound), ciphertexts)?
            .with_names(plain.names()))
    }

    pub fn encrypt_on_host(&self, key: &PublicKey, plain: &Plain, random: &mut impl Random) -> Result<Array, Error> {
        self.encrypt(key, plain, |plaintexts| Ok(key.encrypt(plaintexts, random)))
    }

    /// The appliance sees the values.
    pub fn encrypt_on(&self, appliance: &dyn Appliance, key: &PublicKey, plain: &Plain) -> Result<Array, Error> {
        let route = Route::new(appliance, paths::ENCRYPT, key.n());
        self.encrypt(key, plain, |plaintexts| route.each(&[Operand::Residues(Content::Plaintexts, plaintexts)]))
    }
}

fn fitting(packing: Packing, bound: BigUint) -> Result<BigUint, Error> {
    if bound <= packing.largest() {
        return Ok(bound);
    }
    let (room, more) = if packing.slots > 1 { ("a slot", "pack fewer") } else { ("this key", "use a longer key") };
    Err(Error::Overflow(format!(
        "a value could need {} bits, and {room} holds {}; declare a tighter bound, round to a lower precision, or {more}",
        bound.bits(),
        (packing.largest() + 1u8).bits() - 1
    )))
}

/// A bound that shows only the length of the longest.
fn coarse_bound(mantissas: &[BigInt]) -> BigUint {
    (BigUint::one() << wire::bits(mantissas)) - 1u8
}

/// The shape of a result that is taken value by value.
pub fn common_shape(a: &[usize], b: &[usize]) -> Result<Vec<usize>, Error> {
    let rank = |shape: &&[usize]| (shape.iter().product::<usize>(), shape.len());
    require!(a == b || rank(&a).0.min(rank(&b).0) == 1, "the shapes {a:?} and {b:?} differ, and neither is one value");
    Ok(std::cmp::max_by_key(a, b, rank).into())
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Randomness {
    /// A result looks like any other encryption of its value.
    Fresh,
    /// Faster, but whoever has the inputs can test a guess of the plain operand.
    Inherited,
}

/// Arithmetic on ciphertexts. An operand of one value stands for that value everywhere. Columns that have names
/// on both sides are matched by them.
#[derive(Clone, Copy)]
pub struct Calculator<'a> {
    /// Without one, it computes on this host.
    pub appliance: Option<&'a dyn Appliance>,
    pub randomness: Randomness,
    /// For plain operands, as in [`Encoding`].
    pub precision: Option<u32>,
}

impl Calculator<'_> {
    /// Checks the exponent and the bound of a result that is packed like `first`, and only then has it computed.
    fn result(
        self,
        first: &Array,
        (shape, exponent, bound): (Vec<usize>, i32, BigUint),
        compute: impl FnOnce() -> Result<Vec<BigUint>, Error>,
    ) -> Result<Array, Error> {
        let (key, bound) = (first.key(), fitting(first.packing(), bound)?);
        check_exponent(exponent)?;
        check_shape(&shape, shape.iter().product())?;
        let ciphertexts = match (self.appliance, self.randomness) {
            (None, Randomness::Fresh) => key.rerandomise(&compute()?, &mut OsRng),
            _ => compute()?,
        };
        Array::packed(key.clone(), (shape, first.slots()), exponent, Some(bound), ciphertexts)
    }

    fn route<'a>(&'a self, path: &'static str, key: &'a PublicKey) -> Option<Route<'a>> {
        Some(Route { rerandomise: self.randomness == Randomness::Fresh, ..Route::new(self.appliance?, path, key.n()) })
    }

    fn sums(self, key: &PublicKey, a: &[BigUint], content: Content, b: &[BigUint]) -> Result<Vec<BigUint>, Error> {
        match self.route(paths::ADD, key) {
            Some(route) => route.each(&[Operand::Residues(Content::Ciphertexts, a), Operand::Residues(content, b)]),
            None => Ok(host::add(key, a, content, b)),
        }
    }

    fn multiples(self, a: &Array, factors: &[BigInt]) -> Result<Vec<BigUint>, Error> {
        let count = a.ciphertexts().len().max(factors.len());
        match self.route(paths::MULTIPLY, a.key()) {
            Some(route) => route.each(&[a.operand(), Operand::Scalars(factors)]),
            None => host::combine(a.key(), (a.ciphertexts(), factors), [count, 1], |index, _| [index; 2]),
        }
    }

    /// The same values at an exponent that is no higher.
    fn lowered<'a>(self, array: &'a Array, exponent: i32) -> Result<Cow<'a, [BigUint]>, Error> {
        if exponent == array.exponent() {
            return Ok(array.ciphertexts().into());
        }
        let factor = [BigInt::one() << (4 * (array.exponent() - exponent))];
        Calculator { randomness: Randomness::Inherited, ..self }.multiples(array, &factor).map(Cow::Owned)
    }

    pub fn add(self, a: &Array, b: &Array) -> Result<Array, Error> {
        a.check_key(b.key())?;
        let are_alike = a.slots() == b.slots() && (a.slots() == 1 || a.shape() == b.shape());
        require!(are_alike, "a packed array adds only to one of the same shape and packing");
        let b = &*b.arranged_as(a.names())?;
        let exponent = a.exponent().min(b.exponent());
        let bound = bound_at(a, exponent) + bound_at(b, exponent);
        self.result(a, (common_shape(a.shape(), b.shape())?, exponent, bound), || {
            self.sums(a.key(), &self.lowered(a, exponent)?, Content::Ciphertexts, &self.lowered(b, exponent)?)
        })
        .map(|sum| sum.named_as(if a.names().is_empty() { b } else { a }))
    }

    pub fn add_plain(self, a: &Array, b: &Plain) -> Result<Array, Error> {
        let b = &*b.arranged_as(a.names())?;
        let exponent = self.exponent(b)?.min(a.exponent());
        let mut terms = b.mantissas(exponent);
        let bound = bound_at(a, exponent) + coarse_bound(&terms);
        if terms.len() > a.count() {
            a.check_unpacked("be spread over more values")?;
        } else if a.slots() > 1 {
            terms = terms.into_iter().cycle().take(a.count()).collect();
        }
        self.result(a, (common_shape(a.shape(), b.shape())?, exponent, bound), || {
            self.sums(a.key(), &self.lowered(a, exponent)?, Content::Plaintexts, &a.packing().plaintexts(&terms))
        })
        .map(|sum| sum.named_as(a))
    }

    pub fn multiply(self, a: &Array, b: &Plain) -> Result<Array, Error> {
        let (factors, exponent, bound) = self.products(a, b)?;
        if factors.len() > 1 {
            a.check_unpacked("take a factor for each value")?;
        }
        self.result(a, (common_shape(a.shape(), b.shape())?, exponent, bound), || self.multiples(a, &factors))
            .map(|product| product.named_as(a))
    }

    /// Sums over the last axis of both. `weights` is a vector, or a matrix with a row for each result.
    pub fn dot(self, a: &Array, weights: &Plain) -> Result<Array, Error> {
        a.check_unpacked("be summed along an axis")?;
        let (&terms, rows) = a.shape().split_last().unwrap_or((&1, &[]));
        let (&columns, results) = weights.shape().split_last().unwrap_or((&1, &[]));
        require!(results.len() <= 1, "the weights must be a vector or a matrix");
        require!(terms == columns, "a row of the array has {terms} values, and a row of the weights {columns}");
        let (factors, exponent, bound) = self.products(a, weights)?;
        self.result(a, ([rows, results].concat(), exponent, bound * terms), || {
            let Some(route) = self.route(paths::DOT, a.key()) else {
                let each = factors.len() / terms;
                let places = |sum: usize, term: usize| [sum / each * terms + term, sum % each * terms + term];
                return host::combine(a.key(), (a.ciphertexts(), &factors), [a.count() / terms * each, terms], places);
            };
            let sums = a.ciphertexts().chunks(terms).map(|row| route.dot(row, &factors));
            Ok(sums.collect::<Result<Vec<_>, _>>()?.concat())
        })
    }

    /// Over the last axis.
    pub fn sum(self, a: &Array) -> Result<Array, Error> {
        let terms = a.shape().last().copied().unwrap_or(1);
        self.dot(a, &Plain::new(vec![terms], vec![1.into(); terms])?)
    }

    pub fn rerandomise(self, a: &Array) -> Result<Array, Error> {
        a.with_ciphertexts(match self.appliance {
            Some(appliance) => Route::new(appliance, paths::RERANDOMISE, a.key().n()).each(&[a.operand()])?,
            None => a.key().rerandomise(a.ciphertexts(), &mut OsRng),
        })
    }

    /// Integers have nothing to round.
    fn exponent(self, plain: &Plain) -> Result<i32, Error> {
        Encoding::exponent(self.precision.filter(|_| plain.exponent() < 0), plain.exponent())
    }

    /// The mantissas of `b`, and the exponent and the bound of a product.
    fn products(self, a: &Array, b: &Plain) -> Result<(Vec<BigInt>, i32, BigUint), Error> {
        let b = &*b.arranged_as(a.names())?;
        let exponent = self.exponent(b)?;
        let factors = b.mantissas(exponent);
        let bound = a.working_bound() * coarse_bound(&factors);
        Ok((factors, a.exponent() + exponent, bound))
    }
}

fn bound_at(array: &Array, exponent: i32) -> BigUint {
    array.working_bound() << (4 * (array.exponent() - exponent))
}
