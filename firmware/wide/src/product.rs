//! Products of arrays.

use scotopic_compute::{Cores, Error};
use scotopic_ring_kernels::Kernel;

use crate::{Array, Ring, Work};

/// A job costs about as much as five products, so a task takes at least this many factors.
pub(crate) const FACTORS: usize = 8;

impl Ring {
    /// Item by item. Either array may have a single element.
    pub async fn multiply(&self, cores: &Cores, x: &Array, y: &Array) -> Result<Array, Error> {
        let [_, other] = self.slots();
        let multiply = |work: &mut Work, index, result| {
            work.load(result, x.get(index));
            work.load(other, y.get(index));
            work.multiply(result, other, result);
        };
        self.elements(cores, x.count().max(y.count()), multiply).await
    }

    /// The product of each run of `length` elements.
    pub async fn products(&self, cores: &Cores, elements: &Array, mut length: usize) -> Result<Array, Error> {
        let mut partial: Option<Array> = None;
        while length > 1 {
            let elements = partial.as_ref().unwrap_or(elements);
            let factors = (elements.count() / cores.geometry().cores).clamp(FACTORS, self.room(0) / self.words());
            partial = Some(self.shorten(cores, elements, length, factors).await?);
            length = length.div_ceil(factors);
        }
        Ok(partial.unwrap_or_else(|| elements.clone()))
    }

    /// Within each run of `length`, multiplies every `factors` elements together.
    pub(crate) async fn shorten(
        &self,
        cores: &Cores,
        elements: &Array,
        length: usize,
        factors: usize,
    ) -> Result<Array, Error> {
        let parts = length.div_ceil(factors);
        let multiply = |work: &mut Work, index: usize, result| {
            let (run, skipped) = (index / parts * length, index % parts * factors);
            let taken = factors.min(length - skipped);
            work.load(result, elements.span(run + skipped..run + skipped + taken));
            work.repeat(taken - 1, Kernel::Multiply, [result, self.slot(1), result]);
        };
        self.elements(cores, elements.count() / length * parts, multiply).await
    }
}
