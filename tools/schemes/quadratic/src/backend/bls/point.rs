//! Single points of G1 and G2, by blst's complete formulas.
#![allow(unsafe_code)]

use blst::*;
use subtle::{Choice, ConstantTimeEq};
use zeroize::DefaultIsZeroes;

use super::field::{Field, Fp, Fp2, output};
use super::scalar::Fr;
use crate::PointFault;

const ORDER_BITS: usize = 255;

/// As in a file, (0, 0) is infinity.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Affine<F> {
    pub x: F,
    pub y: F,
}

impl<F: Field> DefaultIsZeroes for Affine<F> {}

/// The field of a group's coordinates stands for the group.
pub trait Coordinate: Field {
    /// The group's endomorphism multiplies by this power of the curve's parameter.
    const POWER: usize;

    fn generator() -> Affine<Self>;

    fn times_generator(scalar: &Fr) -> Affine<Self>;

    fn sum(p: &Affine<Self>, q: &Affine<Self>) -> Affine<Self>;
}

macro_rules! group {
    ($field:ident, $power:literal, $affine:ident, $generator:ident,
     $from_affine:ident, $multiply:ident, $add:ident, $normalise:ident) => {
        impl Coordinate for $field {
            const POWER: usize = $power;

            fn generator() -> Affine<$field> {
                // SAFETY: it points to a constant.
                let point = unsafe { *$generator() };
                Affine { x: $field(point.x), y: $field(point.y) }
            }

            fn times_generator(scalar: &Fr) -> Affine<$field> {
                let bytes = scalar.canonical();
                let product = output!($multiply($generator(), bytes.b.as_ptr(), ORDER_BITS));
                let point = output!($normalise(&product));
                Affine { x: $field(point.x), y: $field(point.y) }
            }

            fn sum(p: &Affine<$field>, q: &Affine<$field>) -> Affine<$field> {
                let [p, q] = [p, q].map(|point| $affine { x: point.x.0, y: point.y.0 });
                let p = output!($from_affine(&p));
                let sum = output!($add(&p, &q));
                let point = output!($normalise(&sum));
                Affine { x: $field(point.x), y: $field(point.y) }
            }
        }
    };
}

group! {
    Fp, 2, blst_p1_affine, blst_p1_generator,
    blst_p1_from_affine, blst_p1_mult, blst_p1_add_or_double_affine, blst_p1_from_jacobian
}
group! {
    Fp2, 1, blst_p2_affine, blst_p2_generator,
    blst_p2_from_affine, blst_p2_mult, blst_p2_add_or_double_affine, blst_p2_from_jacobian
}

impl<F: Coordinate> Affine<F> {
    /// A point of the curve, which may be outside the group; `None` for infinity.
    pub fn decode(bytes: &[u8]) -> Result<Option<Self>, PointFault> {
        let (x, y) = bytes.split_at(bytes.len() / 2);
        let (x, y) = F::decode(x).zip(F::decode(y)).ok_or(PointFault::NotCanonical)?;
        let constant_term = |Affine { x, y }: Self| y.square() - x.square() * x;
        match (Affine { x, y }) {
            point if point == Self::default() => Ok(None),
            point if constant_term(point) == constant_term(F::generator()) => Ok(Some(point)),
            _ => Err(PointFault::OffCurve),
        }
    }
}

impl<F: Field> Affine<F> {
    pub fn encode(&self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(size_of::<Self>());
        self.x.encode(&mut bytes);
        self.y.encode(&mut bytes);
        bytes
    }

    #[inline]
    pub fn assign_if(&mut self, other: &Self, choice: Choice) {
        self.x.assign_if(&other.x, choice);
        self.y.assign_if(&other.y, choice);
    }

    pub fn negate_if(&self, choice: Choice) -> Self {
        Affine { x: self.x, y: self.y.negate_if(choice) }
    }

    /// Reads every entry. An index beyond the table gives the first.
    pub fn look_up(table: &[Self], index: u64) -> Self {
        let mut found = table[0];
        for (entry, place) in table.iter().zip(0..).skip(1) {
            found.assign_if(entry, index.ct_eq(&place));
        }
        found
    }
}
