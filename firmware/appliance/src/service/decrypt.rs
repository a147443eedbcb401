//! `POST /v1/qf/decrypt`.

use alloc::format;
use alloc::vec::Vec;

use itoa::Integer;
use scotopic_protocol::api::{DecryptReply, INLINE_KEY};
use scotopic_protocol::limits::{MAX_KEYS, within};
use scotopic_protocol::{CiphertextView, Counts, KeyView, Kind, Stats, file};

use super::route::Decrypt;
use super::timeline::Timeline;
use super::{ENDING_BYTES, OPENING, Service, append_rest, keys, sealed};
use crate::FunctionKey;
use crate::fabric::Fabric;
use crate::http::{Clock, Cost, Refusal, Reply, Status};

impl<F: Fabric> Service<F> {
    pub(super) fn decrypt(&mut self, request: &Decrypt, body: &[u8], clock: &dyn Clock) -> Result<Reply, Refusal> {
        let names: Vec<_> = request.keys.split(',').collect();
        within("the number of keys", names.len(), 1, MAX_KEYS)?;
        let (key_files, ciphertext) = split_body(body, names.iter().filter(|&&name| name == INLINE_KEY).count())?;

        let mut setup =
            Counts { firmware_instructions: self.accelerator.fabric().instructions().and(Some(0)), ..Counts::ZERO };
        let mut inline_keys: Vec<FunctionKey> = Vec::new();
        for key_file in key_files {
            let start = self.accelerator.counts();
            inline_keys.push(self.accelerator.load_key(&KeyView::parse(key_file)?)?);
            keys::check_memory(inline_keys.iter().map(FunctionKey::bytes).sum())?;
            setup = setup + (self.accelerator.counts() - start);
        }
        let mut inline_keys = inline_keys.iter();
        let mut keys = Vec::with_capacity(names.len());
        for name in names {
            keys.extend(if name == INLINE_KEY { inline_keys.next() } else { Some(self.keys.get(name)?) });
        }

        // A request that is bound to fail must not wait for a table first.
        self.accelerator.admit(&keys, &ciphertext)?;
        let bound = keys.iter().map(|key| key.result_bound()).max().unwrap_or_default();
        let start = self.accelerator.counts();
        self.accelerator.cover(ciphertext.header().curve, bound)?;
        let covering = self.accelerator.counts() - start;
        // Finding that the table will do is the request's own work.
        if covering.fabric_cycles > 0 {
            setup = setup + covering;
        }

        if request.constant_time || keys.iter().any(|key| key.constant_time()) {
            let start = clock.now(self.accelerator.counts());
            let sealed = self.accelerator.decrypt_constant_time(&keys, &ciphertext)?;
            return Ok(sealed::reply(&sealed, start, self.accounts(setup, request)));
        }
        let start = write_results(&self.accelerator.decrypt(&keys, &ciphertext)?);
        let accounts = self.accounts(setup, request);
        Ok(Reply::with_cost(Status::OK, start, move |body, cost| append_rest(body, &accounts.reply(cost))))
    }

    fn accounts(&self, setup: Counts, request: &Decrypt) -> Accounts {
        Accounts { engine: F::ENGINE, setup, timeline: self.timeline(request.timeline) }
    }
}

/// What a reply says beside its results.
pub struct Accounts {
    engine: &'static str,
    setup: Counts,
    timeline: Timeline,
}

impl Accounts {
    /// A reply with no results yet.
    pub fn reply(&self, cost: Cost) -> DecryptReply {
        DecryptReply {
            results: Vec::new(),
            network_instructions: cost.network_instructions,
            stats: Stats::new(self.engine, cost.work - self.setup),
            setup: Stats::new(self.engine, self.setup),
            hold: None,
            timeline: self.timeline.since(cost.origin.map(|origin| origin + self.setup)),
        }
    }
}

/// The key files, of which there must be `expected`, and the one ciphertext.
fn split_body(mut body: &[u8], expected: usize) -> Result<(Vec<&[u8]>, CiphertextView<'_>), Refusal> {
    let malformed = |message| Refusal::new(Status::BAD_REQUEST, "malformed", message);
    let (mut key_files, mut ciphertext) = (Vec::new(), None);
    while !body.is_empty() {
        let (kind, file, rest) = file::split(body)?;
        match kind {
            Kind::FunctionKey => key_files.push(file),
            _ if ciphertext.replace(CiphertextView::parse(file)?).is_none() => {}
            _ => return Err(malformed("the body has more than one ciphertext".into())),
        }
        body = rest;
    }
    let ciphertext = ciphertext.ok_or_else(|| malformed("the body has no ciphertext".into()))?;
    if key_files.len() != expected {
        return Err(malformed(format!("the body has {} key files, but `keys` calls for {expected}", key_files.len())));
    }
    Ok((key_files, ciphertext))
}

/// The reply up to its last result.
fn write_results(results: &[i64]) -> Vec<u8> {
    let mut text = Vec::with_capacity(results.len() * (i64::MAX_STR_LEN + 3) + ENDING_BYTES);
    text.extend_from_slice(OPENING);
    for &result in results {
        text.push(b'"');
        text.extend_from_slice(itoa::Buffer::new().format(result).as_bytes());
        text.extend_from_slice(b"\",");
    }
    text.pop();
    text
}
