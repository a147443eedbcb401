//! The BN curves, in arkworks and in variable time.

use ark_ec::CurveGroup;
use ark_ec::bn::{Bn, BnConfig};
use ark_ec::pairing::Pairing;
use ark_ff::PrimeField;
use rand_core::CryptoRngCore;
use rayon::prelude::*;
use zeroize::Zeroizing;

use super::comb::Combs;
use super::{Backend, Bases, Factors, Scalar};
use crate::PointFault;
use crate::ark::{Point, decode_field, encode_field};

impl<P: BnConfig> Backend for Bn<P> {
    type Scalar = <Self as Pairing>::ScalarField;
    type G1 = Combs<<Self as Pairing>::G1>;
    type G2 = Combs<<Self as Pairing>::G2>;
}

impl<F: PrimeField> Scalar for F {
    fn of(integer: i64) -> F {
        integer.into()
    }

    fn random(rng: &mut dyn CryptoRngCore) -> F {
        F::rand(rng)
    }

    fn invert(self) -> Option<F> {
        self.inverse()
    }

    fn decode(bytes: &[u8]) -> Option<F> {
        decode_field(bytes)
    }

    fn encode(&self, out: &mut Vec<u8>) {
        encode_field(self, out);
    }
}

impl<G: CurveGroup<Affine: Point>> Bases for Combs<G> {
    type Scalar = G::ScalarField;

    fn multiples(scalars: &[G::ScalarField]) -> Vec<Vec<u8>> {
        match scalars {
            [one] => vec![(G::generator() * one).into_affine().encode()],
            many => G::generator().batch_mul(many).iter().map(Point::encode).collect(),
        }
    }

    fn prepare(points: &[&[u8]]) -> Result<Self, PointFault> {
        let points: Result<Vec<_>, _> = points.par_iter().map(|point| G::Affine::decode(point)).collect();
        Ok(Combs::new(&points?))
    }

    fn mask(&self, values: &[i64], _: u64, factors: &[Factors<G::ScalarField>; 2]) -> Vec<[Vec<u8>; 2]> {
        let [first, second] = factors.each_ref().map(|factors| {
            let (unit, mut masked) = (Zeroizing::new(G::generator() * factors.value), self.times(factors.base));
            masked.par_iter_mut().zip(values).for_each(|(point, value)| {
                *point += (if *value < 0 { -*unit } else { *unit }).mul_bigint([value.unsigned_abs()]);
            });
            G::normalize_batch(&masked)
        });
        first.iter().zip(&second).map(|(p, q)| [p.encode(), q.encode()]).collect()
    }
}
