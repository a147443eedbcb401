//! BFV's keys, encryption and decryption are the `fhe` crate's, and so are their files. The appliance takes the same
//! polynomials with whole coefficients, so ciphertexts and relinearisation keys are converted.

mod convert;

use std::sync::Arc;

use fhe::bfv::traits::TryConvertFrom;
use fhe::bfv::{
    BfvParameters, BfvParametersBuilder, Ciphertext, Encoding, Plaintext, PublicKey, RelinearizationKey, SecretKey,
};
use fhe::proto::bfv as proto;
use fhe_rand::SeedableRng;
use fhe_rand::rngs::StdRng;
use fhe_traits::{DeserializeParametrized, FheDecoder, FheDecrypter, FheEncoder, FheEncrypter, Serialize};
use rand::{CryptoRng, Rng};
use scotopic_protocol::file::MAGIC;
use zeroize::Zeroizing;

use self::convert::{decode, foreign};
use crate::{Error, Parameters, plaintext};

/// A prime that gives slots at both degrees.
pub const DEFAULT_PLAINTEXT_MODULUS: u64 = 65_537;
/// The library's default, and the most that it samples.
const VARIANCE: u32 = 10;
const MAX_VARIANCE: u32 = 16;

/// Parameters that both the library and the appliance take.
#[derive(Clone)]
pub struct Context {
    pub parameters: Parameters,
    pub library: Arc<BfvParameters>,
}

/// As the library writes them.
pub struct Keys {
    pub secret: Zeroizing<Vec<u8>>,
    pub public: Vec<u8>,
    pub relinearisation: Vec<u8>,
}

/// What a plaintext's values are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Packing {
    /// They add and multiply one by one. t must be a prime that is 1 modulo 2n.
    Slots,
    Coefficients,
}

impl Context {
    /// With the moduli of the library's own 128-bit parameters.
    pub fn standard(degree: usize, plaintext_modulus: u64) -> Result<Context, Error> {
        let moduli: &[u64] = match degree {
            4096 => &[0xffffee001, 0xffffc4001, 0x1ffffe0001],
            _ => &[0x7fffffd8001, 0x7fffffc8001, 0xfffffffc001, 0xffffff6c001, 0xfffffebc001],
        };
        Context::new(Parameters::bfv(degree, moduli, plaintext_modulus)?)
    }

    pub fn new(parameters: Parameters) -> Result<Context, Error> {
        Context::with_variance(parameters, VARIANCE)
    }

    /// From the library's file of parameters.
    pub fn from_bytes(bytes: &[u8]) -> Result<Context, Error> {
        const WHAT: &str = "parameters";
        let proto::Parameters { degree, moduli, plaintext, variance } = decode(WHAT, bytes)?;
        let parameters = Parameters::bfv(degree as usize, &moduli, plaintext)?;
        if !(1..=MAX_VARIANCE).contains(&variance) {
            return Err(Error::Values(format!("the variance is {variance}, not from 1 to {MAX_VARIANCE}")));
        }
        Context::with_variance(parameters, variance)
    }

    fn with_variance(parameters: Parameters, variance: u32) -> Result<Context, Error> {
        let mut builder = BfvParametersBuilder::new();
        builder.set_degree(parameters.degree()).set_plaintext_modulus(parameters.plaintext_modulus());
        // This comes first, since the builder can panic on a modulus that is no prime.
        fhe_math::rq::Context::new(parameters.factors(), parameters.degree())?;
        Ok(Context {
            parameters,
            library: builder.set_moduli(parameters.factors()).set_variance(variance as usize).build_arc()?,
        })
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        self.library.to_bytes()
    }

    pub fn generate(&self, rng: &mut (impl Rng + CryptoRng)) -> Result<Keys, Error> {
        let rng = &mut StdRng::from_seed(rng.r#gen());
        let secret = SecretKey::random(&self.library, rng);
        let (public, relinearisation) = (PublicKey::new(&secret, rng), RelinearizationKey::new(&secret, rng)?);
        Ok(Keys {
            secret: secret.to_bytes().into(),
            public: public.to_bytes(),
            relinearisation: relinearisation.to_bytes(),
        })
    }

    pub fn public_key(&self, bytes: &[u8]) -> Result<PublicKey, Error> {
        const WHAT: &str = "a public key";
        self.polynomials(WHAT, &decode::<proto::PublicKey>(WHAT, bytes)?.c.unwrap_or_default())?;
        PublicKey::from_bytes(bytes, &self.library).map_err(|error| foreign(WHAT, error))
    }

    pub fn secret_key(&self, bytes: &[u8]) -> Result<SecretKey, Error> {
        const WHAT: &str = "a secret key";
        let coefficients = Zeroizing::new(decode::<proto::SecretKey>(WHAT, bytes)?.coeffs);
        if coefficients.iter().any(|coefficient| coefficient.unsigned_abs() > u64::from(2 * MAX_VARIANCE)) {
            return Err(foreign(WHAT, "its coefficients are not small"));
        }
        SecretKey::from_bytes(bytes, &self.library).map_err(|error| foreign(WHAT, error))
    }

    /// From the library's file, or the appliance's.
    pub fn ciphertext(&self, bytes: &[u8]) -> Result<Ciphertext, Error> {
        const WHAT: &str = "a ciphertext";
        let exported = bytes.starts_with(&MAGIC).then(|| self.export_ciphertext(bytes)).transpose()?;
        let message = decode(WHAT, exported.as_deref().unwrap_or(bytes))?;
        self.polynomials(WHAT, &message)?;
        Ciphertext::try_convert_from(&message, &self.library).map_err(|error| foreign(WHAT, error))
    }

    pub fn encrypt(
        &self,
        key: &PublicKey,
        values: &[i64],
        packing: Packing,
        rng: &mut (impl Rng + CryptoRng),
    ) -> Result<Vec<u8>, Error> {
        let message =
            Plaintext::try_encode(&plaintext(values, &self.parameters)?, self.encoding(packing)?, &self.library)?;
        Ok(key.try_encrypt(&message, &mut StdRng::from_seed(rng.r#gen()))?.to_bytes())
    }

    pub fn decrypt(&self, key: &SecretKey, ciphertext: &Ciphertext, packing: Packing) -> Result<Vec<u64>, Error> {
        Ok(Vec::<u64>::try_decode(&key.try_decrypt(ciphertext)?, self.encoding(packing)?)?)
    }

    fn encoding(&self, packing: Packing) -> Result<Encoding, Error> {
        let (t, degree) = (self.parameters.plaintext_modulus(), self.parameters.degree());
        match packing {
            Packing::Coefficients => Ok(Encoding::poly()),
            Packing::Slots if fhe_math::rq::Context::new(&[t], degree).is_ok() => Ok(Encoding::simd()),
            Packing::Slots => Err(Error::Values(format!(
                "the plaintext modulus {t} is not a prime that is 1 modulo {}, so the values must be coefficients",
                2 * degree
            ))),
        }
    }
}
