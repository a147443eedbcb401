//! The body of a request, in memory.

use alloc::rc::Rc;
use alloc::vec::Vec;
use core::cell::{Cell, Ref, RefCell};

use scotopic_http::Share;

use crate::{Bytes, Error};

/// A body of a known length, which may still be arriving.
pub struct Inflow {
    buffer: RefCell<Buffer>,
    length: usize,
    received: Cell<usize>,
}

#[derive(Default)]
struct Buffer {
    bytes: Vec<u8>,
    is_secret: bool,
    _memory: Option<Share>,
}

impl Inflow {
    /// `memory` is kept for as long as the bytes are. Secret ones are wiped then.
    pub fn new(length: usize, is_secret: bool, memory: Option<Share>) -> Result<Inflow, Error> {
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(length).map_err(|_| Error::busy("no memory is free for the body"))?;
        Ok(Inflow { buffer: Buffer { bytes, is_secret, _memory: memory }.into(), length, received: 0.into() })
    }

    /// Takes the next bytes, up to its length.
    pub fn append(&self, piece: &[u8]) {
        let (bytes, start) = (&mut self.buffer.borrow_mut().bytes, self.received());
        let piece = &piece[..piece.len().min(self.length - start)];
        match bytes.get_mut(start..start + piece.len()) {
            Some(room) => room.copy_from_slice(piece),
            None => bytes.extend_from_slice(piece),
        }
        self.received.set(start + piece.len());
    }

    pub fn length(&self) -> usize {
        self.length
    }

    pub fn received(&self) -> usize {
        self.received.get()
    }

    pub fn is_whole(&self) -> bool {
        self.received() == self.length
    }

    /// All of it, with zeros for what has not come. It must be dropped before an `await`.
    pub fn peek(&self) -> Ref<'_, [u8]> {
        if self.buffer.borrow().bytes.len() < self.length {
            self.buffer.borrow_mut().bytes.resize(self.length, 0);
        }
        Ref::map(self.buffer.borrow(), |buffer| &buffer.bytes[..])
    }

    /// Takes the bytes out, once it is whole.
    pub fn take(&self) -> Bytes {
        Bytes::new(Rc::new(self.buffer.take()))
    }
}

impl From<Vec<u8>> for Inflow {
    fn from(bytes: Vec<u8>) -> Inflow {
        let length = bytes.len();
        Inflow { buffer: Buffer { bytes, is_secret: false, _memory: None }.into(), length, received: length.into() }
    }
}

impl AsRef<[u8]> for Buffer {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        if self.is_secret {
            scotopic_store::wipe(&mut self.bytes);
        }
    }
}
