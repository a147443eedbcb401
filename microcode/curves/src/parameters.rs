//! Reads and checks a parameter file.

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_traits::{Num, One};
use serde::Deserialize;

use crate::Curve;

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
    BigUint::from_str_radix(digits, radix).map_err(|_| Error::Number(text.into()))
}

fn pair([first, second]: [String; 2]) -> Result<[BigUint; 2], Error> {
    Ok([number(&first)?, number(&second)?])
}

fn require(holds: bool, otherwise: &'static str) -> Result<(), Error> {
    holds.then_some(()).ok_or(Error::Invalid(otherwise))
}

impl Curve {
    /// Reads the text of a parameter file.
    pub fn parse(text: &str) -> Result<Curve, Error> {
        let file: File = toml::from_str(text)?;
        let t = number(&file.t)?;
        let p = (t.pow(4) + t.pow(3)) * 36u8 + t.pow(2) * 24u8 + &t * 6u8 + 1u8;
        let curve = Curve {
            name: file.name,
            t: u64::try_from(&t).map_err(|_| Error::Invalid("t exceeds 64 bits"))?,
            b: file.b.into(),
            beta: file.beta.into(),
            xi: file.xi.map(i64::from),
            r: &p - t.pow(2) * 6u8,
            p,
            g1: pair([file.g1.x, file.g1.y])?,
            g2: [pair(file.g2.x)?, pair(file.g2.y)?],
            known_answer: file.known_answer.as_deref().map(number).transpose()?,
        };
        require(curve.g1_on_curve(), "g1 is not on the curve")?;
        require(curve.g2_on_twist(), "g2 is not on the twist")?;
        require(curve.loop_tests_subgroup(), "the Miller loop cannot test G2 membership")?;
        Ok(curve)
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

    /// The kernels accept Q when (6t + 2 + psi - psi^2 + psi^3) Q = 0. That implies Q is in G2 if
    /// this endomorphism's norm is coprime to the cofactor, given psi^2 = trace psi - p.
    fn loop_tests_subgroup(&self) -> bool {
        let (p, t) = (BigInt::from(self.p.clone()), BigInt::from(self.t));
        let trace: BigInt = t.pow(2) * 6 + 1;
        let constant: BigInt = t * 6 + 2 + &p - &trace * &p;
        let linear: BigInt = trace.pow(2) - &trace - &p + 1;
        let norm = constant.pow(2) + &constant * &linear * trace + linear.pow(2) * p;
        norm.gcd(&self.twist_cofactor().into()).is_one()
    }
}
