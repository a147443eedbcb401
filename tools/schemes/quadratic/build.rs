//! Writes an arkworks configuration for each built-in curve, so that a curve is described once.

use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

use num_bigint::{BigUint, Sign};
use scotopic_curves::{Curve, Family, Fp2, Relation, signed_digits};

fn main() {
    let (mut code, mut names, mut arms) = (String::new(), Vec::new(), String::new());
    for curve in Curve::built_in() {
        let name = type_name(&curve.name);
        // BLS12-381 is arkworks' own.
        if curve.family == Family::Bn {
            code += &configuration(&curve, &name);
        }
        let arm = format!("{{ type $E = $crate::ark::{name}; $body }}");
        write!(arms, "{:?} => {arm},", curve.name).unwrap();
        names.push(curve.name);
    }
    code += &format!(
        "/// Evaluates `$body` with `$E` as the [`Engine`] of a `Curve`.
        macro_rules! with_engine {{
            ($curve:expr, $E:ident => $body:expr) => {{
                match $curve.name() {{ {arms} _ => unreachable!(\"a Curve is built in\") }}
            }};
        }}
        pub(crate) use with_engine;"
    );
    let out = env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR");
    for (file, code) in [("curves.rs", code), ("names.rs", format!("pub const NAMES: &[&str] = &{names:?};"))] {
        fs::write(Path::new(&out).join(file), code).expect("OUT_DIR is writable");
    }
    println!("cargo::rerun-if-changed=build.rs");
}

/// `gofe-bn256` becomes `GofeBn256`.
fn type_name(name: &str) -> String {
    let capitalised = |word: &str| word[..1].to_uppercase() + &word[1..];
    name.split('-').map(capitalised).collect()
}

/// The invocation of `bn_curve!` for one curve.
fn configuration(curve: &Curve, name: &str) -> String {
    let frobenius = |count: u32, degree: u32| {
        let factors = (0..count).map(|power| fp2(&curve.frobenius(power, degree)));
        factors.collect::<Vec<_>>().join(", ")
    };
    let count = Relation::optimal_ate(curve).count.into_parts().1;
    let module = curve.name.replace('-', "_");
    format!(
        "bn_curve! {{
            {module}::{name} = {:?},
            p: \"{}\" / \"{}\", r: \"{}\" / \"{}\", t: {} / {}, ate: {:?},
            beta: {}, xi: {},
            w1: [{}], w2: [{}], psi: [{}, {}], w4: [{}],
            b: {}, g1: [{}, {}],
            twist: {:?} / {}, cofactor: {:?}, cofactor_inverse: {}, g2: [{}, {}],
        }}\n",
        curve.name,
        curve.p,
        non_residue(&curve.p),
        curve.r,
        non_residue(&curve.r),
        curve.t.magnitude(),
        curve.t.sign() == Sign::Minus,
        Vec::from_iter(signed_digits(&count.into()).into_iter().rev()),
        fp(&curve.fp(curve.beta)),
        fp2(&curve.xi.map(|part| curve.fp(part))),
        frobenius(12, 1),
        frobenius(6, 2),
        fp2(&curve.psi()[0]),
        fp2(&curve.psi()[1]),
        frobenius(6, 4),
        fp(&curve.fp(curve.b)),
        fp(&curve.g1[0]),
        fp(&curve.g1[1]),
        curve.twist,
        fp2(&curve.twist_b()),
        curve.twist_cofactor().to_u64_digits(),
        fp(&(curve.twist_cofactor().modinv(&curve.r)).expect("r is prime")),
        fp2(&curve.g2[0]),
        fp2(&curve.g2[1]),
    )
}

fn fp(value: &BigUint) -> String {
    format!("MontFp!(\"{value}\")")
}

fn fp2([re, im]: &Fp2) -> String {
    format!("Fp2::new({}, {})", fp(re), fp(im))
}

/// arkworks asks for a generator of the field. Outside FFTs it only takes square roots with it,
/// for which any non-residue serves.
fn non_residue(prime: &BigUint) -> u32 {
    let is_square = |n: u32| BigUint::from(n).modpow(&(prime >> 1), prime) == 1u8.into();
    (2..).find(|&n| !is_square(n)).expect("half are not squares")
}
