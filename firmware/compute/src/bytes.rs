//! Memory that an operation holds between its slices.

use alloc::rc::Rc;
use alloc::vec;
use alloc::vec::Vec;
use core::hint::black_box;
use core::ops::{Deref, DerefMut, Range};

use scotopic_protocol::{Error, file};

/// Part of a request's body or of a stored file. A clone copies nothing.
#[derive(Clone)]
pub struct Bytes {
    source: Rc<dyn AsRef<[u8]>>,
    range: Range<usize>,
}

impl Bytes {
    pub fn new(source: Rc<dyn AsRef<[u8]>>) -> Bytes {
        Bytes { range: 0..(*source).as_ref().len(), source }
    }

    /// Takes the first file off.
    pub fn take_file(&mut self) -> Result<Bytes, Error> {
        let (start, length) = (self.range.start, file::split(self)?.1.len());
        self.range.start += length;
        Ok(Bytes { source: self.source.clone(), range: start..self.range.start })
    }
}

impl From<Vec<u8>> for Bytes {
    fn from(bytes: Vec<u8>) -> Bytes {
        Bytes::new(Rc::new(bytes))
    }
}

impl Deref for Bytes {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &(*self.source).as_ref()[self.range.clone()]
    }
}

/// Words as their limbs. They are wiped when dropped, since a host's allocator would not do that, and
/// never move.
#[derive(Clone, Default)]
pub struct Limbs(Vec<u64>);

impl Limbs {
    pub fn zeroed(length: usize) -> Limbs {
        Limbs(vec![0; length])
    }

    /// None yet, with room for this many.
    pub fn with_room(room: usize) -> Limbs {
        Limbs(Vec::with_capacity(room))
    }

    pub fn room(&self) -> usize {
        self.0.capacity() - self.0.len()
    }

    /// Appends zeros, for which there must be room, and returns them.
    #[inline]
    pub fn grow(&mut self, length: usize) -> &mut [u64] {
        debug_assert!(length <= self.room());
        let start = self.0.len();
        self.0.resize(start + length, 0);
        &mut self.0[start..]
    }

    /// There must be room for them.
    #[inline]
    pub fn append(&mut self, limbs: &[u64]) {
        debug_assert!(limbs.len() <= self.room());
        self.0.extend_from_slice(limbs);
    }
}

impl From<&[u64]> for Limbs {
    fn from(limbs: &[u64]) -> Limbs {
        Limbs(limbs.into())
    }
}

impl Deref for Limbs {
    type Target = [u64];

    #[inline]
    fn deref(&self) -> &[u64] {
        &self.0
    }
}

impl DerefMut for Limbs {
    #[inline]
    fn deref_mut(&mut self) -> &mut [u64] {
        &mut self.0
    }
}

impl Drop for Limbs {
    fn drop(&mut self) {
        self.0.fill(0);
        black_box(&self.0);
    }
}
