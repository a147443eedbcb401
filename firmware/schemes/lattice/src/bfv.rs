//! BFV's addition, and its multiplication with relinearisation.

use alloc::vec::Vec;

use scotopic_compute::{Bytes, Cores, Error, Key, Request};

use crate::contents::Operation;
use crate::digits::Digits;
use crate::files::{File, Kind, Label};
use crate::multiplier::Multiplier;
use crate::natural::Natural;
use crate::operands;
use crate::polynomials::sum;
use crate::prepared::Prepared;
use crate::ring::Ring;
use crate::switcher::Switcher;

struct RelinearisationKey {
    label: Label,
    ring: Ring,
    /// From two ciphertexts to one.
    product: Prepared,
}

pub async fn load(cores: Cores, file: Bytes) -> Result<Key, Error> {
    let (file, width) = (File::parse(&file, Kind::BfvRelinearisationKey)?, cores.geometry().width);
    let (label, parameters) = (file.label, &file.label.parameters);
    let multiplier = Multiplier::rounding(width, parameters, Natural::ZERO)?;
    // Both halves run in one job, so they need one library.
    let ring = Ring::new(width, parameters, parameters.product_bits())?;
    let switcher = Switcher::load(&cores, ring, &file, Digits::new(width, parameters)).await?;
    let product = Prepared::new(&cores, &multiplier.ring, |transform, factors, [c0, c1]| {
        let [square, first, second] = multiplier.ring.places(&mut transform.job)?;
        multiplier.tensor(transform, factors, [c0, c1, square])?;
        switcher.apply(transform, square, &[first, second])?;
        multiplier.ring.add(&mut transform.job, &[[c0, first], [c1, second]])
    })?;
    let (bytes, details) = (switcher.bytes(), parameters.details());
    Ok(Key::new(RelinearisationKey { label, ring: multiplier.ring, product }, bytes, details))
}

pub async fn add(cores: Cores, request: Request) -> Result<Vec<u8>, Error> {
    sum(&cores, operands::pair(&cores, &request.body, Kind::BfvCiphertext)?).await
}

pub async fn multiply(cores: Cores, request: Request) -> Result<Vec<u8>, Error> {
    let RelinearisationKey { label, ring, product } = request.key()?;
    let factors = operands::pair(&cores, &request.body, Kind::BfvCiphertext)?;
    factors.iter().try_for_each(|factor| label.check_match(&factor.label, ["the key", "a ciphertext"]))?;
    let (result, contents) = operands::result(Operation::Multiply, &factors)?;
    product.multiply(&cores, ring, &factors, |planes| ring.reply(result.joined(label), contents, planes)).await?
}
