//! Between arkworks' values and the bytes of the binary files.

use ark_ec::AffineRepr;
use ark_ec::short_weierstrass::{Affine, SWCurveConfig};
use ark_ff::{Field, PrimeField};
use rayon::prelude::*;

use crate::{Error, PointFault};

/// A point of G1 or G2.
pub trait Point: AffineRepr {
    /// Reads a point and checks it in full.
    fn decode(bytes: &[u8]) -> Result<Self, PointFault>;

    fn encode(&self) -> Vec<u8>;
}

impl<P: SWCurveConfig> Point for Affine<P> {
    fn decode(bytes: &[u8]) -> Result<Self, PointFault> {
        if bytes.iter().all(|&byte| byte == 0) {
            return Ok(Self::identity());
        }
        let (x, y) = bytes.split_at(bytes.len() / 2);
        let (x, y) = decode_field(x).zip(decode_field(y)).ok_or(PointFault::NotCanonical)?;
        let point = Self::new_unchecked(x, y);
        if !point.is_on_curve() {
            Err(PointFault::OffCurve)
        } else if !point.is_in_correct_subgroup_assuming_on_curve() {
            Err(PointFault::OutsideSubgroup)
        } else {
            Ok(point)
        }
    }

    fn encode(&self) -> Vec<u8> {
        let (x, y) = self.xy().unwrap_or_default();
        let mut bytes = Vec::new();
        encode_field(&x, &mut bytes);
        encode_field(&y, &mut bytes);
        bytes
    }
}

/// Checks the `a` or `b` points of a ciphertext on every core; gives the first and the second
/// of each coordinate as two lists.
pub(crate) fn decode_pairs<P: Point>(name: &str, pairs: &[[&[u8]; 2]]) -> Result<[Vec<P>; 2], Error> {
    let column = |k: usize| -> Result<Vec<P>, Error> {
        let points: Vec<_> = pairs.par_iter().map(|pair| P::decode(pair[k])).collect();
        let named =
            |(i, point): (usize, Result<P, PointFault>)| point.map_err(|fault| fault.at(format!("{name}[{i}][{k}]")));
        points.into_iter().enumerate().map(named).collect()
    };
    Ok([column(0)?, column(1)?])
}

pub(crate) fn element_bytes<F: PrimeField>() -> usize {
    size_of::<F::BigInt>()
}

/// `None` unless `bytes` is the canonical form of an element.
pub(crate) fn decode_field<F: Field>(bytes: &[u8]) -> Option<F> {
    let size = element_bytes::<F::BasePrimeField>();
    if bytes.len() != size * F::extension_degree() as usize {
        return None;
    }
    // A part that is out of range goes missing, and the wrong count is refused.
    F::from_base_prime_field_elems(bytes.chunks(size).filter_map(|part| {
        let mut integer = <F::BasePrimeField as PrimeField>::BigInt::default();
        for (limb, bytes) in integer.as_mut().iter_mut().zip(part.as_chunks().0) {
            *limb = u64::from_le_bytes(*bytes);
        }
        F::BasePrimeField::from_bigint(integer)
    }))
}

pub(crate) fn encode_field<F: Field>(element: &F, out: &mut Vec<u8>) {
    for part in element.to_base_prime_field_elements() {
        let integer = part.into_bigint();
        out.extend(integer.as_ref().iter().flat_map(|limb| limb.to_le_bytes()));
    }
}

/// An element of GT as the appliance writes it.
pub fn encode_gt<F: Field>(element: &F) -> Vec<u8> {
    let mut tower = Vec::new();
    encode_field(element, &mut tower);
    // The tower lists the even powers of w, then the odd ones.
    let coefficients: Vec<_> = tower.chunks(tower.len() / 6).collect();
    [0, 3, 1, 4, 2, 5].map(|i| coefficients[i]).concat()
}

/// The inverse of [`encode_gt`]; `None` unless `bytes` is the canonical form of an element of Fp12.
pub fn decode_gt<F: Field>(bytes: &[u8]) -> Option<F> {
    let size = 2 * element_bytes::<F::BasePrimeField>();
    let tower = || [0, 2, 4, 1, 3, 5].map(|i| &bytes[i * size..][..size]).concat();
    decode_field(&(bytes.len() == 6 * size).then(tower)?)
}

/// What a discrete-logarithm table knows an element of GT by: the low 64 bits of its constant
/// coefficient. Given that coefficient alone, it gives the same.
pub fn fingerprint<F: Field>(element: &F) -> u64 {
    let constant = element.to_base_prime_field_elements().next();
    constant.unwrap_or_default().into_bigint().as_ref()[0]
}
