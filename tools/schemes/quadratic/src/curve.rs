//! The choice of a curve at run time.

use std::fmt;
use std::str::FromStr;

use ark_ec::pairing::Pairing;
use scotopic_protocol::{Header, SetupId};

use crate::Error;
use crate::ark::{element_bytes, with_engine};
use crate::names::NAMES;

/// One of the built-in curves. Parse it from its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Curve(&'static str);

impl Curve {
    /// The paper's, of about 100 bits. It is for comparisons.
    pub const PAPER: Curve = Curve(<crate::ark::Bn254Beuchat as crate::ark::Engine>::NAME);
    /// The one to deploy, of about 126 bits.
    pub const RECOMMENDED: Curve = Curve(<crate::ark::Bls12381 as crate::ark::Engine>::NAME);
    /// That of a new set-up.
    pub const DEFAULT: Curve = Curve::RECOMMENDED;

    pub fn all() -> impl Iterator<Item = Curve> {
        NAMES.iter().copied().map(Curve)
    }

    pub fn name(self) -> &'static str {
        self.0
    }

    /// What to write in place of a name that other libraries give to one of these curves.
    pub fn hint(name: &str) -> Option<String> {
        crate::names::hint(name)
    }

    /// The header of a file on this curve.
    pub fn header(self, setup: SetupId) -> Header<'static> {
        Header {
            curve: self.0,
            element_bytes: with_engine!(self, E => element_bytes::<<E as Pairing>::BaseField>()),
            setup,
        }
    }

    /// The curve of a file.
    pub fn of(header: Header<'_>) -> Result<Curve, Error> {
        let curve: Curve = header.curve.parse()?;
        if curve.header(header.setup) != header {
            let fault = "its field elements are not of its curve's size";
            return Err(scotopic_protocol::Error::Malformed(fault).into());
        }
        Ok(curve)
    }
}

impl Default for Curve {
    fn default() -> Self {
        Curve::DEFAULT
    }
}

impl FromStr for Curve {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let known = Curve::all().find(|curve| curve.0 == name);
        known.ok_or_else(|| Error::UnknownCurve(name.into()))
    }
}

impl fmt::Display for Curve {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}
