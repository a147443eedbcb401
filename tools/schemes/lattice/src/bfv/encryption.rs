//! Keys, encryption and decryption: the library's, with the checks that it leaves out.

use fhe::bfv::traits::TryConvertFrom as _;
use fhe::bfv::{self as library, Encoding, Plaintext, RelinearizationKey};
use fhe::proto::bfv as proto;
use fhe_math::rq::traits::TryConvertFrom as _;
use fhe_math::rq::{Poly, Representation};
use fhe_rand::SeedableRng;
use fhe_rand::rngs::StdRng;
use fhe_traits::{DeserializeParametrized, FheDecoder, FheDecrypter, FheEncoder, FheEncrypter, Serialize};
use num_bigint::BigUint;
use rand::{CryptoRng, Rng};
use scotopic_protocol::SetupId;
use scotopic_protocol::file::MAGIC;
use zeroize::Zeroizing;

use super::convert::decode;
use super::{Context, MAX_VARIANCE, has_slots, largest_plaintext_modulus, stamp};
use crate::error::foreign;
use crate::{Contents, Decrypted, Error, Kind, Label, Packing, Range, noise, plaintext};

/// The files of one set-up, in the library's form.
pub struct Keys {
    pub secret: Zeroizing<Vec<u8>>,
    pub public: Vec<u8>,
    pub relinearisation: Vec<u8>,
}

pub struct PublicKey {
    pub library: library::PublicKey,
    pub label: Label,
}

pub struct SecretKey {
    pub library: library::SecretKey,
    pub label: Label,
    /// s, transformed. The library does not show its own copy.
    polynomial: Zeroizing<Poly>,
}

pub struct Ciphertext {
    pub library: library::Ciphertext,
    pub label: Label,
    pub contents: Option<Contents>,
}

