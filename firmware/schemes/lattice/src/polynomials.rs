//! The operations that need no key.

use alloc::vec::Vec;

use scotopic_compute::{Cores, Error, Request};

use crate::files::{File, Kind, Label};
use crate::multiplier::Multiplier;
use crate::operands;
use crate::prepared::Prepared;
use crate::ring::Ring;

/// Modulo X^n + 1 and any q.
pub async fn multiply(cores: Cores, request: Request) -> Result<Vec<u8>, Error> {
    let factors = operands::pair(&cores, &request.body, Kind::Polynomial)?;
    let label = factors[0].label;
    product(&cores, Multiplier::reducing(cores.geometry().width, &label.parameters)?, factors, label).await
}

/// The file of the product of two files' polynomials.
pub async fn product(
    cores: &Cores,
    multiplier: Multiplier,
    factors: [File<'_>; 2],
    label: Label,
) -> Result<Vec<u8>, Error> {
    let (ring, prepared) = (&multiplier.ring, multiplier.product(cores)?);
    let factors = factors.iter().flat_map(File::polynomials).map(|factor| ring.factor(factor));
    ring.reply(label, &prepared.run(cores, factors).await)
}

/// The file of the sums of two files' polynomials.
pub async fn sum(cores: &Cores, [a, b]: [File<'_>; 2]) -> Result<Vec<u8>, Error> {
    let ring = Ring::new(cores.geometry().width, &a.label.parameters, 0)?;
    let (adder, mut sums) = (adder(cores, &ring)?, Vec::new());
    for (a, b) in a.polynomials().zip(b.polynomials()) {
        sums.extend(adder.run(cores, [ring.planes(a), ring.planes(b)]).await);
    }
    ring.reply(a.label, &sums)
}

/// From two polynomials to their sum.
pub fn adder(cores: &Cores, ring: &Ring) -> Result<Prepared, Error> {
    Prepared::new(cores, ring, |transform, [a, b], [sum]| ring.add(&mut transform.batch, &[[a, b, sum]]))
}
