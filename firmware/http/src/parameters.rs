//! The values in a request's path and query.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::str::FromStr;

use crate::Refusal;

/// Decoded values, by name.
#[derive(Clone, Debug, Default)]
pub struct Parameters(pub Vec<(&'static str, String)>);

impl Parameters {
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|(given, _)| *given == name).map(|(_, value)| value.as_str())
    }

    /// `advice` is the refusal of one that is missing or empty.
    pub fn require(&self, name: &str, advice: &str) -> Result<&str, Refusal> {
        self.get(name).filter(|value| !value.is_empty()).ok_or_else(|| Refusal::bad_parameter(advice))
    }

    pub fn flag(&self, name: &str) -> Result<bool, Refusal> {
        Ok(self.parse(name, format_args!("true or false"))?.unwrap_or(false))
    }

    /// `T` is an unsigned integer.
    pub fn number<T: FromStr>(&self, name: &str) -> Result<Option<T>, Refusal> {
        self.parse(name, format_args!("a whole number below 2^{}", 8 * size_of::<T>()))
    }

    fn parse<T: FromStr>(&self, name: &str, expected: core::fmt::Arguments) -> Result<Option<T>, Refusal> {
        let refusal = |text| Refusal::bad_parameter(format!("{name} must be {expected}, not {text:?}"));
        self.get(name).map(|text| text.parse().map_err(|_| refusal(text))).transpose()
    }
}
