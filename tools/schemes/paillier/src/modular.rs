//! Products and powers modulo any odd number. An array of one value stands for that value everywhere.

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_traits::Signed;
use scotopic_paillier::files::Content;
use scotopic_paillier::limits::MAX_BITS;
use scotopic_paillier::routes as paths;

use crate::error::require;
use crate::routes::{Operand, Route};
use crate::{Appliance, Error};

pub fn multiply(
    appliance: &dyn Appliance,
    modulus: &BigInt,
    a: &[BigInt],
    b: &[BigInt],
) -> Result<Vec<BigUint>, Error> {
    let route = route(appliance, paths::MODULAR_MULTIPLY, modulus)?;
    let [a, b] = [residues(a, modulus)?, residues(b, modulus)?];
    route.each(&[Operand::Residues(Content::Integers, &a), Operand::Residues(Content::Integers, &b)])
}

/// Its time shows the length of the longest exponent.
pub fn power(
    appliance: &dyn Appliance,
    modulus: &BigInt,
    bases: &[BigInt],
    exponents: &[BigInt],
) -> Result<Vec<BigUint>, Error> {
    let route = route(appliance, paths::MODULAR_POWER, modulus)?;
    let is_sound = |exponent: &BigInt| !exponent.is_negative() && exponent.bits() <= MAX_BITS as u64;
    require!(exponents.iter().all(is_sound), "an exponent must be at least zero and below 2^{MAX_BITS}");
    route.each(&[Operand::Residues(Content::Integers, &residues(bases, modulus)?), Operand::Scalars(exponents)])
}

fn route<'a>(appliance: &'a dyn Appliance, path: &'static str, modulus: &'a BigInt) -> Result<Route<'a>, Error> {
    require!(modulus.is_odd(), "the modulus is even, and must be odd");
    let fits = modulus.is_positive() && (2..=MAX_BITS as u64).contains(&modulus.bits());
    require!(fits, "the modulus must be at least 3 and below 2^{MAX_BITS}");
    Ok(Route { gives: Content::Integers, ..Route::new(appliance, path, modulus.magnitude()) })
}

fn residues(values: &[BigInt], modulus: &BigInt) -> Result<Vec<BigUint>, Error> {
    let residue = |(index, value): (usize, &BigInt)| {
        require!(!value.is_negative() && value < modulus, "value {index} must be at least zero and below the modulus");
        Ok(value.magnitude().clone())
    };
    values.iter().enumerate().map(residue).collect()
}
