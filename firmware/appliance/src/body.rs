//! The body of a request, in memory.

use alloc::vec::Vec;

use scotopic_http::{Budget, Refusal, Share};

use crate::limits::MAX_JSON_BYTES;

/// Wiped when dropped, if it holds a secret.
#[derive(Default)]
pub struct Buffer {
    bytes: Vec<u8>,
    secret: bool,
    _memory: Option<Share>,
}

impl Buffer {
    /// A small body is free, so that large ones cannot shut it out.
    pub fn reserve(length: usize, secret: bool, budget: &Budget) -> Result<Buffer, Refusal> {
        let busy = || Refusal::busy("no memory is free for the body");
        let memory = (length > MAX_JSON_BYTES).then(|| budget.take(length).ok_or_else(busy)).transpose()?;
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(length).map_err(|_| busy())?;
        Ok(Buffer { bytes, secret, _memory: memory })
    }

    pub fn append(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
    }
}

impl AsRef<[u8]> for Buffer {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        if self.secret {
            scotopic_store::wipe(&mut self.bytes);
        }
    }
}
