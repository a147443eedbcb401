//! Every result is compared with arkworks'.

use ark_bls12_381::{Fr as ArkFr, g1, g2};
use ark_ec::short_weierstrass::{Affine as ArkAffine, SWCurveConfig};
use ark_ec::{AffineRepr, CurveGroup};
use ark_ff::{BigInteger, PrimeField, Zero};
use num_bigint::BigUint;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha20Rng;

use super::*;
use crate::ark::Point;

fn ark(scalar: Fr) -> ArkFr {
    ArkFr::from_le_bytes_mod_order(&scalar.canonical().b)
}

fn multiple<P: SWCurveConfig<ScalarField = ArkFr>>(scalar: ArkFr) -> Vec<u8> {
    (ArkAffine::<P>::generator() * scalar).into_affine().encode()
}

fn prepare<F: Coordinate>(points: &[Vec<u8>]) -> Result<Blocks<F>, PointFault> {
    Blocks::prepare(&Vec::from_iter(points.iter().map(Vec::as_slice)))
}

#[test]
fn scalars_agree() {
    let rng = &mut ChaCha20Rng::seed_from_u64(1);
    for integer in [0, 1, -1, i64::MAX, i64::MIN] {
        assert_eq!(ark(Fr::of(integer)), ArkFr::from(integer));
    }
    let [a, b] = [(); 2].map(|()| Fr::random(rng));
    assert_eq!(ark(-a * b.invert().unwrap() + a - b), -ark(a) / ark(b) + ark(a) - ark(b));
    assert!(Fr::of(0).invert().is_none());
    assert_eq!(Fr::decode(&(-ArkFr::from(1)).into_bigint().to_bytes_le()).map(ark), Some(ArkFr::from(-1)));
    assert!(Fr::decode(&ArkFr::MODULUS.to_bytes_le()).is_none() && Fr::decode(&[0xff; 32]).is_none());
}

#[test]
fn masked_points_agree() {
    fn check<F: Coordinate, P: SWCurveConfig<ScalarField = ArkFr>>(n: usize, bound: u64) {
        let rng = &mut ChaCha20Rng::seed_from_u64(bound);
        // Bases at infinity, equal and opposite, with the extreme values and zero among theirs.
        let secret = |i: usize| [1, 0, 0, 1, -1].get(i).map_or_else(|| Fr::random(rng), |&small| Fr::of(small));
        let secrets = Vec::from_iter((0..n).map(secret));
        let (least, most) = (0i64.saturating_sub_unsigned(bound), 0i64.saturating_add_unsigned(bound));
        let value = |i: usize| [least, 0, least, most, 0].get(i).copied().unwrap_or(rng.gen_range(least..=most));
        let values = Vec::from_iter((0..n).map(value));
        let factors = [(); 2].map(|()| Factors { value: Fr::random(rng), base: Fr::random(rng) });

        let bases = Blocks::<F>::multiples(&secrets);
        assert_eq!(bases, Vec::from_iter(secrets.iter().map(|&secret| multiple::<P>(ark(secret)))));
        let expected = secrets.iter().zip(&values).map(|(&secret, &x)| {
            factors.map(|Factors { value, base }| multiple::<P>(ark(value) * ArkFr::from(x) + ark(base) * ark(secret)))
        });
        assert_eq!(prepare::<F>(&bases).unwrap().mask(&values, bound, &factors), Vec::from_iter(expected));
    }
    for (n, bound) in [(1, 1), (5, 0), (6, 15), (6, 16), (BLOCK + 1, 255), (8, 1 << 54), (8, u64::MAX)] {
        check::<Fp, g1::Config>(n, bound);
        check::<Fp2, g2::Config>(n, bound);
    }
}

#[test]
fn a_bad_base_is_refused() {
    fn check<F: Coordinate, P: SWCurveConfig<ScalarField = ArkFr>>(small_orders: &[u32]) {
        let good = ArkAffine::<P>::generator();
        let fault = |bad: Vec<u8>| prepare::<F>(&[good.encode(), bad, good.encode()]).err();
        assert_eq!(fault(good.encode()), None);
        assert_eq!(fault(vec![1; good.encode().len()]), Some(PointFault::OffCurve));
        assert_eq!(fault(vec![0xff; good.encode().len()]), Some(PointFault::NotCanonical));

        let points = || (1..40u64).filter_map(|x| ArkAffine::<P>::get_point_from_x_unchecked(x.into(), false));
        let cofactor = P::COFACTOR.iter().rev().fold(BigUint::zero(), |high, &limb| (high << 64) + limb);
        let torsion = small_orders.iter().map(|&order| {
            let mut others = &cofactor * BigUint::from(ArkFr::MODULUS);
            while (&others % order).is_zero() {
                others /= order;
            }
            points().map(|point| point.mul_bigint(others.to_u64_digits())).find(|point| !point.is_zero()).unwrap()
        });
        for outside in torsion.chain(points().take(3).map(Into::into)) {
            for bad in [outside, outside + good] {
                assert_eq!(fault(bad.into_affine().encode()), Some(PointFault::OutsideSubgroup));
            }
        }
    }
    check::<Fp, g1::Config>(&[3, 11, 10177]);
    check::<Fp2, g2::Config>(&[13, 23, 2713]);
}

#[test]
#[should_panic = "not random"]
fn a_failed_addition_gives_no_ciphertext() {
    let bases = prepare::<Fp>(&[Fp::generator().encode()]).unwrap();
    bases.mask(&[1], 1, &[Factors { value: Fr::of(5), base: Fr::of(5) }; 2]);
}
