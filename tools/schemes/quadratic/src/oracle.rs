//! Answers computed with arkworks, against which tests and benchmarks check the appliance's.

use ark_ec::pairing::{Pairing, PairingOutput};
use ark_ec::short_weierstrass::{Affine, SWCurveConfig};
use ark_ec::{AffineRepr, CurveGroup};
use ark_ff::{PrimeField, UniformRand, Zero};
use rand_core::RngCore;
use rayon::prelude::*;
use scotopic_protocol::{Pair, PairsView, SetupId};

use crate::ark::{Engine, Point, encode_gt, with_engine};
use crate::qf::{Ciphertext, FunctionKey};
use crate::{Curve, Error};

/// A pairs file of random points.
pub fn random_pairs(curve: Curve, count: usize, rng: &mut dyn RngCore) -> Result<Vec<u8>, Error> {
    fn draw<E: Engine>(rng: &mut dyn RngCore) -> [Vec<u8>; 2] {
        [multiple::<E::G1Affine>(rng), multiple::<E::G2Affine>(rng)]
    }
    fn multiple<P: Point>(rng: &mut dyn RngCore) -> Vec<u8> {
        let point = P::generator() * P::ScalarField::rand(rng);
        point.into_affine().encode()
    }
    let points: Vec<_> = (0..count).map(|_| with_engine!(curve, E => draw::<E>(rng))).collect();
    let pairs: Vec<_> = points.iter().map(|[g1, g2]| Pair { g1, g2 }).collect();
    Ok(PairsView::write(curve.header(SetupId::UNKNOWN), &pairs)?)
}

/// The opposite of a point of G1.
pub fn negate_g1(curve: Curve, point: &[u8]) -> Result<Vec<u8>, Error> {
    fn negate<P: Point>(point: &[u8]) -> Result<Vec<u8>, Error> {
        Ok((-P::decode(point).map_err(|fault| fault.at("in G1"))?.into_group()).into_affine().encode())
    }
    with_engine!(curve, E => negate::<<E as Pairing>::G1Affine>(point))
}

fn outside<P: SWCurveConfig>(_: Affine<P>) -> Option<Vec<u8>> {
    let mut points = (1..20u64).filter_map(|x| Affine::<P>::get_point_from_x_unchecked(x.into(), false));
    points.find(|point| !point.mul_bigint(P::ScalarField::MODULUS).is_zero()).map(|point| point.encode())
}

/// A point of the twist that is not in G2, which everything must refuse.
pub fn outside_subgroup(curve: Curve) -> Vec<u8> {
    with_engine!(curve, E => outside(<E as Pairing>::G2Affine::generator())).expect("G2 is a tiny part of the twist")
}

/// A point of the curve that is not in G1. A BN curve has none.
pub fn outside_g1(curve: Curve) -> Option<Vec<u8>> {
    with_engine!(curve, E => outside(<E as Pairing>::G1Affine::generator()))
}

/// For each prime below 2^14 that divides the cofactor of G1, or of G2: that prime, and `point` with a point of that
/// order added.
pub fn with_torsion(curve: Curve, point: &[u8]) -> Result<Vec<(u32, Vec<u8>)>, Error> {
    fn each<P: SWCurveConfig>(point: Affine<P>) -> Vec<(u32, Vec<u8>)> {
        // Gives the quotient, if nothing remains.
        let divide = |limbs: &[u64], by: u32| {
            let (mut quotient, mut rest) = (limbs.to_vec(), 0);
            for limb in quotient.iter_mut().rev() {
                let wide = rest << 64 | u128::from(*limb);
                (*limb, rest) = ((wide / u128::from(by)) as u64, wide % u128::from(by));
            }
            (rest == 0).then_some(quotient)
        };
        let with = |order: u32| {
            let others = std::iter::successors(divide(P::COFACTOR, order), |rest| divide(rest, order)).last()?;
            let points = (1..99u64).filter_map(|x| Affine::<P>::get_point_from_x_unchecked(x.into(), false));
            let times =
                |point: Affine<P>, by: &[u64]| ark_ec::scalar_mul::sw_double_and_add_affine(&point, by).into_affine();
            let mut parts = points.map(|any| times(times(any, P::ScalarField::MODULUS.as_ref()), &others));
            let multiples =
                std::iter::successors(parts.find(|part| !part.is_zero()), |&part| Some(times(part, &[order.into()])));
            Some((order, (point + multiples.take_while(|part| !part.is_zero()).last()?).into_affine().encode()))
        };
        let is_prime = |&number: &u32| (2..=number.isqrt()).all(|factor| !number.is_multiple_of(factor));
        (2..SMALL_ORDER)
            .filter(|&order| divide(P::COFACTOR, order).is_some())
            .filter(is_prime)
            .filter_map(with)
            .collect()
    }
    const SMALL_ORDER: u32 = 1 << 14;
    with_engine!(curve, E => match point.len() == curve.header(SetupId::UNKNOWN).g1_bytes() {
        true => Ok(each(<E as Pairing>::G1Affine::decode(point).map_err(|fault| fault.at("in G1"))?)),
        false => Ok(each(<E as Pairing>::G2Affine::decode(point).map_err(|fault| fault.at("in G2"))?)),
    })
}

/// The bytes of each pairing of a pairs file, with the exact final exponent.
pub fn pairings(file: &[u8]) -> Result<Vec<Vec<u8>>, Error> {
    let view = PairsView::parse(file)?;
    let curve = Curve::of(view.header())?;
    let pairs: Vec<_> = view.pairs().collect();
    let exact = |pair: &Pair<'_>| with_engine!(curve, E => Ok(encode_gt(&E::exact(pairing::<E>(pair.g1, pair.g2)?).0)));
    pairs.par_iter().map(exact).collect()
}

/// Whether the key takes the ciphertext to `result`, by the paper's Algorithm 1: two whole
/// pairings for each entry of F.
pub fn decrypts_to(key: &FunctionKey, ciphertext: &Ciphertext, result: i64) -> Result<bool, Error> {
    fn check<E: Engine>(key: &FunctionKey, text: &Ciphertext, result: i64) -> Result<bool, Error> {
        let (key, text) = (key.view(), text.view());
        crate::error::same_dimension("the ciphertext's dimension", key.n(), text.n())?;
        let coordinates: Vec<_> = text.coordinates().collect();
        let mut product = pairing::<E>(text.g1_gamma(), key.point())?;
        for entry in key.entries() {
            let a = coordinates[usize::from(entry.row)].a;
            let b = coordinates[usize::from(entry.column)].b;
            let term = pairing::<E>(a[0], b[0])? + pairing::<E>(a[1], b[1])?;
            product += term * E::ScalarField::from(entry.weight);
        }
        let base = E::pairing(E::G1Affine::generator(), E::G2Affine::generator());
        Ok(product == base * E::ScalarField::from(result))
    }
    with_engine!(Curve::of(key.view().header())?, E => check::<E>(key, ciphertext, result))
}

fn pairing<E: Engine>(g1: &[u8], g2: &[u8]) -> Result<PairingOutput<E>, Error> {
    Ok(E::pairing(
        E::G1Affine::decode(g1).map_err(|fault| fault.at("in G1"))?,
        E::G2Affine::decode(g2).map_err(|fault| fault.at("in G2"))?,
    ))
}