impl Context {
    pub fn generate(&self, rng: &mut (impl Rng + CryptoRng)) -> Result<Keys, Error> {
        self.check_decryptable()?;
        let (setup, rng) = (SetupId(rng.r#gen()), &mut StdRng::from_seed(rng.r#gen()));
        let secret = library::SecretKey::random(&self.library, rng);
        let (public, relinearisation) = (library::PublicKey::new(&secret, rng), RelinearizationKey::new(&secret, rng)?);
        let label = |kind| self.label(kind, setup);
        Ok(Keys {
            secret: stamp::write_secret(label(Kind::BfvSecretKey), secret.to_bytes())?,
            public: stamp::write(label(Kind::BfvPublicKey), None, &public.to_bytes())?,
            relinearisation: stamp::write(label(Kind::BfvRelinearisationKey), None, &relinearisation.to_bytes())?,
        })
    }

    pub fn public_key(&self, bytes: &[u8]) -> Result<PublicKey, Error> {
        const WHAT: &str = "a public key";
        let (label, _) = self.stamp(WHAT, bytes, Kind::BfvPublicKey)?;
        self.polynomials(WHAT, &decode::<proto::PublicKey>(WHAT, bytes)?.c.unwrap_or_default())?;
        let library = library::PublicKey::from_bytes(bytes, &self.library).map_err(|error| foreign(WHAT, error))?;
        Ok(PublicKey { library, label })
    }

    pub fn secret_key(&self, bytes: &[u8]) -> Result<SecretKey, Error> {
        const WHAT: &str = "a secret key";
        let (label, _) = self.stamp(WHAT, bytes, Kind::BfvSecretKey)?;
        let coefficients = Zeroizing::new(decode::<proto::SecretKey>(WHAT, bytes)?.coeffs);
        if coefficients.iter().any(|coefficient| coefficient.unsigned_abs() > u64::from(2 * MAX_VARIANCE)) {
            return Err(foreign(WHAT, "its coefficients are not small"));
        }
        let library = library::SecretKey::from_bytes(bytes, &self.library).map_err(|error| foreign(WHAT, error))?;
        let ring = self.library.context_at_level(0)?;
        let mut polynomial =
            Zeroizing::new(Poly::try_convert_from(&coefficients[..], ring, false, Representation::PowerBasis)?);
        polynomial.change_representation(Representation::Ntt);
        Ok(SecretKey { library, label, polynomial })
    }

    /// From the library's file, or the appliance's.
    pub fn ciphertext(&self, bytes: &[u8]) -> Result<Ciphertext, Error> {
        const WHAT: &str = "a ciphertext";
        let exported = bytes.starts_with(&MAGIC).then(|| self.export_ciphertext(bytes)).transpose()?;
        let bytes = exported.as_deref().unwrap_or(bytes);
        let ((label, contents), message) = (self.stamp(WHAT, bytes, Kind::BfvCiphertext)?, decode(WHAT, bytes)?);
        self.polynomials(WHAT, &message)?;
        let library = library::Ciphertext::try_convert_from(&message, &self.library);
        Ok(Ciphertext { library: library.map_err(|error| foreign(WHAT, error))?, label, contents })
    }

    /// A file in the library's form.
    pub fn encrypt(
        &self,
        key: &PublicKey,
        values: &[i64],
        packing: Packing,
        range: Range,
        rng: &mut (impl Rng + CryptoRng),
    ) -> Result<Vec<u8>, Error> {
        self.check_decryptable()?;
        let (residues, contents) = plaintext::encode(values, packing, range, &self.parameters)?;
        let message = Plaintext::try_encode(&residues, self.encoding(packing)?, &self.library)?;
        let ciphertext = key.library.try_encrypt(&message, &mut StdRng::from_seed(rng.r#gen()))?;
        stamp::write(self.label(Kind::BfvCiphertext, key.label.setup), Some(contents), &ciphertext.to_bytes())
    }

    /// With no `packing`, it takes the one that the ciphertext states, or else slots.
    pub fn decrypt(&self, key: &SecretKey, text: &Ciphertext, packing: Option<Packing>) -> Result<Decrypted, Error> {
        self.check_decryptable()?;
        key.label.check_match(&text.label, ["the secret key", "the ciphertext"])?;
        let stated = text.contents.map(|contents| contents.packing);
        if let Some((stated, asked)) = stated.zip(packing).filter(|(stated, asked)| stated != asked) {
            return Err(Error::Values(format!("the ciphertext holds {}, not {}", stated.name(), asked.name())));
        }
        let encoding = self.encoding(stated.or(packing).unwrap_or(Packing::Slots))?;
        let plain = key.library.try_decrypt(&text.library)?;
        let spare_bits =
            noise::round(phase(key, &text.library), &self.parameters, stated == Some(Packing::Slots))?.spare_bits;
        Decrypted::new(Vec::<u64>::try_decode(&plain, encoding)?, text.contents, spare_bits, &self.parameters)
    }

    fn check_decryptable(&self) -> Result<(), Error> {
        let (t, most) = (self.parameters.plaintext_modulus(), largest_plaintext_modulus(&self.parameters));
        let fault = || format!("the plaintext modulus is {t}, and with these moduli decryption is wrong above {most}");
        (t <= most).then_some(()).ok_or_else(|| Error::Values(fault()))
    }

    pub(super) fn encoding(&self, packing: Packing) -> Result<Encoding, Error> {
        let (t, degree) = (self.parameters.plaintext_modulus(), self.parameters.degree());
        match packing {
            Packing::Coefficients => Ok(Encoding::poly()),
            Packing::Slots if has_slots(t, degree) => Ok(Encoding::simd()),
            Packing::Slots => Err(Error::Values(format!(
                "the plaintext modulus {t} is not a prime that is 1 modulo {}, so the values must be coefficients",
                2 * degree
            ))),
        }
    }
}

/// c0 + c1 s.
fn phase(key: &SecretKey, text: &library::Ciphertext) -> Vec<BigUint> {
    let mut phase = key.polynomial.clone();
    *phase *= &text[1];
    *phase += &text[0];
    phase.change_representation(Representation::PowerBasis);
    Vec::from(&*phase)
}
