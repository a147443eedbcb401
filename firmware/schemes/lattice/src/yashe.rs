//! YASHE's Add, RMult, KeySwitch and Mult. Mult has RMult add the [digits'](Digits) offset O, which gives z.

use alloc::vec::Vec;

use scotopic_compute::{Bytes, Cores, Error, Key, Limbs, Request};
use scotopic_isa::with_limbs;
use scotopic_protocol::file;

use crate::contents::{Contents, Operation};
use crate::digits::Digits;
use crate::files::{File, Kind, Label};
use crate::multiplier::Multiplier;
use crate::natural::Natural;
use crate::operands;
use crate::polynomials::{product, sum};
use crate::prepared::{COMMAND_BYTES, Prepared};
use crate::ring::Ring;
use crate::switcher::Switcher;

struct EvaluationKey {
    label: Label,
    ring: Ring,
    /// O.
    offset: Natural,
    /// From two ciphertexts to z, and from z to a ciphertext.
    halves: [Prepared; 2],
    /// From a product and O to a ciphertext.
    switch: Prepared,
}

pub async fn load(cores: Cores, file: Bytes) -> Result<Key, Error> {
    let (file, width) = (File::parse(&file, Kind::YasheEvaluationKey)?, cores.geometry().width);
    let (label, parameters) = (file.label, &file.label.parameters);
    let digits = Digits::new(width, parameters);
    let (ring, offset) = (Ring::new(width, parameters, parameters.modulus_bits() + digits.growth)?, digits.offset);
    let switcher = Switcher::load(&cores, ring, &file, digits).await?;
    let halves = [
        Multiplier::rounding(width, parameters, offset)?.product(&cores)?,
        Prepared::new(&cores, &switcher.ring, |transform, [z], to: [_; 1]| switcher.apply(transform, z, &to))?,
    ];
    let switch = Prepared::new(&cores, &switcher.ring, |transform, [z, offset], to: [_; 1]| {
        switcher.ring.add(&mut transform.job, &[[z, offset]])?;
        switcher.apply(transform, z, &to)
    })?;
    let (bytes, details) = (switcher.bytes() + COMMAND_BYTES, parameters.details());
    Ok(Key::new(EvaluationKey { label, ring: switcher.ring, offset, halves, switch }, bytes, details))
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
    let write = |product: Option<&[u8]>, planes: &mut [u64]| match product {
        Some(product) => ring.write_planes(product, planes),
        None => {
            for (plane, word) in planes.chunks_mut(ring.matrix.padded() * limbs).zip(key.offset.0.chunks(limbs)) {
                with_limbs!(ring.width, WORD => plane.as_chunks_mut::<WORD>().0.fill(word.as_chunks().0[0]));
            }
        }
    };
    key.switch.run(&cores, [file.polynomials().next(), None], write, |planes| key.reply(file.contents, planes)).await?
}

pub async fn multiply(cores: Cores, request: Request) -> Result<Vec<u8>, Error> {
    let (key, factors) =
        (request.key::<EvaluationKey>()?, operands::pair(&cores, &request.body, Kind::YasheCiphertext)?);
    factors.iter().try_for_each(|factor| key.label.check_match(&factor.label, ["the key", "a ciphertext"]))?;
    let (_, contents) = operands::result(Operation::Multiply, &factors)?;
    let z = key.halves[0].multiply(&cores, &key.ring, &factors, |z| Limbs::from(z)).await?;
    key.halves[1].run(&cores, [z], |z, to| to.copy_from_slice(&z), |planes| key.reply(contents, planes)).await?
}

impl EvaluationKey {
    fn reply(&self, contents: Option<Contents>, planes: &[u64]) -> Result<Vec<u8>, Error> {
        self.ring.reply(Label { kind: Kind::YasheCiphertext, ..self.label }, contents, planes)
    }
}
