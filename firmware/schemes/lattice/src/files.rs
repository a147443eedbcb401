//! The files. Each has its parameters, perhaps its [`Contents`], and then as many polynomials as its kind implies.

use alloc::format;
use alloc::vec::Vec;

use scotopic_compute::Error;
use scotopic_protocol::file::Reader;
use scotopic_protocol::{SetupId, named};

use crate::contents::Contents;
use crate::limbs::{Limb, with_size};
use crate::parameters::{MODULUS_LIMBS, Parameters, YASHE_SETS};

/// The version of a ciphertext that states its contents. Every other file has version 1.
const WITH_CONTENTS: u16 = 2;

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
    /// Only a label, in a file of the `fhe` crate's form.
    BfvPublicKey,
    /// Only a label, in a file of the `fhe` crate's form.
    BfvSecretKey,
    /// Only a label, in a file of the `fhe` crate's form.
    BfvRotationKey,
    /// A [`Circuit`](crate::circuit::Circuit), and no polynomials of its own.
    BfvCircuit,
    YasheCircuit,
}

impl Kind {
    pub const ALL: [Kind; 13] = [
        Kind::Polynomial,
        Kind::YasheCiphertext,
        Kind::YasheProduct,
        Kind::YasheEvaluationKey,
        Kind::YashePublicKey,
        Kind::YasheSecretKey,
        Kind::BfvCiphertext,
        Kind::BfvRelinearisationKey,
        Kind::BfvPublicKey,
        Kind::BfvSecretKey,
        Kind::BfvRotationKey,
        Kind::BfvCircuit,
        Kind::YasheCircuit,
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
            Kind::BfvPublicKey => "bfv-public-key",
            Kind::BfvSecretKey => "bfv-secret-key",
            Kind::BfvRotationKey => "bfv-rotation-key",
            Kind::BfvCircuit => "bfv-circuit",
            Kind::YasheCircuit => "yashe-circuit",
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
            Kind::BfvCiphertext | Kind::BfvPublicKey => 2,
            Kind::BfvRelinearisationKey => 2 * parameters.digits(),
            _ => 1,
        }
    }

    fn newest_version(self) -> u16 {
        match self {
            Kind::YasheCiphertext | Kind::YasheProduct | Kind::BfvCiphertext => WITH_CONTENTS,
            _ => 1,
        }
    }

    fn parameters(self, degree: usize, t: u64, stated: [u64; MODULUS_LIMBS]) -> Result<Parameters, Error> {
        match self {
            Kind::Polynomial if t == 0 => Parameters::plain(degree, &stated),
            Kind::Polynomial => Err(Error::malformed("a polynomial has no plaintext modulus")),
            Kind::BfvCiphertext
            | Kind::BfvRelinearisationKey
            | Kind::BfvPublicKey
            | Kind::BfvSecretKey
            | Kind::BfvRotationKey
            | Kind::BfvCircuit => {
                let count = stated.iter().rposition(|&factor| factor != 0).map_or(0, |last| last + 1);
                Parameters::bfv(degree, &stated[..count], t)
            }
            _ => {
                let set = YASHE_SETS.iter().find(|set| (set.degree, set.modulus) == (degree, stated));
                let unknown =
                    || Error::unprocessable("bad_parameters", "the degree and modulus are not YASHE's Set I or II");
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
    /// A ciphertext that does not state them holds residues.
    pub contents: Option<Contents>,
    pub(crate) coefficients: &'a [u8],
}

impl Label {
    /// Refuses a file that cannot be used with this one. The names are for the message.
    pub fn check_match(&self, other: &Label, names: [&str; 2]) -> Result<(), Error> {
        let ([this, that], ours, theirs) = (names, self.parameters, other.parameters);
        if ours != theirs {
            let message = format!("the parameters differ: {this} has {ours}, but {that} has {theirs}");
            return Err(Error::unprocessable("wrong_parameters", message));
        } else if self.setup.conflicts_with(other.setup) {
            return Err(Error::unprocessable("wrong_key", format!("{this} and {that} belong to different keys")));
        }
        Ok(())
    }

    /// This label, with the other's set-up if it names none itself.
    pub fn joined(self, other: &Label) -> Label {
        Label { setup: if self.setup.is_known() { self.setup } else { other.setup }, ..self }
    }

    /// Of all its polynomials.
    pub fn bytes(&self) -> usize {
        self.kind.polynomials(&self.parameters) * self.parameters.degree() * self.parameters.coefficient_bytes()
    }

    /// A file of these coefficients, which it does not check.
    pub fn write(&self, coefficients: &[u8]) -> Result<Vec<u8>, Error> {
        self.write_with(None, coefficients)
    }

    /// As [`Self::write`], for a ciphertext that may state its contents.
    pub fn write_with(&self, contents: Option<Contents>, coefficients: &[u8]) -> Result<Vec<u8>, Error> {
        self.write_with_room(contents, coefficients, 0)
    }

    /// A file that ends in `room` bytes of zero, after any coefficients.
    pub(crate) fn write_with_room(
        &self,
        contents: Option<Contents>,
        coefficients: &[u8],
        room: usize,
    ) -> Result<Vec<u8>, Error> {
        let Label { kind, setup, parameters } = self;
        let sizes = [parameters.degree() as u64, parameters.plaintext_modulus()].map(u64::to_le_bytes);
        let (modulus, contents) = (parameters.stated.map(u64::to_le_bytes), contents.map(Contents::to_bytes));
        let parts = [sizes.as_flattened(), modulus.as_flattened(), contents.as_slice().as_flattened(), coefficients];
        Ok(named::write_with_room(
            kind.name(),
            if contents.is_some() { WITH_CONTENTS } else { 1 },
            *setup,
            &parts,
            room,
        )?)
    }

    /// From a file that was written with no coefficients.
    pub fn parse_alone(bytes: &[u8], kind: Kind) -> Result<(Label, Option<Contents>), Error> {
        let (label, contents, rest) = Label::open(bytes, kind)?;
        rest.finish()?;
        Ok((label, contents))
    }

    pub(crate) fn open(bytes: &[u8], kind: Kind) -> Result<(Label, Option<Contents>, Reader<'_>), Error> {
        let (version, setup, mut body) = named::open_up_to(bytes, kind.name(), kind.newest_version())?;
        let degree = body.count()?;
        body.reserved(4)?;
        let (t, mut stated) = (u64::from_le_bytes(body.array()?), [0; MODULUS_LIMBS]);
        for limb in &mut stated {
            *limb = u64::from_le_bytes(body.array()?);
        }
        let parameters = kind.parameters(degree, t, stated)?;
        let contents = (version == WITH_CONTENTS).then(|| Contents::parse(&mut body, &parameters)).transpose()?;
        Ok((Label { kind, setup, parameters }, contents, body))
    }
}

impl<'a> File<'a> {
    pub fn parse(bytes: &'a [u8], kind: Kind) -> Result<File<'a>, Error> {
        let (label, contents, mut body) = Label::open(bytes, kind)?;
        let coefficients = body.take(label.bytes())?;
        body.finish()?;
        File::checked(label, contents, coefficients)
    }

    pub(crate) fn checked(label: Label, contents: Option<Contents>, coefficients: &'a [u8]) -> Result<File<'a>, Error> {
        let file = File { label, contents, coefficients };
        file.check_range().map(|()| file)
    }

    /// The same ciphertext, as a file that states these contents.
    pub fn stating(&self, contents: Option<Contents>) -> Result<Vec<u8>, Error> {
        self.label.write_with(contents, self.coefficients)
    }

    /// Each is its coefficients from the constant one up, as little-endian integers.
    pub fn polynomials(&self) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        self.coefficients.chunks(self.label.parameters.degree() * self.label.parameters.coefficient_bytes())
    }

    fn check_range(&self) -> Result<(), Error> {
        let parameters = &self.label.parameters;
        let (modulus, degree) = (parameters.modulus(), parameters.degree());
        let limbs = self.coefficients.as_chunks().0;
        let excess = with_size!(parameters.coefficient_bytes(), SIZE => first_excess::<SIZE>(limbs, &modulus));
        excess.map_or(Ok(()), |index| {
            let message =
                format!("coefficient {} of polynomial {} is not below the modulus", index % degree, index / degree);
            Err(Error::unprocessable("bad_value", message))
        })
    }
}

/// The first coefficient that is not below the modulus.
fn first_excess<const SIZE: usize>(limbs: &[Limb], modulus: &[u64]) -> Option<usize> {
    const BLOCK: usize = 16;
    let is_excess = |limbs: &[Limb; SIZE]| limbs.map(u64::from_le_bytes).iter().rev().ge(modulus[..SIZE].iter().rev());
    // The top limbs settle nearly every block. A degree is a whole number of them.
    let blocks = limbs.as_chunks::<SIZE>().0.as_chunks::<BLOCK>().0.iter().enumerate();
    let mut doubtful =
        blocks.filter(|(_, block)| block.iter().any(|limbs| u64::from_le_bytes(limbs[SIZE - 1]) >= modulus[SIZE - 1]));
    doubtful.find_map(|(index, block)| Some(index * BLOCK + block.iter().position(is_excess)?))
}
