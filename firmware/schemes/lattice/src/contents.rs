//! What a ciphertext says in public of its plaintext, and what follows from that for a sum or a product.

use alloc::format;

use scotopic_compute::Error;
use scotopic_protocol::file::Reader;

use crate::parameters::{Family, Parameters};

/// What a plaintext's values are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Packing {
    /// They add and multiply one by one. t must be a prime that is 1 modulo 2n.
    Slots = 1,
    /// Those of a polynomial modulo X^n + 1.
    Coefficients = 2,
}

impl Packing {
    pub const fn name(self) -> &'static str {
        match self {
            Packing::Slots => "slots",
            Packing::Coefficients => "coefficients",
        }
    }
}

/// It shows that the values are integers which have not wrapped around t.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bound {
    /// No value's is larger. From 1 to [`Parameters::largest_magnitude`].
    pub magnitude: u64,
    /// The values after so many are zero. From 1 to n.
    pub length: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Contents {
    pub packing: Packing,
    /// Without one, the values are residues modulo t.
    pub bound: Option<Bound>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Add,
    Multiply,
}

/// The code of a refusal to compute what might wrap around t.
pub const OVERFLOW: &str = "overflow";

impl Operation {
    /// The contents of the result. It has a bound if both operands have one, and is refused if that is too large for t.
    pub fn contents(self, operands: [Option<Contents>; 2], parameters: &Parameters) -> Result<Option<Contents>, Error> {
        let [Some(a), Some(b)] = operands else {
            return Ok(operands[0].or(operands[1]).map(Contents::modular));
        };
        if a.packing != b.packing {
            let message = format!("the first operand holds {}, and the second {}", a.packing.name(), b.packing.name());
            return Err(Error::unprocessable("wrong_parameters", message));
        }
        let bound = a.bound.zip(b.bound).map(|(x, y)| self.bound(a.packing, [x, y], parameters));
        Ok(Some(Contents { packing: a.packing, bound: bound.transpose()? }))
    }

    fn bound(self, packing: Packing, [a, b]: [Bound; 2], parameters: &Parameters) -> Result<Bound, Error> {
        let ([x, y], shorter) = ([a.magnitude, b.magnitude].map(u128::from), a.length.min(b.length));
        let (magnitude, length) = match (self, packing) {
            (Operation::Add, _) => (x + y, a.length.max(b.length)),
            (Operation::Multiply, Packing::Slots) => (x * y, shorter),
            // A coefficient of the product has a term for each of the shorter factor's, at most.
            (Operation::Multiply, Packing::Coefficients) => {
                ((x * y).saturating_mul(shorter as u128), parameters.degree().min(a.length + b.length - 1))
            }
        };
        let (t, largest) = (parameters.plaintext_modulus(), parameters.largest_magnitude());
        if magnitude > largest.into() {
            let message = format!(
                "the result might wrap: operands with the bounds {x} and {y} could give {magnitude}, and the plaintext \
                 modulus {t} holds magnitudes up to {largest}"
            );
            return Err(Error::unprocessable(OVERFLOW, message));
        }
        Ok(Bound { magnitude: magnitude as u64, length })
    }
}

impl Contents {
    /// The same values, as residues.
    pub fn modular(self) -> Contents {
        Contents { bound: None, ..self }
    }

    pub(crate) fn parse(body: &mut Reader, parameters: &Parameters) -> Result<Contents, Error> {
        let (magnitude, length) = (u64::from_le_bytes(body.array()?), body.count()?);
        let packing = match body.count()? {
            1 if parameters.family() == Family::Bfv => Packing::Slots,
            2 => Packing::Coefficients,
            _ => return Err(Error::malformed("its packing is not one that its scheme has")),
        };
        let fits =
            (1..=parameters.largest_magnitude()).contains(&magnitude) && (1..=parameters.degree()).contains(&length);
        if !fits && (magnitude, length) != (0, 0) {
            return Err(Error::malformed("its bound does not fit its parameters"));
        }
        Ok(Contents { packing, bound: fits.then_some(Bound { magnitude, length }) })
    }

    pub(crate) fn to_bytes(self) -> [u8; 16] {
        let Bound { magnitude, length } = self.bound.unwrap_or(Bound { magnitude: 0, length: 0 });
        (u128::from(magnitude) | u128::from(length as u32) << 64 | (self.packing as u128) << 96).to_le_bytes()
    }
}
