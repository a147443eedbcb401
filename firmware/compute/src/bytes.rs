//! The files that an operation holds between its slices.

use alloc::rc::Rc;
use alloc::vec::Vec;
use core::ops::{Deref, Range};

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
