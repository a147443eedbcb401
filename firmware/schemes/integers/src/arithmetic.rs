//! Products and remainders of the integers that a request brings.

use alloc::vec::Vec;

use scotopic_compute::{Bytes, Cores, Error, Limbs, Request, limbs};

use crate::files::Integer;
use crate::long::{self, Modulus, Shape, bits};

/// Each with its length in bytes.
fn operands(cores: &Cores, mut body: Bytes) -> Result<[(Limbs, usize); 2], Error> {
    cores.reserve(body.len())?;
    let first = body.take_file()?;
    if body.is_empty() {
        return Err(Error::malformed("the body must be two long-integer files, and it has one"));
    }
    let operands = [Integer::parse_operand(&first)?, Integer::parse_operand(&body)?];
    Ok(operands.map(|Integer(bytes)| (bits::from_bytes(bytes), bytes.len())))
}

fn result(limbs: &[u64], length: usize) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    limbs::append(&mut bytes, limbs, length);
    Ok(Integer(&bytes).write()?)
}

pub async fn multiply(cores: Cores, request: Request) -> Result<Vec<u8>, Error> {
    let [(a, a_bytes), (b, b_bytes)] = operands(&cores, request.body)?;
    cores.reserve(Shape::working_bytes(cores.geometry().width, a.len(), b.len()))?;
    result(&long::multiply(&cores, &a, &b, &[], 8 * (a_bytes + b_bytes)).await?, a_bytes + b_bytes)
}

pub async fn reduce(cores: Cores, request: Request) -> Result<Vec<u8>, Error> {
    let [(dividend, dividend_bytes), (modulus, modulus_bytes)] = operands(&cores, request.body)?;
    if limbs::length(&modulus) == 0 {
        return Err(Error::unprocessable("zero_modulus", "the modulus is zero"));
    }
    let modulus = Modulus::new(&cores, &modulus, 8 * dividend_bytes).await?;
    result(&modulus.reduce(&cores, &dividend).await?, modulus_bytes)
}
