//! The shape of a BN curve's arkworks configuration; the build script supplies the numbers.

/// `wK` lists the factors by which the powers of Frobenius multiply w^K. A prime is followed by
/// a non-residue, and the magnitude of t by whether it is negative.
macro_rules! bn_curve {
    (
        $module:ident::$type:ident = $name:literal,
        p: $p:tt / $p_non_residue:tt, r: $r:tt / $r_non_residue:tt, t: $t:literal / $negative:literal, ate: $ate:expr,
        beta: $beta:expr, xi: $xi:expr,
        w1: $w1:expr, w2: $w2:expr, psi: [$psi_x:expr, $psi_y:expr], w4: $w4:expr,
        b: $b:expr, g1: [$g1_x:expr, $g1_y:expr],
        twist: $twist:ident / $twist_b:expr, cofactor: $cofactor:expr, cofactor_inverse: $inverse:expr,
        g2: [$g2_x:expr, $g2_y:expr],
    ) => {
        #[doc = concat!("The curve `", $name, "`.")]
        pub type $type = ark_ec::bn::Bn<$module::Config>;

        // The derived code tests for a feature of ark-ff's, and holds assembly under it.
        #[allow(unexpected_cfgs)]
        mod $module {
            use ark_ec::bn::{BnConfig, TwistType};
            use ark_ec::short_weierstrass::{Affine, SWCurveConfig};
            use ark_ec::{AffineRepr, CurveConfig};
            use ark_ff::{AdditiveGroup, Field, Fp256, MontBackend, MontConfig, MontFp};

            #[derive(MontConfig)]
            #[modulus = $p]
            #[generator = $p_non_residue]
            pub struct BaseConfig;

            #[derive(MontConfig)]
            #[modulus = $r]
            #[generator = $r_non_residue]
            pub struct ScalarConfig;

            #[derive(Clone, Copy)]
            pub struct Config;
            pub struct G1Config;
            pub struct G2Config;

            type Fp = Fp256<MontBackend<BaseConfig, 4>>;
            type Fr = Fp256<MontBackend<ScalarConfig, 4>>;
            type Fp2 = ark_ff::Fp2<Config>;
            type Fp6 = ark_ff::Fp6<Config>;

            const T: u64 = $t;
            const W2: &[Fp2] = &$w2;

            impl ark_ff::Fp2Config for Config {
                type Fp = Fp;
                const NONRESIDUE: Fp = $beta;
                const FROBENIUS_COEFF_FP2_C1: &[Fp] = &[Fp::ONE, MontFp!("-1")];
            }

            impl ark_ff::Fp6Config for Config {
                type Fp2Config = Config;
                const NONRESIDUE: Fp2 = $xi;
                const FROBENIUS_COEFF_FP6_C1: &[Fp2] = W2;
                const FROBENIUS_COEFF_FP6_C2: &[Fp2] = &$w4;
            }

            impl ark_ff::Fp12Config for Config {
                type Fp6Config = Config;
                const NONRESIDUE: Fp6 = Fp6::new(Fp2::ZERO, Fp2::ONE, Fp2::ZERO);
                const FROBENIUS_COEFF_FP12_C1: &[Fp2] = &$w1;
            }

            impl CurveConfig for G1Config {
                type BaseField = Fp;
                type ScalarField = Fr;
                const COFACTOR: &[u64] = &[1];
                const COFACTOR_INV: Fr = Fr::ONE;
            }

            impl SWCurveConfig for G1Config {
                const COEFF_A: Fp = Fp::ZERO;
                const COEFF_B: Fp = $b;
                const GENERATOR: Affine<Self> = Affine::new_unchecked($g1_x, $g1_y);
            }

            impl CurveConfig for G2Config {
                type BaseField = Fp2;
                type ScalarField = Fr;
                const COFACTOR: &[u64] = &$cofactor;
                const COFACTOR_INV: Fr = $inverse;
            }

            impl SWCurveConfig for G2Config {
                const COEFF_A: Fp2 = Fp2::ZERO;
                const COEFF_B: Fp2 = $twist_b;
                const GENERATOR: Affine<Self> = Affine::new_unchecked($g2_x, $g2_y);

                /// psi Q = 6t^2 Q, at half the cost of r Q = 0. It implies that, because
                /// psi^2 - (6t^2 + 1) psi + p = 0 on the whole twist and r = p - 6t^2.
                fn is_in_correct_subgroup_assuming_on_curve(q: &Affine<Self>) -> bool {
                    let mut psi = *q;
                    psi.x = q.x.frobenius_map(1) * Config::TWIST_MUL_BY_Q_X;
                    psi.y = q.y.frobenius_map(1) * Config::TWIST_MUL_BY_Q_Y;
                    *q * (Fr::from(T).square() * Fr::from(6)) == psi.into_group()
                }
            }

            impl BnConfig for Config {
                const X: &[u64] = &[T];
                const X_IS_NEGATIVE: bool = $negative;
                const ATE_LOOP_COUNT: &[i8] = &$ate;
                const TWIST_TYPE: TwistType = TwistType::$twist;
                const TWIST_MUL_BY_Q_X: Fp2 = $psi_x;
                const TWIST_MUL_BY_Q_Y: Fp2 = $psi_y;
                type Fp = Fp;
                type Fp2Config = Config;
                type Fp6Config = Config;
                type Fp12Config = Config;
                type G1Config = G1Config;
                type G2Config = G2Config;
            }

            impl super::Engine for super::$type {
                const NAME: &str = $name;

                /// 2t (6t^2 + 3t + 1), from the hard part of Fuentes-Castaneda et al.
                fn extra_power() -> Fr {
                    let t = if $negative { -Fr::from(T) } else { Fr::from(T) };
                    t.double() * (Fr::from(6) * t.square() + Fr::from(3) * t + Fr::ONE)
                }
            }
        }
    };
}
