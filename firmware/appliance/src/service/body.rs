//! The body of a request, in memory.

use alloc::format;
use alloc::vec::Vec;

use serde::de::DeserializeOwned;

use super::MAX_JSON_BYTES;
use super::refusals::malformed;
use crate::budget::{Budget, Share};
use crate::http::Refusal;

/// Wiped when dropped, if it holds a secret.
#[derive(Default)]
pub struct Body {
    bytes: Vec<u8>,
    secret: bool,
    _memory: Option<Share>,
}

impl Body {
    /// A small body is free, so that large ones cannot shut it out.
    pub fn reserve(length: usize, secret: bool, budget: &Budget) -> Result<Body, Refusal> {
        let busy = || Refusal::busy("no memory is free for the body");
        let memory = (length > MAX_JSON_BYTES).then(|| budget.take(length).ok_or_else(busy)).transpose()?;
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(length).map_err(|_| busy())?;
        Ok(Body { bytes, secret, _memory: memory })
    }

    /// A copy of a stored file.
    pub fn secret(bytes: &[u8]) -> Body {
        Body { bytes: bytes.into(), secret: true, _memory: None }
    }

    pub fn append(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
    }
}

impl AsRef<[u8]> for Body {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl Drop for Body {
    fn drop(&mut self) {
        if self.secret {
            scotopic_compute::wipe(&mut self.bytes);
        }
    }
}

/// Reads JSON. `what` names it in a refusal.
pub fn json<T: DeserializeOwned>(what: &str, bytes: &[u8]) -> Result<T, Refusal> {
    serde_json::from_slice(bytes).map_err(|error| malformed(format!("the JSON of {what} is wrong: {error}")))
}
