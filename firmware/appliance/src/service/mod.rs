//! The routes of the HTTP API, which `docs/api.md` describes.

#![cfg_attr(not(test), deny(clippy::unwrap_used, clippy::expect_used))]

mod decrypt;
mod keys;
mod pairings;
mod refusals;
mod route;
mod tables;

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use scotopic_protocol::{Counts, Stats, api};
use serde::Serialize;

use crate::Accelerator;
use crate::fabric::Fabric;
use crate::http::{Handler, Refusal, Reply, Request, Status};
use keys::KeyStore;
use route::{Operation, Route};
use tables::{Upload, UploadTurn};

/// Bytes in any body but a table's.
pub const MAX_BODY_BYTES: usize = 8 << 20;
/// Keys that are stored at once.
pub const MAX_STORED_KEYS: usize = 1024;
/// Memory for the stored keys, and again for the keys that one request brings.
pub const MAX_KEY_BYTES: usize = 128 << 20;

pub struct Service<F> {
    accelerator: Accelerator<F>,
    keys: KeyStore,
    upload_turn: UploadTurn,
}

/// A request whose body is arriving.
pub struct Exchange(Arriving);

enum Arriving {
    Whole(Operation, Vec<u8>),
    Table(Upload),
}

impl<F: Fabric> Service<F> {
    pub fn new(accelerator: Accelerator<F>) -> Self {
        Self { accelerator, keys: KeyStore::default(), upload_turn: UploadTurn::default() }
    }

    fn health(&self) -> Reply {
        let health = api::Health {
            engine: F::ENGINE.into(),
            cores: self.accelerator.fabric().geometry().cores,
            curves: self.accelerator.curves().map(String::from).collect(),
            limits: api::Limits::new(MAX_STORED_KEYS, MAX_BODY_BYTES),
        };
        Reply::json(Status::OK, &health)
    }

    /// A reply that `build` makes from the request's statistics.
    fn reply_with_stats<T: Serialize>(status: Status, build: impl Fn(Stats) -> T + 'static) -> Reply {
        Reply::with_cost(status, Vec::new(), move |body, cost| {
            *body = Reply::encode(&build(Stats::new(F::ENGINE, cost.work)));
        })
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
        let mut body = Vec::new();
        body.try_reserve_exact(request.body_bytes as usize)
            .map_err(|_| Refusal::busy("no memory is free for the body"))?;
        Ok(Exchange(Arriving::Whole(operation, body)))
    }

    fn feed(&mut self, exchange: &mut Exchange, bytes: &[u8]) -> Result<(), Refusal> {
        match &mut exchange.0 {
            Arriving::Whole(_, body) => body.extend_from_slice(bytes),
            Arriving::Table(upload) => upload.feed(bytes)?,
        }
        Ok(())
    }

    fn finish(&mut self, exchange: Exchange) -> Result<Reply, Refusal> {
        let (operation, body) = match exchange.0 {
            Arriving::Whole(operation, body) => (operation, body),
            Arriving::Table(upload) => return self.finish_upload(upload),
        };
        match operation {
            Operation::Health => Ok(self.health()),
            Operation::ListKeys => Ok(self.list_keys()),
            Operation::PutKey(name) => self.put_key(name, &body),
            Operation::DeleteKey(name) => self.delete_key(&name),
            Operation::Decrypt { keys } => self.decrypt(&keys, &body),
            Operation::Pairings => self.pairings(&body),
            Operation::ListTables => Ok(self.list_tables()),
            Operation::BuildTable { curve, bits, fingerprint_bits } => self.build_table(curve, bits, fingerprint_bits),
            Operation::DeleteTable(curve) => self.delete_table(&curve),
        }
    }
}
