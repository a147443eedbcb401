//! YASHE's key generation, encryption and decryption, as section 2.1 of Pöppelmann, Naehrig, Putnam and Macias (CHES
//! 2015) defines them. Its parameters are not secure.

mod ring;

use std::f64::consts::PI;

use ark_ff::{PrimeField, batch_inversion};
use num_bigint::BigUint;
use rand::{CryptoRng, Rng, RngCore, SeedableRng};
use rand_chacha::ChaCha20Rng;
use scotopic_protocol::SetupId;
use zeroize::Zeroizing;

use self::ring::{Ring, SetOne, SetTwo, integers};
use crate::circuit::Scheme;
use crate::parameters::{Family, MAX_YASHE_PLAINTEXT_MODULUS, YASHE_SETS, YasheSet};
use crate::{Decrypted, Error, File, Kind, Label, Packing, Parameters, Range, noise, plaintext, polynomials};

/// Why its commands need consent.
pub const INSECURE: &str = "YASHE is not secure: its parameters fall to the attacks on overstretched NTRU";

/// The most that any t holds: room for a product of polynomials with 31 coefficients of 8 bits.
pub const MAX_RESULT_BOUND: u64 = (MAX_YASHE_PLAINTEXT_MODULUS - 1) / 2;

/// The paper's s: an error x has a weight of exp(-pi x^2 / s^2).
const WIDTH: f64 = 8.0;
/// The weights beyond it are below 2^-70.
const TAIL: i64 = 32;

/// Calls a generic function with the field of these parameters.
macro_rules! in_field {
    ($parameters:expr, $function:ident($($argument:expr),*)) => {
        if $parameters.family() == Family::Yashe(&YASHE_SETS[0]) {
            $function::<SetOne>($($argument),*)
        } else {
            $function::<SetTwo>($($argument),*)
        }
    };
}

pub struct Keys {
    pub secret: Zeroizing<Vec<u8>>,
    pub public: Vec<u8>,
    pub evaluation: Vec<u8>,
}

/// The least t that holds every integer up to this magnitude.
pub fn plaintext_modulus_for(bound: u64) -> Result<u64, Error> {
    let fault = || Error::Values(format!("YASHE's bound on results must be from 1 to {MAX_RESULT_BOUND}"));
    (1..=MAX_RESULT_BOUND).contains(&bound).then(|| 2 * bound + 1).ok_or_else(fault)
}

pub fn generate(
    set: &'static YasheSet,
    plaintext_modulus: u64,
    rng: &mut (impl RngCore + CryptoRng),
) -> Result<Keys, Error> {
    let (parameters, setup) = (Parameters::yashe(set, plaintext_modulus)?, SetupId(rng.r#gen()));
    let rng = &mut expanded(rng);
    let [secret, public, evaluation] = in_field!(parameters, key_polynomials(set, plaintext_modulus, rng));
    let write = |kind, polynomials: Vec<_>| polynomials::write(Label { kind, setup, parameters }, &polynomials);
    Ok(Keys {
        secret: write(Kind::YasheSecretKey, secret)?.into(),
        public: write(Kind::YashePublicKey, public)?,
        evaluation: write(Kind::YasheEvaluationKey, evaluation)?,
    })
}

/// The values are the plaintext's coefficients.
pub fn encrypt(
    public_key: &File,
    values: &[i64],
    range: Range,
    rng: &mut (impl RngCore + CryptoRng),
) -> Result<Vec<u8>, Error> {
    let (label, rng) = (Label { kind: Kind::YasheCiphertext, ..public_key.label }, &mut expanded(rng));
    let (message, contents) = plaintext::encode(values, Packing::Coefficients, range, &label.parameters)?;
    let bare = polynomials::write(label, &[in_field!(label.parameters, ciphertext(public_key, &message, rng))])?;
    Ok(File::parse(&bare, label.kind)?.stating(Some(contents))?)
}

/// A ciphertext or a rounded product.
pub fn parse_encrypted(bytes: &[u8]) -> Result<File<'_>, Error> {
    let product = Kind::of(bytes).filter(|&kind| kind == Kind::YasheProduct);
    Ok(File::parse(bytes, product.unwrap_or(Kind::YasheCiphertext))?)
}

/// Refuses another set-up's key, and noise that may have spoilt a value.
pub fn decrypt(secret_key: &File, encrypted: &File) -> Result<Decrypted, Error> {
    secret_key.label.check_match(&encrypted.label, ["the key", "the ciphertext"])?;
    let parameters = &secret_key.label.parameters;
    let rounded = noise::round(in_field!(parameters, phase(secret_key, encrypted)), parameters, false)?;
    Decrypted::new(rounded.coefficients, encrypted.contents, rounded.spare_bits, parameters)
}

/// YASHE's part in a circuit, from the file of its evaluation key.
pub struct Evaluator<'a>(pub File<'a>);

