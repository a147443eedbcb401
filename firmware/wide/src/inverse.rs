//! Inverses modulo n^2 of public elements. The firmware suggests one inverse modulo n, of their product.
//! The cores lift it, check it, and derive the rest.

use alloc::vec::Vec;

use scotopic_compute::{Cores, Error};
use scotopic_secret::{reveal, reveal_word};

use crate::integer::are_equal;
use crate::product::FACTORS;
use crate::{Array, Ring, Work, divsteps};

impl Ring {
    /// Whether none shares a factor with n. The time depends on their product.
    pub async fn are_units(&self, cores: &Cores, elements: &Array) -> Result<bool, Error> {
        let product = self.products(cores, elements, elements.count()).await?;
        Ok(self.suggest_inverse(product.get(0)).is_some())
    }

    /// None, unless they [are units](Self::are_units). The time depends on their product.
    pub async fn invert(&self, cores: &Cores, elements: &Array) -> Result<Option<Array>, Error> {
        let mut levels: Vec<Array> = Vec::new();
        while let level @ Array { count: 2.., .. } = levels.last().unwrap_or(elements) {
            levels.push(self.shorten(cores, level, level.count(), FACTORS).await?);
        }
        let product = levels.pop();
        let Some(mut inverses) = self.invert_one(cores, product.as_ref().unwrap_or(elements).get(0)).await? else {
            return Ok(None);
        };
        for level in levels.iter().rev().chain(product.map(|_| elements)) {
            inverses = self.share_out(cores, level, &inverses).await?;
        }
        Ok(Some(inverses))
    }

    /// In variable time, so the element and the modulus must be public.
    fn suggest_inverse(&self, element: &[u64]) -> Option<Vec<u64>> {
        divsteps::invert(&Vec::from_iter(element[..self.digit_limbs()].iter().copied().map(reveal_word)), self.n())
    }

    async fn invert_one(&self, cores: &Cores, element: &[u64]) -> Result<Option<Array>, Error> {
        let Some(suggestion) = self.suggest_inverse(element) else { return Ok(None) };
        let [inverse, proof, x] = self.slots();
        let lifted = self.map(cores, 1, 2 * self.words(), |work, _| {
            work.import(&suggestion[..], 64 * suggestion.len(), inverse);
            work.multiply(inverse, self.shape.radix(), inverse);
            // Newton's step, from y to y + y (1 - x y).
            work.load(x, element);
            work.multiply(x, inverse, proof);
            work.negate(proof);
            work.add(proof, self.shape.one(), proof);
            work.multiply(proof, inverse, proof);
            work.add(proof, inverse, inverse);
            work.multiply(x, inverse, proof);
            work.reveal(proof);
            work.store(inverse, 2 * self.words());
        });
        let lifted = lifted.await?.regroup(element.len(), 2);
        if !reveal(are_equal(lifted.get(1), &[1u64][..])) {
            return Err(Error::fault("an inverse failed its check"));
        }
        Ok(Some(lifted.regroup(element.len(), 1)))
    }

    /// The inverses of elements, from those of their products.
    async fn share_out(&self, cores: &Cores, elements: &Array, of_products: &Array) -> Result<Array, Error> {
        let (factor, result, rest) = (|i| self.slot(i), |i| self.slot(FACTORS + i), self.slot(2 * FACTORS));
        let share = |work: &mut Work, index: usize| {
            let taken = FACTORS.min(elements.count() - index * FACTORS);
            work.load(factor(0), elements.span(index * FACTORS..index * FACTORS + taken));
            work.load(rest, of_products.get(index));
            // Each result starts as the product of the factors before it.
            work.copy(self.shape.one(), result(0));
            (1..taken).for_each(|i| work.multiply(result(i - 1), factor(i - 1), result(i)));
            for i in (0..taken).rev() {
                work.multiply(result(i), rest, result(i));
                work.multiply(rest, factor(i), rest);
            }
            work.store(result(0), FACTORS * self.words());
        };
        let inverses = self.map(cores, of_products.count(), FACTORS * self.words(), share).await?;
        Ok(inverses.regroup(elements.each, elements.count()))
    }
}
