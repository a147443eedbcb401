//! YASHE's Add, RMult, KeySwitch and Mult.
//!
//! The digits lie in (-w/2, w/2]. They are the plain digits of z = c + O mod q, each less w/2 - 1, where O has that
//! value for every digit. Mult has RMult add O.

use alloc::vec::Vec;

use scotopic_compute::{Bytes, Cores, Error, Key, Limbs, Request};
use scotopic_lattice_kernels::Kernel;
use scotopic_protocol::file;

use crate::contents::{Contents, Operation};
use crate::files::{File, Kind, Label};
use crate::multiplier::Multiplier;
use crate::natural::Natural;
use crate::operands;
use crate::parameters::{Family, YasheSet};
use crate::polynomials::{adder, product, sum};
use crate::prepared::Prepared;
use crate::ring::Ring;
use crate::switcher::{Digits, Switcher, growth};

struct EvaluationKey {
    label: Label,
    ring: Ring,
    /// O.
    offset: Natural,
    /// From two ciphertexts to z, and from z to a ciphertext.
    halves: [Prepared; 2],
}

pub async fn load(cores: Cores, file: Bytes) -> Result<Key, Error> {
    let (file, width) = (File::parse(&file, Kind::YasheEvaluationKey)?, cores.geometry().width);
    let (label, parameters) = (file.label, &file.label.parameters);
    let Family::Yashe(&YasheSet { digits: count, digit_bits, .. }) = parameters.family() else {
        return Err(Error::malformed("the key is not YASHE's"));
    };
    let (growth, least) = (growth(&file, digit_bits - 1), Natural::power_of_two(digit_bits - 1) - 1.into());
    let ring = Ring::new(width, parameters, parameters.modulus_bits() + growth)?;
    let in_word = width.bits() / digit_bits;
    let digits = Vec::from_iter((0..count).map(|digit| {
        let lift = Natural::power_of_two(width.bits() - (digit % in_word + 1) * digit_bits);
        ring.words(&[lift, Natural::power_of_two(digit_bits), least])
    }));
    let digits = Digits { kernel: Kernel::Digit, parameters: digits.chunks(in_word).map(Vec::from).collect() };
    let offset = (0..count).fold(Natural::ZERO, |sum, digit| sum + (least << (digit * digit_bits)));
    let switcher = Switcher::load(&cores, ring, &file, digits, growth).await?;
    let halves = [
        Multiplier::rounding(width, parameters, offset)?.product(&cores)?,
        Prepared::new(&cores, &switcher.ring, |transform, [z], to: [_; 1]| switcher.apply(transform, z, &to))?,
    ];
    let (bytes, details) = (switcher.bytes(), parameters.details());
    Ok(Key::new(EvaluationKey { label, ring: switcher.ring, offset, halves }, bytes, details))
}

/// Two ciphertexts, or two products whose sum then needs only one key switch.
pub async fn add(cores: Cores, request: Request) -> Result<Vec<u8>, Error> {
    let kind = Kind::of(file::split(&request.body)?.1).filter(|&kind| kind == Kind::YasheProduct);
    sum(&cores, operands::pair(&cores, &request.body, kind.unwrap_or(Kind::YasheCiphertext))?).await
}

pub async fn rounded_multiply(cores: Cores, request: Request) -> Result<Vec<u8>, Error> {
    let factors = operands::pair(&cores, &request.body, Kind::YasheCiphertext)?;
    let multiplier = Multiplier::rounding(cores.geometry().width, &factors[0].label.parameters, Natural::ZERO)?;
    product(&cores, multiplier, factors, Kind::YasheProduct).await
}

pub async fn switch_key(cores: Cores, request: Request) -> Result<Vec<u8>, Error> {
    let (key, file) = (request.key::<EvaluationKey>()?, operands::single(&cores, &request.body, Kind::YasheProduct)?);
    key.label.check_match(&file.label, ["the key", "the product"])?;
    let (ring, limbs) = (&key.ring, key.ring.width.limbs());
    let mut offset = Limbs::zeroed(ring.size() * limbs);
    for (plane, word) in offset.chunks_mut(ring.matrix.padded() * limbs).zip(key.offset.0.chunks(limbs)) {
        plane.chunks_mut(limbs).for_each(|to| to.copy_from_slice(word));
    }
    let summands = file.polynomials().map(|product| ring.planes(product)).chain([offset]);
    key.switch(&cores, file.contents, adder(&cores, ring)?.run(&cores, summands).await?).await
}

pub async fn multiply(cores: Cores, request: Request) -> Result<Vec<u8>, Error> {
    let (key, factors) =
        (request.key::<EvaluationKey>()?, operands::pair(&cores, &request.body, Kind::YasheCiphertext)?);
    factors.iter().try_for_each(|factor| key.label.check_match(&factor.label, ["the key", "a ciphertext"]))?;
    let (_, contents) = operands::result(Operation::Multiply, &factors)?;
    let factors = factors.iter().flat_map(File::polynomials).map(|factor| key.ring.factor(factor));
    key.switch(&cores, contents, key.halves[0].run(&cores, factors).await?).await
}

impl EvaluationKey {
    /// From z to the reply.
    async fn switch(&self, cores: &Cores, contents: Option<Contents>, z: Vec<Limbs>) -> Result<Vec<u8>, Error> {
        let label = Label { kind: Kind::YasheCiphertext, ..self.label };
        self.ring.reply(label, contents, &self.halves[1].run(cores, z).await?)
    }
}