impl Scheme for Evaluator<'_> {
    fn label(&self) -> Label {
        Label { kind: Kind::YasheCircuit, ..self.0.label }
    }

    fn packing(&self) -> Packing {
        Packing::Coefficients
    }

    fn encode(&self, residues: Vec<u64>) -> Result<Vec<u64>, Error> {
        Ok(residues)
    }

    fn rotations(&self) -> Vec<usize> {
        Vec::new()
    }

    fn key(&self, _: usize) -> Result<Vec<u8>, Error> {
        Ok(self.0.stating(None)?)
    }
}

/// A generator for one call. Sampling takes millions of draws, and the system's generator makes a call for each.
fn expanded(rng: &mut (impl RngCore + CryptoRng)) -> ChaCha20Rng {
    ChaCha20Rng::from_seed(rng.r#gen())
}

fn error<F: PrimeField>(rng: &mut dyn RngCore) -> F {
    loop {
        let x = rng.gen_range(-TAIL..=TAIL);
        if rng.gen_bool((-PI * (x as f64 / WIDTH).powi(2)).exp()) {
            return x.into();
        }
    }
}

/// message + e + h s, from the values of h.
fn mask<F: PrimeField>(
    ring: &Ring<F>,
    h: &[F],
    message: impl Iterator<Item = F>,
    rng: &mut dyn RngCore,
) -> Vec<BigUint> {
    let masks = ring.product(h, &ring.values((0..h.len()).map(|_| error(rng))));
    integers(masks.into_iter().zip(message).map(|(mask, message)| mask + message + error::<F>(rng)))
}

/// f, h and the evaluation key.
fn key_polynomials<F: PrimeField>(set: &YasheSet, t: u64, rng: &mut dyn RngCore) -> [Vec<Vec<BigUint>>; 3] {
    let ring = Ring::<F>::new(set.degree);
    let mut scaled_ternary = || Vec::from_iter((0..set.degree).map(|_| F::from(t as i64 * rng.gen_range(-1..=1))));
    let (f, mut inverse) = loop {
        let mut f = scaled_ternary();
        f[0] += F::ONE;
        let values = ring.values(f.clone());
        if !values.contains(&F::ZERO) {
            break (f, values);
        }
    };
    batch_inversion(&mut inverse);
    let h = ring.product(&ring.values(scaled_ternary()), &inverse);
    let values = ring.values(h.clone());
    let evaluation = (0..set.digits).map(|digit| {
        let power = F::from(2u8).pow([(digit * set.digit_bits) as u64]);
        mask(&ring, &values, f.iter().map(|&f| f * power), rng)
    });
    let evaluation = evaluation.collect();
    [vec![integers(f)], vec![integers(h)], evaluation]
}

fn values_of<F: PrimeField>(ring: &Ring<F>, file: &File) -> Vec<F> {
    ring.values(polynomials::read(file).into_iter().flatten().map(F::from))
}

fn ciphertext<F: PrimeField>(public_key: &File, message: &[u64], rng: &mut dyn RngCore) -> Vec<BigUint> {
    let (ring, t) = (Ring::<F>::new(message.len()), public_key.label.parameters.plaintext_modulus());
    let delta = F::from(polynomials::modulus(&public_key.label.parameters) / t);
    let centred = message.iter().map(|&m| F::from(m as i64 - if m > t / 2 { t as i64 } else { 0 }));
    mask(&ring, &values_of(&ring, public_key), centred.map(|m| m * delta), rng)
}

/// f c, or f² c for a product whose key has not been switched.
fn phase<F: PrimeField>(secret_key: &File, encrypted: &File) -> Vec<BigUint> {
    let ring = Ring::<F>::new(secret_key.label.parameters.degree());
    let mut f = values_of(&ring, secret_key);
    if encrypted.label.kind == Kind::YasheProduct {
        f.iter_mut().for_each(|value| *value = value.square());
    }
    integers(ring.product(&f, &values_of(&ring, encrypted)))
}
