//! An integer in a field of a JSON file, read exactly or not at all.

use std::fmt;

use serde::de::{self, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::Numeral;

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
        Numeral::parse(text.trim()).and_then(|number| number.to_i64()).map_err(E::custom)
    }
}
