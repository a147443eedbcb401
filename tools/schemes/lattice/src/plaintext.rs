//! Between a user's integers and residues modulo t.

use scotopic_lattice::contents::{Bound, Contents, Packing};

use crate::{Error, Parameters};

/// The largest magnitudes of the signed integer types.
const TYPES: [u64; 4] = [1 << 7, 1 << 15, 1 << 31, 1 << 63];

/// What a new ciphertext says in public of the size of its values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Range {
    /// The largest magnitude of the smallest integer type that holds them, of 8, 16, 32 or 64 bits.
    #[default]
    IntegerType,
    /// That no magnitude is above this.
    Bound(u64),
    /// Nothing. They are residues modulo t, and so is whatever is computed from them.
    Modular,
}

/// A ciphertext's n values.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Decrypted {
    /// Integers if there is a bound, and otherwise residues from 0 to t - 1.
    pub values: Vec<i64>,
    pub bound: Option<Bound>,
    /// How often the noise could double before it spoilt a value. At least 1.
    pub spare_bits: u64,
    pub plaintext_modulus: u64,
}

impl Decrypted {
    pub(crate) fn new(
        residues: Vec<u64>,
        contents: Option<Contents>,
        spare_bits: u64,
        parameters: &Parameters,
    ) -> Result<Decrypted, Error> {
        let (t, bound) = (parameters.plaintext_modulus(), contents.and_then(|contents| contents.bound));
        let value = |(index, residue): (usize, u64)| {
            let Some(Bound { magnitude, length }) = bound else { return Ok(residue as i64) };
            let value = residue as i64 - if residue > t / 2 { t as i64 } else { 0 };
            let most = if index < length { magnitude } else { 0 };
            (value.unsigned_abs() <= most).then_some(value).ok_or(Error::BeyondBound(index))
        };
        let values = residues.into_iter().enumerate().map(value).collect::<Result<_, _>>()?;
        Ok(Decrypted { values, bound, spare_bits, plaintext_modulus: t })
    }

    /// The values from 0 to t - 1.
    pub fn residues(&self) -> Vec<u64> {
        self.values.iter().map(|value| value.rem_euclid(self.plaintext_modulus as i64) as u64).collect()
    }
}

/// The values as n residues, with zeros after them, and what their ciphertext is to say of them.
pub(crate) fn encode(
    values: &[i64],
    packing: Packing,
    range: Range,
    parameters: &Parameters,
) -> Result<(Vec<u64>, Contents), Error> {
    let (degree, t) = (parameters.degree(), parameters.plaintext_modulus());
    if values.len() > degree {
        return Err(Error::Values(format!("there are {} values, and a ciphertext holds {degree}", values.len())));
    }
    // Only a product of polynomials needs to know how many values there are.
    let length = if packing == Packing::Slots { degree } else { values.len().max(1) };
    let bound = magnitude(values, range, parameters)?.map(|magnitude| Bound { magnitude, length });
    let residues = (0..degree).map(|i| values.get(i).map_or(0, |value| value.rem_euclid(t as i64) as u64));
    Ok((residues.collect(), Contents { packing, bound }))
}

fn magnitude(values: &[i64], range: Range, parameters: &Parameters) -> Result<Option<u64>, Error> {
    let (t, largest) = (parameters.plaintext_modulus(), parameters.largest_magnitude());
    let above = |most: u64| values.iter().position(|value| value.unsigned_abs() > most);
    let too_large = |what: String| Err(Error::TooLarge { what, plaintext_modulus: t, largest });
    match range {
        Range::Modular => match above(t - 1) {
            Some(index) => {
                Err(Error::Values(format!("value {index} is not below the plaintext modulus {t} in magnitude")))
            }
            None => Ok(None),
        },
        Range::Bound(0) => Err(Error::Values("a bound must be at least 1".into())),
        Range::Bound(bound) if bound > largest => too_large(format!("the bound {bound}")),
        Range::Bound(bound) => match above(bound) {
            Some(index) => Err(Error::Values(format!("value {index} is above the bound {bound} in magnitude"))),
            None => Ok(Some(bound)),
        },
        Range::IntegerType => match above(largest) {
            Some(index) => too_large(format!("value {index}")),
            None if largest == 0 => too_large("any bound".into()),
            None => Ok(TYPES.into_iter().find(|&most| above(most).is_none()).map(|most| most.min(largest))),
        },
    }
}
