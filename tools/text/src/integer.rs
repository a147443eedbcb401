//! One integer, read exactly or not at all.

use std::fmt;

use serde::de::{self, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::excerpt;

/// Reads `3`, `+3`, `3.0`, `3,0` or `3.000e+00`. The error says what is wrong with `text`.
pub(crate) fn parse(text: &str) -> Result<i64, String> {
    let refuse = |why: &str| Err(format!("{} {why}", excerpt(text)));
    let plain = text.trim().replace('\u{2212}', "-");
    let (mantissa, exponent) = plain.split_once(['e', 'E']).unwrap_or((&plain, ""));
    let (whole, fraction) = mantissa.split_once(['.', ',']).unwrap_or((mantissa, ""));
    let unsigned = whole.strip_prefix(['-', '+']).unwrap_or(whole);
    let digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let shift = match exponent.parse::<usize>() {
        Ok(shift) => Some(shift),
        Err(_) => (mantissa == plain).then_some(0),
    };
    let Some(shift) = shift.filter(|_| !unsigned.is_empty() && digits(unsigned) && digits(fraction)) else {
        return refuse("is not an integer");
    };
    if mantissa == plain && fraction.len() == 3 && unsigned.len() <= 3 && unsigned != "0" {
        return refuse("could have decimals or a thousands separator; write it with digits alone");
    }
    // Spreadsheets shorten long numbers to 1.23457E+11.
    let Some((moved, decimals)) = fraction.split_at_checked(shift) else {
        return refuse("may have been rounded; write out all its digits");
    };
    if decimals.bytes().any(|digit| digit != b'0') {
        return refuse("is not an integer");
    }
    (format!("{whole}{moved}").parse()).or_else(|_| refuse("does not fit in 64 bits"))
}

/// In JSON, a number or a string.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Integer(pub i64);

impl Integer {
    pub fn serialize_as_string<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&self.0)
    }
}

impl From<Integer> for i64 {
    fn from(integer: Integer) -> i64 {
        integer.0
    }
}

impl<'de> Deserialize<'de> for Integer {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(IntegerVisitor).map(Integer)
    }
}

struct IntegerVisitor;

impl<'de> Visitor<'de> for IntegerVisitor {
    type Value = i64;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an integer")
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<i64, E> {
        Ok(value)
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<i64, E> {
        self.visit_str(&value.to_string())
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<i64, E> {
        if value.fract() != 0.0 {
            Err(E::custom(format!("{value} is not an integer")))
        } else if value.abs() >= 1e15 {
            Err(E::custom(format!("{value:e} may have been rounded; write it with digits alone")))
        } else {
            Ok(value as i64)
        }
    }

    /// A number such as 3.0 arrives as a map if any crate in the build turns on serde_json's
    /// `arbitrary_precision`.
    fn visit_map<A: de::MapAccess<'de>>(self, map: A) -> Result<i64, A::Error> {
        let number = serde_json::Number::deserialize(de::value::MapAccessDeserializer::new(map));
        match number.ok().and_then(|number| number.as_f64()) {
            Some(value) => self.visit_f64(value),
            None => Err(de::Error::custom("expected an integer")),
        }
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<i64, E> {
        parse(text).map_err(E::custom)
    }
}
