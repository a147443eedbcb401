//! Encrypting arrays and computing on them. What could wrap around N is refused before it runs.

use std::borrow::Cow;

use num_bigint::{BigInt, BigUint};
use num_traits::One;
use scotopic_paillier::files::Content;
use scotopic_paillier::routes as paths;

use crate::array::{MAX_EXPONENT, check_exponent, mantissa_bound};
use crate::error::require;
use crate::plain::check_shape;
use crate::random::Random;
use crate::routes::{Operand, Route};
use crate::{Appliance, Array, Error, Number, Plain, PublicKey, wire};

/// pheutil's. It is the same for nearly all floats, so it shows nothing of them.
const FLOAT_EXPONENT: i32 = -32;
/// A bound that is not declared is the least power of 2^64 above the values.
const BOUND_STEP: u64 = 64;

/// How numbers become mantissas. Both choices end up public.
#[derive(Clone, Debug, Default)]
pub struct Encoding {
    /// The largest magnitude that a value may have.
    pub bound: Option<Number>,
    /// Round to this many bits after the point, or up to three more. Without it every value is exact.
    pub precision: Option<u32>,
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

    fn encrypt(
        &self,
        key: &PublicKey,
        plain: &Plain,
        encrypt: impl FnOnce(&[BigUint]) -> Result<Vec<BigUint>, Error>,
    ) -> Result<Array, Error> {
        let exact = if plain.exponent() < 0 { plain.exponent().min(FLOAT_EXPONENT) } else { 0 };
        let exponent = Encoding::exponent(self.precision, exact)?;
        let mantissas = plain.mantissas(exponent);
        let largest = mantissas.iter().map(BigInt::magnitude).max().cloned().unwrap_or_default();
        fitting(key, largest.clone())?;
        let bound = match &self.bound {
            Some(bound) => fitting(key, mantissa_bound(bound, exponent)?)?,
            None => {
                let point = 4 * u64::from(exponent.unsigned_abs());
                let whole = largest.bits().saturating_sub(point).max(1).next_multiple_of(BOUND_STEP);
                (BigUint::one() << (whole + point)).min(key.largest())
            }
        };
        require!(largest <= bound, "a value is above the declared bound");
        scotopic_text::check_names(plain.names())?;
        let ciphertexts = encrypt(&residues(key, &mantissas))?;
        Ok(Array::new(key.clone(), plain.shape().into(), exponent, Some(bound), ciphertexts)?.with_names(plain.names()))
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

fn residues(key: &PublicKey, mantissas: &[BigInt]) -> Vec<BigUint> {
    mantissas.iter().map(|mantissa| key.residue(mantissa)).collect()
}

fn fitting(key: &PublicKey, bound: BigUint) -> Result<BigUint, Error> {
    if bound <= key.largest() {
        return Ok(bound);
    }
    Err(Error::Overflow(format!(
        "a value could need {} bits, and this key holds {}; declare a tighter bound, round to a lower precision, or \
         use a longer key",
        bound.bits(),
        key.largest().bits() - 1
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

/// Arithmetic on an appliance. An operand of one value stands for that value everywhere. Columns that have names
/// on both sides are matched by them.
#[derive(Clone, Copy)]
pub struct Calculator<'a> {
    pub appliance: &'a dyn Appliance,
    pub randomness: Randomness,
    /// For plain operands, as in [`Encoding`].
    pub precision: Option<u32>,
}

impl Calculator<'_> {
    /// Checks a result's exponent and bound, and only then has `compute` call the route.
    fn result(
        self,
        path: &'static str,
        key: &PublicKey,
        (shape, exponent, bound): (Vec<usize>, i32, BigUint),
        compute: impl FnOnce(Route) -> Result<Vec<BigUint>, Error>,
    ) -> Result<Array, Error> {
        let bound = fitting(key, bound)?;
        check_exponent(exponent)?;
        check_shape(&shape, shape.iter().product())?;
        let route =
            Route { rerandomise: self.randomness == Randomness::Fresh, ..Route::new(self.appliance, path, key.n()) };
        Array::new(key.clone(), shape, exponent, Some(bound), compute(route)?)
    }

    /// The same values at an exponent that is no higher.
    fn lowered<'a>(self, array: &'a Array, exponent: i32) -> Result<Cow<'a, [BigUint]>, Error> {
        if exponent == array.exponent() {
            return Ok(array.ciphertexts().into());
        }
        let factor = [BigInt::one() << (4 * (array.exponent() - exponent))];
        let route = Route::new(self.appliance, paths::MULTIPLY, array.key().n());
        route.each(&[array.operand(), Operand::Scalars(&factor)]).map(Cow::Owned)
    }

    pub fn add(self, a: &Array, b: &Array) -> Result<Array, Error> {
        a.check_key(b.key())?;
        let b = &*b.arranged_as(a.names())?;
        let exponent = a.exponent().min(b.exponent());
        let bound = bound_at(a, exponent) + bound_at(b, exponent);
        self.result(paths::ADD, a.key(), (common_shape(a.shape(), b.shape())?, exponent, bound), |route| {
            let [a, b] = [self.lowered(a, exponent)?, self.lowered(b, exponent)?];
            route.each(&[Operand::Residues(Content::Ciphertexts, &a), Operand::Residues(Content::Ciphertexts, &b)])
        })
        .map(|sum| sum.named_as(if a.names().is_empty() { b } else { a }))
    }

    pub fn add_plain(self, a: &Array, b: &Plain) -> Result<Array, Error> {
        let b = &*b.arranged_as(a.names())?;
        let exponent = self.exponent(b)?.min(a.exponent());
        let terms = b.mantissas(exponent);
        let bound = bound_at(a, exponent) + coarse_bound(&terms);
        self.result(paths::ADD, a.key(), (common_shape(a.shape(), b.shape())?, exponent, bound), |route| {
            let (b, a) = (residues(a.key(), &terms), self.lowered(a, exponent)?);
            route.each(&[Operand::Residues(Content::Ciphertexts, &a), Operand::Residues(Content::Plaintexts, &b)])
        })
        .map(|sum| sum.named_as(a))
    }

    pub fn multiply(self, a: &Array, b: &Plain) -> Result<Array, Error> {
        let (factors, exponent, bound) = self.products(a, b)?;
        self.result(paths::MULTIPLY, a.key(), (common_shape(a.shape(), b.shape())?, exponent, bound), |route| {
            route.each(&[a.operand(), Operand::Scalars(&factors)])
        })
        .map(|product| product.named_as(a))
    }

    /// Sums over the last axis of both. `weights` is a vector, or a matrix with a row for each result.
    pub fn dot(self, a: &Array, weights: &Plain) -> Result<Array, Error> {
        let (&terms, rows) = a.shape().split_last().unwrap_or((&1, &[]));
        let (&columns, results) = weights.shape().split_last().unwrap_or((&1, &[]));
        require!(results.len() <= 1, "the weights must be a vector or a matrix");
        require!(terms == columns, "a row of the array has {terms} values, and a row of the weights {columns}");
        let (factors, exponent, bound) = self.products(a, weights)?;
        self.result(paths::DOT, a.key(), ([rows, results].concat(), exponent, bound * terms), |route| {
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
        let fresh = Route::new(self.appliance, paths::RERANDOMISE, a.key().n()).each(&[a.operand()])?;
        Array::new(a.key().clone(), a.shape().into(), a.exponent(), a.bound().cloned(), fresh)
            .map(|fresh| fresh.named_as(a))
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
