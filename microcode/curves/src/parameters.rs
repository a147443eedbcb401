//! Reads and checks a parameter file.

use num_bigint::{BigInt, BigUint, Sign};
use num_integer::Integer;
use num_traits::{Num, One};
use serde::Deserialize;

use crate::{Curve, Family, Relation, Twist, polynomial};

/// Why a parameter file was refused.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Syntax(#[from] toml::de::Error),
    #[error("{0:?} is not a decimal or 0x-prefixed integer")]
    Number(String),
    #[error("{0}")]
    Invalid(&'static str),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    name: String,
    #[serde(default)]
    family: Family,
    t: String,
    b: i8,
    beta: i8,
    xi: [i8; 2],
    known_answer: Option<String>,
    g1: Point<String>,
    g2: Point<[String; 2]>,
}

#[derive(Deserialize)]
struct Point<T> {
    x: T,
    y: T,
}

fn number(text: &str) -> Result<BigUint, Error> {
    let (digits, radix) = text.strip_prefix("0x").map_or((text, 10), |hex| (hex, 16));
    let number = (digits.len() <= 128).then(|| BigUint::from_str_radix(digits, radix).ok());
    number.flatten().ok_or_else(|| Error::Number(text.chars().take(40).collect()))
}

fn pair([first, second]: [String; 2]) -> Result<[BigUint; 2], Error> {
    Ok([number(&first)?, number(&second)?])
}

fn require(holds: bool, otherwise: &'static str) -> Result<(), Error> {
    holds.then_some(()).ok_or(Error::Invalid(otherwise))
}

/// Fermat's test, which only a number made to cheat it passes by mistake.
fn seems_prime(number: &BigUint) -> bool {
    [2u8, 3, 5].into_iter().all(|base| BigUint::from(base).modpow(&(number - 1u8), number).is_one())
}

impl Curve {
    /// Reads the text of a parameter file.
    pub fn parse(text: &str) -> Result<Curve, Error> {
        let file: File = toml::from_str(text)?;
        let (sign, magnitude) = file.t.strip_prefix('-').map_or((Sign::Plus, &*file.t), |rest| (Sign::Minus, rest));
        let t = BigInt::from_biguint(sign, number(magnitude)?);
        require((33..=64).contains(&t.bits()), "the magnitude of t must have 33 to 64 bits")?;
        let [p, r] = match file.family {
            Family::Bn => [24, 18].map(|middle| polynomial(&t, &[36, 36, middle, 6, 1])),
            Family::Bls12 => {
                require((&t - 1u8).is_multiple_of(&3.into()), "t - 1 is not a multiple of 3")?;
                [polynomial(&t, &[1, -2, 0, 2, 0, 1, 1]) / 3, polynomial(&t, &[1, 0, -1, 0, 1])]
            }
        };
        let mut curve = Curve {
            name: file.name,
            family: file.family,
            twist: Twist::D,
            t,
            b: file.b.into(),
            beta: file.beta.into(),
            xi: file.xi.map(i64::from),
            p: p.into_parts().1,
            r: r.into_parts().1,
            g1: pair([file.g1.x, file.g1.y])?,
            g2: [pair(file.g2.x)?, pair(file.g2.y)?],
            known_answer: file.known_answer.as_deref().map(number).transpose()?,
        };
        require(seems_prime(&curve.p) && seems_prime(&curve.r), "this t does not give a prime p and a prime r")?;
        require(curve.tower_is_a_field(), "beta must be no square in Fp, and xi no square or cube in Fp2")?;
        let mut elements = curve.g1.iter().chain(curve.g2.as_flattened()).chain(&curve.known_answer);
        require(elements.all(|element| *element < curve.p), "a coordinate is not below p")?;
        require(curve.b != 0 && curve.g1_on_curve(), "g1 is not on the curve")?;
        if !curve.g2_on_twist() {
            curve.twist = Twist::M;
            require(curve.g2_on_twist(), "g2 is on neither twist")?;
        }
        require(Relation::optimal_ate(&curve).is_sound(&curve), "the Miller loop cannot test G2 membership")?;
        Ok(curve)
    }

    fn tower_is_a_field(&self) -> bool {
        let ([re, im], one) = (self.xi, BigUint::one());
        // As p = 1 mod 6, xi is a square or a cube exactly if its norm is one.
        let is_power = |value: i64, degree: u8| self.fp(value).modpow(&((&self.p - 1u8) / degree), &self.p) <= one;
        let norm = re * re - self.beta * im * im;
        !is_power(self.beta, 2) && !is_power(norm, 2) && !is_power(norm, 3)
    }

    fn g1_on_curve(&self) -> bool {
        let [x, y] = &self.g1;
        y.pow(2) % &self.p == (x.pow(3) + self.fp(self.b)) % &self.p
    }

    fn g2_on_twist(&self) -> bool {
        let [x, y] = &self.g2;
        let cube = self.fp2_mul(x, &self.fp2_mul(x, x));
        let b = self.twist_b();
        self.fp2_mul(y, y) == [0, 1].map(|i| (&cube[i] + &b[i]) % &self.p)
    }
}

#[test]
fn each_wrong_parameter_is_named() {
    let text = include_str!("../parameters/bn254-beuchat.toml");
    for (right, wrong, cause) in [
        ("b = 5", "b = 7", "g1 is not on the curve"),
        ("950336", "950337", "prime p"),
        ("4593689212103950336", "1", "33 to 64 bits"),
        ("beta = -5", "beta = 4", "no square"),
        ("xi = [0, 1]", "xi = [0, 0]", "no square"),
        ("0x339ec", "0x339ed", "neither twist"),
        ("0x339ec", "0xf339ec", "not below p"),
        ("0x339ec", "0xz", "not a decimal"),
    ] {
        let error = Curve::parse(&text.replace(right, wrong)).unwrap_err().to_string();
        assert!(error.contains(cause), "{wrong}: {error}");
    }
}
