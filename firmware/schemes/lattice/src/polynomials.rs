//! The operations that need no key.

use alloc::vec::Vec;

use scotopic_compute::{Cores, Error, Request};

use crate::contents::Operation;
use crate::files::{File, Kind, Label};
use crate::multiplier::Multiplier;
use crate::operands;
use crate::prepared::Prepared;
use crate::ring::Ring;

/// Modulo X^n + 1 and any q.
pub async fn multiply(cores: Cores, request: Request) -> Result<Vec<u8>, Error> {
    let factors = operands::pair(&cores, &request.body, Kind::Polynomial)?;
    let multiplier = Multiplier::reducing(cores.geometry().width, &factors[0].label.parameters)?;
    product(&cores, multiplier, factors, Kind::Polynomial).await
}

/// The file of the product of two files' polynomials.
pub async fn product(
    cores: &Cores,
    multiplier: Multiplier,
    factors: [File<'_>; 2],
    kind: Kind,
) -> Result<Vec<u8>, Error> {
    let (label, contents) = operands::result(Operation::Multiply, &factors)?;
    let (ring, prepared) = (&multiplier.ring, multiplier.product(cores)?);
    let factors = factors.iter().flat_map(File::polynomials).map(|factor| ring.factor(factor));
    ring.reply(Label { kind, ..label }, contents, &prepared.run(cores, factors).await?)
}

/// The file of the sums of two files' polynomials.
pub async fn sum(cores: &Cores, [a, b]: [File<'_>; 2]) -> Result<Vec<u8>, Error> {
    let (label, contents) = operands::result(Operation::Add, &[a, b])?;
    let ring = Ring::new(cores.geometry().width, &label.parameters, 0)?;
    let (adder, mut sums) = (adder(cores, &ring)?, Vec::new());
    for (a, b) in a.polynomials().zip(b.polynomials()) {
        sums.extend(adder.run(cores, [ring.planes(a), ring.planes(b)]).await?);
    }
    ring.reply(label, contents, &sums)
}

/// From two polynomials to their sum.
pub fn adder(cores: &Cores, ring: &Ring) -> Result<Prepared, Error> {
    Prepared::new(cores, ring, |transform, [a, b], [sum]| ring.add(&mut transform.job, &[[a, b, sum]]))
}
