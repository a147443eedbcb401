//! The routes of the HTTP API, which `docs/api.md` describes.

#![cfg_attr(not(test), deny(clippy::unwrap_used, clippy::expect_used))]

mod decrypt;
mod keys;
mod pairings;
mod refusals;
mod route;
mod sealed;
mod tables;
mod timeline;

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::hint::black_box;

use scotopic_protocol::{Counts, api};

use crate::Accelerator;
use crate::fabric::Fabric;
use crate::http::{Clock, Handler, Refusal, Reply, Request, Status};
use keys::KeyStore;
use route::{Operation, Route};
use tables::{Upload, UploadTurn};

/// Bytes in any body but a table's.
pub const MAX_BODY_BYTES: usize = 8 << 20;
/// Keys that are stored at once.
pub const MAX_STORED_KEYS: usize = 1024;
/// Memory for the stored keys, and again for the keys that one request brings.
pub const MAX_KEY_BYTES: usize = 128 << 20;

/// How serde starts a reply that has results. The routes write those themselves, which is quicker.
const OPENING: &[u8] = br#"{"results":["#;
/// More than the rest of such a reply needs, so that adding it never moves the results.
const ENDING_BYTES: usize = 512;

/// Ends a body that holds [`OPENING`] and the results, given the reply without them.
fn append_rest(body: &mut Vec<u8>, reply: &impl serde::Serialize) {
    body.extend_from_slice(&Reply::encode(reply)[OPENING.len()..]);
}

pub struct Service<F> {
    accelerator: Accelerator<F>,
    keys: KeyStore,
    upload_turn: UploadTurn,
    overruns: u64,
}

/// A request whose body is arriving.
pub struct Exchange(Arriving);

enum Arriving {
    Whole(Operation, Body),
    Table(Upload),
}

/// Wiped when dropped if it holds a key, since a host's allocator would not do that.
struct Body {
    bytes: Vec<u8>,
    holds_keys: bool,
}

impl Drop for Body {
    fn drop(&mut self) {
        if self.holds_keys {
            self.bytes.fill(0);
            black_box(&self.bytes);
        }
    }
}

impl<F: Fabric> Service<F> {
    pub fn new(accelerator: Accelerator<F>) -> Self {
        Self { accelerator, keys: KeyStore::default(), upload_turn: UploadTurn::default(), overruns: 0 }
    }

    fn health(&self) -> Reply {
        let health = api::Health {
            engine: F::ENGINE.into(),
            cores: self.accelerator.fabric().geometry().cores,
            curves: self.accelerator.curves().map(String::from).collect(),
            overruns: self.overruns,
            limits: api::Limits::new(MAX_STORED_KEYS, MAX_BODY_BYTES),
        };
        Reply::json(Status::OK, &health)
    }
}

impl<F: Fabric> Handler for Service<F> {
    type Exchange = Exchange;

    const LARGEST_BODY: u64 = tables::MAX_FILE_BYTES;

    #[inline]
    fn counts(&self) -> Counts {
        self.accelerator.counts()
    }

    fn begin(&mut self, request: &Request<'_>) -> Result<Exchange, Refusal> {
        let route = Route::of(request)?;
        let limit = route.body_limit();
        if request.body_bytes > limit {
            let message = format!("the body has {} bytes, and this route takes at most {limit}", request.body_bytes);
            return Err(Refusal::new(Status::CONTENT_TOO_LARGE, "body_too_large", message));
        }
        let operation = match route {
            Route::Whole(operation) => operation,
            Route::PutTable(curve) => {
                return Ok(Exchange(Arriving::Table(self.begin_upload(&curve, request.body_bytes)?)));
            }
        };
        let mut body = Body { bytes: Vec::new(), holds_keys: operation.brings_keys() };
        body.bytes
            .try_reserve_exact(request.body_bytes as usize)
            .map_err(|_| Refusal::busy("no memory is free for the body"))?;
        Ok(Exchange(Arriving::Whole(operation, body)))
    }

    fn feed(&mut self, exchange: &mut Exchange, bytes: &[u8]) -> Result<(), Refusal> {
        match &mut exchange.0 {
            Arriving::Whole(_, body) => body.bytes.extend_from_slice(bytes),
            Arriving::Table(upload) => upload.feed(bytes)?,
        }
        Ok(())
    }

    fn overran(&mut self) {
        self.overruns += 1;
    }

    // Out of line, so that all of its stack lies below the frame that wipes it.
    #[inline(never)]
    fn finish(&mut self, exchange: Exchange, clock: &dyn Clock) -> Result<Reply, Refusal> {
        let (operation, body) = match exchange.0 {
            Arriving::Whole(operation, body) => (operation, body),
            Arriving::Table(upload) => return self.finish_upload(upload),
        };
        match operation {
            Operation::Health => Ok(self.health()),
            Operation::ListKeys => Ok(self.list_keys()),
            Operation::PutKey(name) => self.put_key(name, &body.bytes),
            Operation::DeleteKey(name) => self.delete_key(&name),
            Operation::Decrypt(request) => self.decrypt(&request, &body.bytes, clock),
            Operation::Pairings { timeline } => self.pairings(&body.bytes, timeline),
            Operation::ListTables => Ok(self.list_tables()),
            Operation::BuildTable { table, timeline } => self.build_table(table, timeline),
            Operation::DeleteTable(curve) => self.delete_table(&curve),
        }
    }
}
