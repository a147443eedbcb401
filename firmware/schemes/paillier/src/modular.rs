//! Products and powers modulo any odd integer.

use alloc::vec::Vec;

use scotopic_compute::{Cores, Error, Request};
use scotopic_wide::{Ring, Work};

use crate::body::{exponents, paired, reply, residues, same_modulus};
use crate::files::{Content, Scalars};

pub async fn multiply(cores: Cores, mut request: Request) -> Result<Vec<u8>, Error> {
    let first = request.body.take_file()?;
    let (x, y) = (residues(&first, Content::Integers)?, residues(&request.body, Content::Integers)?);
    same_modulus(y.modulus, x.modulus)?;
    let (count, bits) = (paired(x.values.count(), y.values.count())?, x.modulus.bits());
    let ring = Ring::new(&cores, x.modulus.0, bits).await?;
    ring.reserve(&cores, count)?;
    let [_, other] = ring.slots();
    let multiply = |work: &mut Work, index: usize, result| {
        work.import(x.values.get(index % x.values.count()).0, bits, result);
        work.import(y.values.get(index % y.values.count()).0, bits, other);
        work.multiply(result, other, result);
        work.export(result);
    };
    reply(Content::Integers, x.modulus, &ring.elements(&cores, count, multiply).await?)
}

pub async fn power(cores: Cores, mut request: Request) -> Result<Vec<u8>, Error> {
    let first = request.body.take_file()?;
    let (x, scalars) = (residues(&first, Content::Integers)?, Scalars::parse(&request.body)?);
    if scalars.signed {
        return Err(Error::unprocessable("bad_value", "the exponents must be unsigned"));
    }
    let (count, bits) = (paired(x.values.count(), scalars.values.count())?, x.modulus.bits());
    let ring = Ring::new(&cores, x.modulus.0, bits).await?;
    ring.reserve(&cores, 2 * count)?;
    let bases = ring.import(&cores, x.values.count(), bits, |index| x.values.get(index).0).await?;
    let powers = ring.powers(&cores, &bases, None, exponents(scalars)).await?;
    reply(Content::Integers, x.modulus, &ring.export(&cores, &powers).await?)
}
