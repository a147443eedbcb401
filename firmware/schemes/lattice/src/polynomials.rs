//! The operations that need no key.

use alloc::vec::Vec;

use scotopic_compute::{Cores, Error, Request, WindowFull};
use scotopic_lattice_kernels::SUMMANDS;

use crate::contents::Operation;
use crate::files::{File, Kind, Label};
use crate::multiplier::Multiplier;
use crate::operands;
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
    prepared.multiply(cores, ring, &factors, |planes| ring.reply(Label { kind, ..label }, contents, planes)).await?
}

/// The file of the sums of two files' polynomials.
pub async fn sum(cores: &Cores, [a, b]: [File<'_>; 2]) -> Result<Vec<u8>, Error> {
    let (label, contents) = operands::result(Operation::Add, &[a, b])?;
    let ring = Ring::new(cores.geometry().width, &label.parameters, 0)?;
    let (mut job, tasks) = (ring.transform(cores)?.job, (label.bytes() / ring.bytes).div_ceil(SUMMANDS));
    let words = tasks * SUMMANDS * ring.shape.words;
    let mut stage = |file: File| {
        let (place, limbs) = job.memory.input(words)?;
        ring.widen(file.coefficients, limbs);
        Ok::<_, WindowFull>(place)
    };
    let pair = [stage(a)?, stage(b)?];
    ring.add_factors(&mut job, pair, tasks)?;
    let mut file = label.write_with_room(contents, &[], label.bytes())?;
    let start = file.len() - label.bytes();
    job.finish_with(|memory| ring.narrow(memory.read(pair[0], words), &mut file[start..])).await.map(|()| file)
}
