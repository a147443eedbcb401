//! Numbers in the clear, and python-paillier's form of them: an integer times a power of 16.

use std::str::FromStr;

use num_bigint::{BigInt, BigUint};
use num_traits::{Float, One, Signed, Zero};
use scotopic_text::{self as text, Numeral};

use crate::Error;
use crate::error::invalid;

/// More than any modulus has. Reading them takes quadratic time.
const MAX_DIGITS: usize = 4000;

#[derive(Clone, Debug, PartialEq)]
pub enum Number {
    Integer(BigInt),
    /// Finite.
    Float(f64),
}

/// Decimal digits alone.
pub(crate) fn natural(text: &str) -> Option<BigUint> {
    (text.len() <= MAX_DIGITS && text.bytes().all(|byte| byte.is_ascii_digit())).then(|| text.parse().ok())?
}

impl FromStr for Number {
    type Err = Error;

    /// Digits alone are an exact integer. With a point or an exponent they are the nearest double.
    fn from_str(text: &str) -> Result<Number, Error> {
        Ok(Number::read(&Numeral::parse(text)?)?)
    }
}

impl<T: Into<BigInt>> From<T> for Number {
    fn from(integer: T) -> Number {
        Number::Integer(integer.into())
    }
}

impl Number {
    pub(crate) fn read(numeral: &Numeral) -> Result<Number, text::Error> {
        match numeral.is_bare() {
            true => numeral.to_integer(MAX_DIGITS).map(Number::Integer),
            false => numeral.to_f64().map(Number::Float),
        }
    }

    /// m and e for which it is m 2^e.
    fn binary(&self) -> (BigInt, i32) {
        match *self {
            Number::Integer(ref integer) => (integer.clone(), 0),
            Number::Float(0.0) => (BigInt::zero(), 0),
            Number::Float(float) => {
                let (mantissa, exponent, sign) = float.integer_decode();
                let zeros = mantissa.trailing_zeros();
                (BigInt::from(mantissa >> zeros) * sign, i32::from(exponent) + zeros as i32)
            }
        }
    }

    /// The largest power of 16 that it needs: zero for an integer, and less for any float.
    pub(crate) fn exponent(&self) -> i32 {
        match self {
            Number::Integer(_) => 0,
            Number::Float(_) => self.binary().1.div_euclid(4).min(-1),
        }
    }

    /// The nearest integer to it over 16^`exponent`.
    pub(crate) fn mantissa(&self, exponent: i32) -> BigInt {
        let (mantissa, own) = self.binary();
        match own - 4 * exponent {
            shift @ 0.. => mantissa << shift,
            shift => nearest(&mantissa, &(BigInt::one() << -shift)),
        }
    }

    /// m and d for which it is written m / 10^d, in the fewest digits that name this double.
    fn written(&self) -> (BigInt, usize) {
        match self {
            Number::Integer(integer) => (integer.clone(), 0),
            Number::Float(float) => {
                let text = float.to_string();
                let (whole, fraction) = text.split_once('.').unwrap_or((&text, ""));
                ([whole, fraction].concat().parse().unwrap_or_default(), fraction.len())
            }
        }
    }

    pub(crate) fn decimals(&self) -> usize {
        self.written().1
    }

    /// The nearest integer to it times 10^`decimals`.
    pub(crate) fn scaled(&self, decimals: usize) -> BigInt {
        let ((digits, own), ten) = (self.written(), BigInt::from(10));
        nearest(&(digits * ten.pow(decimals as u32)), &ten.pow(own as u32))
    }

    /// A float counts only if it is whole, and too small to have been rounded.
    pub(crate) fn to_integer(&self) -> Result<BigInt, Error> {
        match *self {
            Number::Float(float) if float.fract() != 0.0 => Err(invalid(format!("{float} is not an integer"))),
            Number::Float(float) if float.abs() >= 1e15 => {
                Err(invalid(format!("{float:e} may have been rounded; write out all its digits")))
            }
            _ => Ok(self.mantissa(0)),
        }
    }

