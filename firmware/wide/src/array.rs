//! What the cores return.

use alloc::vec;
use core::ops::Range;

use scotopic_compute::{Limbs, limbs};
use scotopic_store::Wiped;

/// Elements or integers, all of one length.
#[derive(Clone)]
pub struct Array {
    pub(crate) limbs: Limbs,
    /// Limbs in an item.
    pub(crate) each: usize,
    pub(crate) count: usize,
}

impl Array {
    /// The items have one length, and there is at least one.
    pub fn of<'a>(items: impl Iterator<Item = &'a [u64]> + Clone) -> Array {
        let (each, count) = (items.clone().next().map_or(0, <[u64]>::len), items.clone().count());
        let mut limbs = Limbs::with_room(each * count);
        items.for_each(|item| limbs.append(item));
        Array { limbs, each, count }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// An array of one item has it at every index.
    #[inline]
    pub fn get(&self, index: usize) -> &[u64] {
        let index = if self.count == 1 { 0 } else { index };
        self.span(index..index + 1)
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u64]> + Clone {
        (0..self.count).map(|index| self.get(index))
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.limbs)
    }

    /// Each integer as this many little-endian bytes, which must be whole limbs.
    pub fn to_bytes(&self, size: usize) -> Wiped {
        let mut bytes = Wiped(vec![0; self.count * size]);
        for (item, bytes) in self.iter().zip(bytes.0.chunks_exact_mut(size)) {
            limbs::write(bytes, item);
        }
        bytes
    }

    #[inline]
    pub fn span(&self, items: Range<usize>) -> &[u64] {
        &self.limbs[items.start * self.each..items.end * self.each]
    }

    /// The same limbs as the first `count` items of another length.
    pub(crate) fn regroup(self, each: usize, count: usize) -> Array {
        Array { limbs: self.limbs, each, count }
    }
}
