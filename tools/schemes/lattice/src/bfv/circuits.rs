//! BFV's part in a circuit: its slots, and its keys for rotations.

use fhe::bfv::{EvaluationKeyBuilder, Plaintext};
use fhe::proto::bfv as proto;
use fhe_math::rq::Poly;
use fhe_math::rq::traits::TryConvertFrom;
use fhe_rand::SeedableRng;
use fhe_rand::rngs::StdRng;
use fhe_traits::{FheEncoder, Serialize};
use rand::{CryptoRng, Rng};
use scotopic_protocol::SetupId;
use scotopic_protocol::file::MAGIC;

use super::convert::decode;
use super::{Context, SecretKey, stamp};
use crate::circuit::{RELINEARISATION, Scheme};
use crate::{Bound, Contents, Error, File, Kind, Label, Packing};

const WHAT: &str = "a rotation key";
/// Every step up to this has a key, so that a matrix's baby steps share one cut into digits.
const BABY_STEPS: usize = 8;

impl Context {
    /// The library's evaluation key: for a swap, for small steps, and for each power of two in either direction.
    pub fn rotation_key(&self, secret: &SecretKey, rng: &mut (impl Rng + CryptoRng)) -> Result<Vec<u8>, Error> {
        let (mut builder, half) = (EvaluationKeyBuilder::new(&secret.library)?, self.parameters.degree() / 2);
        builder.enable_row_rotation()?;
        for step in (0..half.ilog2()).flat_map(|power| [1 << power, half - (1 << power)]).chain(1..BABY_STEPS) {
            builder.enable_column_rotation(step)?;
        }
        let key = builder.build(&mut StdRng::from_seed(rng.r#gen()))?;
        stamp::write(self.label(Kind::BfvRotationKey, secret.label.setup), None, &key.to_bytes())
    }

    /// A ciphertext in the library's form, which now says in public that its values after so many are zero.
    pub fn stating_length(&self, ciphertext: &[u8], length: usize) -> Result<Vec<u8>, Error> {
        let ours = self.import_ciphertext(ciphertext)?;
        let file = File::parse(&ours, Kind::BfvCiphertext)?;
        let stated = |own: Contents| Some(Contents { bound: Some(Bound { length, ..own.bound? }), ..own });
        let fault = || Error::Values("residues have no bound, and so cannot state their length".into());
        self.export_ciphertext(&file.stating(Some(file.contents.and_then(stated).ok_or_else(fault)?))?)
    }
}

pub struct Evaluator<'a> {
    context: &'a Context,
    packing: Packing,
    setup: SetupId,
    relinearisation: Option<Vec<u8>>,
    rotations: Option<(Label, proto::EvaluationKey)>,
}

impl<'a> Evaluator<'a> {
    /// With no key yet.
    pub fn new(context: &'a Context, packing: Packing) -> Evaluator<'a> {
        Evaluator { context, packing, setup: SetupId::UNKNOWN, relinearisation: None, rotations: None }
    }

    /// In either form.
    pub fn add_relinearisation_key(&mut self, bytes: &[u8]) -> Result<(), Error> {
        let key = if bytes.starts_with(&MAGIC) { bytes.into() } else { self.context.import_key(bytes)? };
        self.join(File::parse(&key, Kind::BfvRelinearisationKey)?.label)?;
        self.relinearisation = Some(key);
        Ok(())
    }

    /// Any of the library's evaluation keys.
    pub fn add_rotation_key(&mut self, bytes: &[u8]) -> Result<(), Error> {
        let (label, _) = self.context.stamp(WHAT, bytes, Kind::BfvRotationKey)?;
        self.rotations = Some((Label { kind: Kind::BfvRelinearisationKey, ..label }, decode(WHAT, bytes)?));
        self.join(label)
    }

    fn join(&mut self, other: Label) -> Result<(), Error> {
        self.label().check_match(&other, ["the other files", "this key"])?;
        self.setup = self.label().joined(&other).setup;
        Ok(())
    }
}

impl Scheme for Evaluator<'_> {
    fn label(&self) -> Label {
        self.context.label(Kind::BfvCircuit, self.setup)
    }

    fn packing(&self) -> Packing {
        self.packing
    }

    fn encode(&self, residues: Vec<u64>) -> Result<Vec<u64>, Error> {
        let library = &self.context.library;
        let plaintext = Plaintext::try_encode(&residues, self.context.encoding(self.packing)?, library)?;
        let polynomial = Poly::try_convert_from(&plaintext, library.context_at_level(0)?, true, None)?;
        // t is below the first modulus.
        Ok(Vec::<u64>::from(&polynomial)[..residues.len()].into())
    }

    fn rotations(&self) -> Vec<usize> {
        let keys = self.rotations.iter().flat_map(|(_, keys)| &keys.gk).map(|key| key.exponent as usize);
        let mut exponents = Vec::from_iter(keys.filter(|&exponent| exponent != RELINEARISATION));
        exponents.sort_unstable();
        exponents
    }

    fn key(&self, exponent: usize) -> Result<Vec<u8>, Error> {
        let rotation =
            self.rotations.iter().filter(|_| exponent != RELINEARISATION).find_map(|(label, keys)| {
                Some((*label, keys.gk.iter().find(|key| key.exponent as usize == exponent)?))
            });
        let lack = || Error::Values("the expression multiplies ciphertexts, and so needs a relinearisation key".into());
        match rotation {
            Some((label, key)) => self.context.switching_key(WHAT, label, &key.ksk.clone().unwrap_or_default()),
            None => self.relinearisation.clone().ok_or_else(lack),
        }
    }
}
