//! The arithmetic that touches secrets: blst's in constant time on BLS12-381, and arkworks' on the BN curves.

mod bls;
mod bn;
mod comb;

use std::ops::{Add, Mul, Neg, Sub};

use rand_core::CryptoRngCore;
use zeroize::Zeroize;

use crate::PointFault;

pub const SCALAR_BYTES: usize = 32;

/// Every built-in curve has one.
pub trait Backend: 'static {
    type Scalar: Scalar;
    type G1: Bases<Scalar = Self::Scalar>;
    type G2: Bases<Scalar = Self::Scalar>;
}

/// An integer modulo the groups' order.
pub trait Scalar:
    Copy + Send + Sync + Zeroize + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Neg<Output = Self>
{
    fn of(integer: i64) -> Self;

    fn random(rng: &mut dyn CryptoRngCore) -> Self;

    /// `None` for zero.
    fn invert(self) -> Option<Self>;

    /// `None` unless `bytes` is canonical.
    fn decode(bytes: &[u8]) -> Option<Self>;

    fn encode(&self, out: &mut Vec<u8>);

    fn total(terms: impl Iterator<Item = Self>) -> Self {
        terms.fold(Self::of(0), Add::add)
    }
}

/// Stands for the points `value * values[i] * generator + base * bases[i]`.
#[derive(Clone, Copy)]
pub struct Factors<S> {
    pub value: S,
    pub base: S,
}

impl<S: Zeroize> Zeroize for Factors<S> {
    fn zeroize(&mut self) {
        self.value.zeroize();
        self.base.zeroize();
    }
}

/// A public key's points in one group, checked and ready to be multiplied. Points come and go as the bytes of a file.
pub trait Bases: Sized + Send + Sync + 'static {
    type Scalar;

    /// The group's generator times each scalar. Like the other methods it uses the current pool, but not for just one.
    fn multiples(scalars: &[Self::Scalar]) -> Vec<Vec<u8>>;

    fn prepare(points: &[&[u8]]) -> Result<Self, PointFault>;

    /// Two points for each base. The factors must be random, and no value's magnitude above the public `bound`.
    fn mask(&self, values: &[i64], bound: u64, factors: &[Factors<Self::Scalar>; 2]) -> Vec<[Vec<u8>; 2]>;
}
