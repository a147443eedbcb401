//! The files. Each has its parameters, and then as many polynomials as its kind implies.

use alloc::format;
use alloc::vec::Vec;

use scotopic_compute::Error;
use scotopic_protocol::{SetupId, named};

use crate::parameters::{MODULUS_LIMBS, Parameters, YASHE_SETS};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Polynomial,
    YasheCiphertext,
    /// A rounded product, which still needs its key switched.
    YasheProduct,
    YasheEvaluationKey,
    /// Read only on the host.
    YashePublicKey,
    /// Read only on the host.
    YasheSecretKey,
    BfvCiphertext,
    /// The first polynomial for each modulus, then the second for each.
    BfvRelinearisationKey,
}

impl Kind {
    pub const ALL: [Kind; 8] = [
        Kind::Polynomial,
        Kind::YasheCiphertext,
        Kind::YasheProduct,
        Kind::YasheEvaluationKey,
        Kind::YashePublicKey,
        Kind::YasheSecretKey,
        Kind::BfvCiphertext,
        Kind::BfvRelinearisationKey,
    ];

    pub const fn name(self) -> &'static str {
        match self {
            Kind::Polynomial => "polynomial",
            Kind::YasheCiphertext => "yashe-ciphertext",
            Kind::YasheProduct => "yashe-product",
            Kind::YasheEvaluationKey => "yashe-evaluation-key",
            Kind::YashePublicKey => "yashe-public-key",
            Kind::YasheSecretKey => "yashe-secret-key",
            Kind::BfvCiphertext => "bfv-ciphertext",
            Kind::BfvRelinearisationKey => "bfv-relinearisation-key",
        }
    }

    /// The kind of a whole file, if it is one of these.
    pub fn of(file: &[u8]) -> Option<Kind> {
        let header = named::header(file).ok()??;
        Kind::ALL.into_iter().find(|kind| kind.name() == header.curve)
    }

    pub fn polynomials(self, parameters: &Parameters) -> usize {
        match self {
            Kind::YasheEvaluationKey => parameters.digits(),
            Kind::BfvCiphertext => 2,
            Kind::BfvRelinearisationKey => 2 * parameters.digits(),
            _ => 1,
        }
    }

    fn parameters(self, degree: usize, t: u64, stated: [u64; MODULUS_LIMBS]) -> Result<Parameters, Error> {
        match self {
            Kind::Polynomial if t == 0 => Parameters::plain(degree, &stated),
            Kind::Polynomial => Err(Error::malformed("a polynomial has no plaintext modulus")),
            Kind::BfvCiphertext | Kind::BfvRelinearisationKey => {
                let count = stated.iter().rposition(|&factor| factor != 0).map_or(0, |last| last + 1);
                Parameters::bfv(degree, &stated[..count], t)
            }
            _ => {
                let set = YASHE_SETS.iter().find(|set| (set.degree, set.modulus) == (degree, stated));
                let unknown = || Error::refused("bad_parameters", "the degree and modulus are not YASHE's Set I or II");
                Parameters::yashe(set.ok_or_else(unknown)?, t)
            }
        }
    }
}

/// What a file says of its polynomials.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label {
    pub kind: Kind,
    pub setup: SetupId,
    pub parameters: Parameters,
}

/// A file whose coefficients are all below its modulus.
#[derive(Clone, Copy)]
pub struct File<'a> {
    pub label: Label,
    coefficients: &'a [u8],
}

impl Label {
    /// Refuses a file that cannot be used with this one. The names are for the message.
    pub fn check_match(&self, other: &Label, names: [&str; 2]) -> Result<(), Error> {
        let ([this, that], ours, theirs) = (names, self.parameters, other.parameters);
        if ours != theirs {
            let message = format!("the parameters differ: {this} has {ours}, but {that} has {theirs}");
            return Err(Error::refused("wrong_parameters", message));
        } else if self.setup.conflicts_with(other.setup) {
            return Err(Error::refused("wrong_key", format!("{this} and {that} belong to different keys")));
        }
        Ok(())
    }

    /// Of all its polynomials.
    pub fn bytes(&self) -> usize {
        self.kind.polynomials(&self.parameters) * self.parameters.degree() * self.parameters.coefficient_bytes()
    }

    /// A file of these coefficients, which it does not check.
    pub fn write(&self, coefficients: &[u8]) -> Result<Vec<u8>, Error> {
        let Label { kind, setup, parameters } = self;
        let sizes = [parameters.degree() as u64, parameters.plaintext_modulus()].map(u64::to_le_bytes);
        let modulus = parameters.stated.map(u64::to_le_bytes);
        Ok(named::write(kind.name(), *setup, &[sizes.as_flattened(), modulus.as_flattened(), coefficients])?)
    }
}

impl<'a> File<'a> {
    pub fn parse(bytes: &'a [u8], kind: Kind) -> Result<File<'a>, Error> {
        let (setup, mut body) = named::open(bytes, kind.name())?;
        let degree = body.count()?;
        body.reserved(4)?;
        let (t, mut stated) = (u64::from_le_bytes(body.array()?), [0; MODULUS_LIMBS]);
        for limb in &mut stated {
            *limb = u64::from_le_bytes(body.array()?);
        }
        let label = Label { kind, setup, parameters: kind.parameters(degree, t, stated)? };
        let file = File { label, coefficients: body.take(label.bytes())? };
        body.finish()?;
        file.check_range().map(|()| file)
    }

    /// Each is its coefficients from the constant one up, as little-endian integers.
    pub fn polynomials(&self) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        self.coefficients.chunks(self.label.parameters.degree() * self.label.parameters.coefficient_bytes())
    }

    fn check_range(&self) -> Result<(), Error> {
        let parameters = &self.label.parameters;
        let (modulus, degree) = (parameters.modulus(), parameters.degree());
        let (modulus, top) = (&modulus[..parameters.coefficient_bytes() / 8], parameters.coefficient_bytes() / 8 - 1);
        let mut coefficients = self.coefficients.as_chunks::<8>().0.chunks_exact(top + 1);
        // The top limb settles nearly every comparison.
        let excess = coefficients.position(|limbs| {
            u64::from_le_bytes(limbs[top]) >= modulus[top]
                && limbs.iter().rev().map(|&limb| u64::from_le_bytes(limb)).ge(modulus.iter().rev().copied())
        });
        excess.map_or(Ok(()), |index| {
            let message =
                format!("coefficient {} of polynomial {} is not below the modulus", index % degree, index / degree);
            Err(Error::refused("bad_value", message))
        })
    }
}