    /// `mantissa` times 16^`exponent`. As in python-paillier, a negative exponent gives the nearest double.
    pub(crate) fn decode(mantissa: &BigInt, exponent: i32) -> Result<Number, Error> {
        if exponent >= 0 {
            return Ok(Number::Integer(mantissa << (4 * exponent)));
        }
        let float = exact(mantissa, exponent).parse().ok().filter(|float: &f64| float.is_finite());
        float
            .map(Number::Float)
            .ok_or_else(|| Error::Overflow("a result is too large for a float; is the key wrong?".into()))
    }
}

/// As Python prints it.
impl std::fmt::Display for Number {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Number::Integer(integer) => write!(f, "{integer}"),
            Number::Float(float) => match format!("{float:?}").split_once('e') {
                Some((digits, exponent)) => write!(f, "{digits}e{:+03}", exponent.parse::<i32>().unwrap_or_default()),
                None => write!(f, "{float:?}"),
            },
        }
    }
}

/// The quotient, with halves rounded away from zero.
fn nearest(numerator: &BigInt, denominator: &BigInt) -> BigInt {
    (numerator + numerator.signum() * (denominator >> 1)) / denominator
}

/// Every digit of `mantissa` times 16^`exponent`.
pub(crate) fn exact(mantissa: &BigInt, exponent: i32) -> String {
    match exponent.unsigned_abs() {
        size if exponent >= 0 => (mantissa << (4 * size)).to_string(),
        size => decimal(&(mantissa * BigInt::from(625).pow(size)), 4 * size as usize),
    }
}

/// `digits` over 10^`decimals`, without zeros at the end of a fraction.
pub(crate) fn decimal(digits: &BigInt, decimals: usize) -> String {
    let padded = format!("{:0>1$}", digits.magnitude().to_string(), decimals + 1);
    let (whole, fraction) = padded.split_at(padded.len() - decimals);
    let fraction = fraction.trim_end_matches('0');
    [if digits.is_negative() { "-" } else { "" }, whole, if fraction.is_empty() { "" } else { "." }, fraction].concat()
}

#[cfg(test)]
mod tests {
    use rand::rngs::StdRng;
    use rand::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn every_double_is_encoded_exactly() {
        let mut random = StdRng::seed_from_u64(1);
        let drawn = (0..300).map(|_| f64::from_bits(random.r#gen())).filter(|float| float.is_finite());
        for number in drawn.chain([0.0, 0.1, -451.5, f64::MAX, 5e-324]).map(Number::Float) {
            let exponent = number.exponent();
            assert_eq!(Number::decode(&number.mantissa(exponent), exponent).unwrap(), number);
        }
    }

    #[test]
    fn numbers_are_read_and_printed_as_in_python() {
        let big = "-123456789012345678901234567891";
        for (text, printed) in
            [("3320.", "3320.0"), ("1e16", "1e+16"), ("-1.5e-5", "-1.5e-05"), ("0,25", "0.25"), ("+7", "7"), (big, big)]
        {
            assert_eq!(text.parse::<Number>().unwrap().to_string(), printed);
        }
        for text in ["", "nan", "inf", "1e999", "1_000", "--1", "0x10"] {
            assert!(text.parse::<Number>().is_err(), "{text}");
        }
    }

    #[test]
    fn rounding_is_to_the_nearest() {
        assert_eq!(
            [1.005, -1.005, 0.004].map(|float| Number::Float(float).scaled(2)),
            [101, -101, 0].map(BigInt::from)
        );
        assert_eq!([0.1, -0.1].map(|float| Number::Float(float).mantissa(-1)), [2, -2].map(BigInt::from));
        assert_eq!([(-50, 4), (1200, 2)].map(|(digits, places)| decimal(&digits.into(), places)), ["-0.005", "12"]);
    }
}
