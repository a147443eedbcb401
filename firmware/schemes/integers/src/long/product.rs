//! Products, by the transform unless a factor is short.

use alloc::vec;
use alloc::vec::Vec;

use scotopic_compute::{Cores, Error, Limbs};

use super::spectrum::{self, Residues, Shape};
use super::{Term, sum};

/// An integer that is ready for products with others of one length.
pub enum Factor {
    /// It or the others are short.
    Plain(Limbs),
    /// With the spectrum of each of its blocks.
    Transformed(Shape, Vec<Residues>),
}

impl Factor {
    pub async fn new(cores: &Cores, limbs: &[u64], other_limbs: usize) -> Result<Factor, Error> {
        Ok(match Shape::of(limbs.len(), other_limbs) {
            None => Factor::Plain(limbs.into()),
            Some(shape) => Factor::Transformed(shape, shape.transform(cores, limbs).await?),
        })
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        match self {
            Factor::Plain(limbs) => size_of_val(&**limbs),
            Factor::Transformed(_, blocks) => blocks.iter().flatten().map(|limbs| size_of_val(&**limbs)).sum(),
        }
    }

    /// Terms that add up to the product.
    pub async fn times<'a>(&'a self, cores: &Cores, other: &'a [u64]) -> Result<Vec<Term<'a>>, Error> {
        let (shape, own) = match self {
            Factor::Plain(own) if own.len() < other.len() => return Ok(vec![Term::Scaled(other, own)]),
            Factor::Plain(own) => return Ok(vec![Term::Scaled(own, other)]),
            Factor::Transformed(shape, own) => (shape, own),
        };
        terms(cores, *shape, &[[own, &shape.transform(cores, other).await?]]).await
    }
}

/// Terms that add up to the sum of some products, from their factors' blocks. All the pairs have the same lengths.
async fn terms(cores: &Cores, shape: Shape, factors: &[[&[Residues]; 2]]) -> Result<Vec<Term<'static>>, Error> {
    let mut terms = Vec::new();
    for block in 0..factors[0][0].len() + factors[0][1].len() - 1 {
        let pairs = factors.iter().flat_map(|[a, b]| {
            a.iter().enumerate().filter_map(move |(index, a)| Some([a, b.get(block.checked_sub(index)?)?]))
        });
        let points = spectrum::inner_product(cores, &pairs.collect::<Vec<_>>()).await?;
        terms.push(Term::Coefficients(shape.inverse(cores, points).await?, block * shape.block_chunks()));
    }
    Ok(terms)
}

/// Terms that add up to the sum of each of `a` times that of `b`, which is only transformed back once. The integers of
/// each list have one length, which is not short.
pub async fn sum_of_products(cores: &Cores, a: &[Limbs], b: &[Limbs]) -> Result<Vec<Term<'static>>, Error> {
    let shape = Shape::of(a[0].len(), b[0].len()).ok_or_else(|| Error::fault("a factor is too short to transform"))?;
    let mut spectra = Vec::new();
    for (a, b) in a.iter().zip(b) {
        spectra.push([shape.transform(cores, a).await?, shape.transform(cores, b).await?]);
    }
    terms(cores, shape, &Vec::from_iter(spectra.iter().map(|[a, b]| [&a[..], &b[..]]))).await
}

/// `a` `b` + `addend`, modulo 2^`bits`.
pub async fn multiply(cores: &Cores, a: &[u64], b: &[u64], addend: &[u64], bits: usize) -> Result<Limbs, Error> {
    let factor = Factor::new(cores, a, b.len()).await?;
    let mut terms = factor.times(cores, b).await?;
    terms.push(Term::Plain(addend));
    sum(cores, &terms, 0..bits).await
}
