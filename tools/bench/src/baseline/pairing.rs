//! The paper's curve in arkworks: reading points, and the exact final exponentiation.

use anyhow::{Context, Result};
use ark_ec::bn::{Bn, BnConfig};
use ark_ec::pairing::Pairing;
use ark_ec::short_weierstrass::{Affine, SWCurveConfig};
use ark_ff::{CyclotomicMultSubgroup, Field, Fp12Config, PrimeField};
use scotopic_schemes::ark::Bn254Beuchat;

pub type E = Bn254Beuchat;
pub type G1 = <E as Pairing>::G1;
pub type G1Affine = <E as Pairing>::G1Affine;
pub type G2Affine = <E as Pairing>::G2Affine;
pub type Fp12 = <E as Pairing>::TargetField;

/// Checks that a point is canonical and on the curve. The test for G2's subgroup is left out, in
/// the baseline's favour: the appliance gets it nearly free from its Miller loop, and arkworks
/// would pay a scalar multiplication.
pub fn point<P: SWCurveConfig>(bytes: &[u8]) -> Result<Affine<P>> {
    fn element<F: PrimeField>(bytes: &[u8]) -> Option<F> {
        F::deserialize_uncompressed(bytes).ok()
    }
    if bytes.iter().all(|&byte| byte == 0) {
        return Ok(Affine::identity());
    }
    let field = |bytes: &[u8]| P::BaseField::from_base_prime_field_elems(bytes.chunks(32).filter_map(element));
    let (x, y) = bytes.split_at(bytes.len() / 2);
    let point = field(x).zip(field(y)).map(|(x, y)| Affine::new_unchecked(x, y));
    point.filter(Affine::is_on_curve).context("a point is not on the curve")
}

/// The inverse of an element of GT. It stands in for the inverse before the final exponentiation too.
pub fn conjugate<P: Fp12Config>(mut f: ark_ff::Fp12<P>) -> ark_ff::Fp12<P> {
    f.conjugate_in_place();
    f
}

/// The parameter t of a BN curve, which is positive here.
trait Parameter {
    const T: &[u64];
}

impl<P: BnConfig> Parameter for Bn<P> {
    const T: &[u64] = P::X;
}

/// f^((p^12 - 1)/r), by the addition chain of Scott et al. (Pairing 2009). arkworks' own gives a
/// power of this, which the appliance's table does not hold.
pub fn final_exponentiation(f: Fp12) -> Fp12 {
    let f = conjugate(f) * f.inverse().expect("a Miller loop never gives zero");
    let f = f.frobenius_map(2) * f;

    let t1 = f.cyclotomic_exp(E::T);
    let t2 = t1.cyclotomic_exp(E::T);
    let t3 = t2.cyclotomic_exp(E::T);
    let y0 = f.frobenius_map(1) * f.frobenius_map(2) * f.frobenius_map(3);
    let y2 = t2.frobenius_map(2);
    let [y1, y3, y4, y5, y6] =
        [f, t1.frobenius_map(1), t1 * t2.frobenius_map(1), t2, t3 * t3.frobenius_map(1)].map(conjugate);

    // y0 y1^2 y2^6 y3^12 y4^18 y5^30 y6^36
    let a = y6.cyclotomic_square() * y4 * y5;
    let b = ((y3 * y5 * a).cyclotomic_square() * a * y2).cyclotomic_square();
    (b * y1).cyclotomic_square() * b * y0
}
