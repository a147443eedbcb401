//! What anyone who knows N can do. Plaintexts, nonces and scalars are secret.

use alloc::format;
use alloc::vec::Vec;

use scotopic_compute::{Cores, Error, Request};
use scotopic_protocol::named;
use scotopic_wide::Array;

use crate::body::{exponents, paired, residues, results, same_modulus};
use crate::files::{Content, Residues, Scalars};
use crate::group::Group;

const RERANDOMISE: &str = "rerandomise";
pub const OPTIONS: &[&str] = &[RERANDOMISE];

/// For an operation on arrays of up to `count` elements.
async fn group(cores: &Cores, first: Residues<'_>, count: usize) -> Result<Group, Error> {
    let group = Group::new(cores, first.modulus).await?;
    group.ring.reserve(cores, 3 * count).map(|()| group)
}

async fn finish(cores: &Cores, group: &Group, elements: Array, is_fresh: bool) -> Result<Vec<u8>, Error> {
    let elements = if is_fresh { group.rerandomise(cores, &elements).await? } else { elements };
    group.reply(cores, &elements).await
}

/// The ciphertexts, and their inverses if a scalar may be negative.
async fn bases(cores: &Cores, group: &Group, x: Residues<'_>, signed: bool) -> Result<(Array, Option<Array>), Error> {
    if !signed {
        return Ok((group.import(cores, x.values).await?, None));
    }
    let bases = group.import_in_range(cores, x.values).await?;
    group.invert(cores, &bases).await.map(|inverses| (bases, Some(inverses)))
}

pub async fn encrypt(cores: Cores, mut request: Request) -> Result<Vec<u8>, Error> {
    let first = request.body.take_file()?;
    let plaintexts = residues(&first, Content::Plaintexts)?;
    let nonces = (!request.body.is_empty()).then(|| residues(&request.body, Content::Nonces)).transpose()?;
    let count = paired(plaintexts.values.count(), nonces.map_or(1, |nonces| nonces.values.count()))?;
    nonces.map_or(Ok(()), |nonces| same_modulus(nonces.modulus, plaintexts.modulus))?;
    let group = group(&cores, plaintexts, count).await?;
    let encoded = group.encode(&cores, plaintexts.values).await?;
    let Some(Residues { values, modulus, .. }) = nonces else { return finish(&cores, &group, encoded, true).await };
    let nonces = group.ring.import(&cores, values.count(), modulus.bits(), |index| values.get(index).0).await?;
    let ciphertexts = group.hide(&cores, &encoded, &nonces).await?;
    // The ciphertexts are public, and share a factor with N only if a nonce does.
    if !group.ring.are_units(&cores, &ciphertexts).await? {
        return Err(Error::unprocessable("bad_value", "a nonce is not coprime to N"));
    }
    group.reply(&cores, &ciphertexts).await
}

pub async fn add(cores: Cores, mut request: Request) -> Result<Vec<u8>, Error> {
    let (first, is_fresh) = (request.body.take_file()?, request.parameters.flag(RERANDOMISE)?);
    let is_plain = named::open(&request.body, Content::Plaintexts.name()).is_ok();
    let x = Residues::parse(&first, Content::Ciphertexts)?;
    let y = match is_plain {
        true => residues(&request.body, Content::Plaintexts)?,
        false => Residues::parse(&request.body, Content::Ciphertexts)?,
    };
    same_modulus(y.modulus, x.modulus)?;
    let group = group(&cores, x, paired(x.values.count(), y.values.count())?).await?;
    let x = group.import(&cores, x.values).await?;
    let y = if is_plain { group.encode(&cores, y.values).await? } else { group.import(&cores, y.values).await? };
    finish(&cores, &group, group.ring.multiply(&cores, &x, &y).await?, is_fresh).await
}

pub async fn multiply(cores: Cores, mut request: Request) -> Result<Vec<u8>, Error> {
    let (first, is_fresh) = (request.body.take_file()?, request.parameters.flag(RERANDOMISE)?);
    let (x, scalars) = (Residues::parse(&first, Content::Ciphertexts)?, Scalars::parse(&request.body)?);
    let group = group(&cores, x, paired(x.values.count(), scalars.values.count())?).await?;
    let (bases, inverses) = bases(&cores, &group, x, scalars.signed).await?;
    let products = group.ring.powers(&cores, &bases, inverses.as_ref(), exponents(scalars)).await?;
    finish(&cores, &group, products, is_fresh).await
}

pub async fn dot(cores: Cores, mut request: Request) -> Result<Vec<u8>, Error> {
    let (first, is_fresh) = (request.body.take_file()?, request.parameters.flag(RERANDOMISE)?);
    let (x, scalars) = (Residues::parse(&first, Content::Ciphertexts)?, Scalars::parse(&request.body)?);
    let (length, terms) = (x.values.count(), scalars.values.count());
    if !terms.is_multiple_of(length) {
        let message = format!("{terms} scalars do not make whole rows for {length} ciphertexts");
        return Err(Error::unprocessable("wrong_dimension", message));
    }
    // Four terms share an element.
    let group = group(&cores, x, length.max(results(terms / length)?).max(terms / 8)).await?;
    let (bases, inverses) = bases(&cores, &group, x, scalars.signed).await?;
    let sums = group.ring.power_products(&cores, &bases, inverses.as_ref(), exponents(scalars)).await?;
    finish(&cores, &group, sums, is_fresh).await
}

pub async fn rerandomise(cores: Cores, request: Request) -> Result<Vec<u8>, Error> {
    let x = Residues::parse(&request.body, Content::Ciphertexts)?;
    let group = group(&cores, x, x.values.count()).await?;
    finish(&cores, &group, group.import(&cores, x.values).await?, true).await
}
