//! `POST /v1/qf/decrypt`.

use alloc::format;
use alloc::string::ToString;
use alloc::vec::Vec;

use scotopic_protocol::api::{DecryptReply, INLINE_KEY};
use scotopic_protocol::limits::{MAX_KEYS, within};
use scotopic_protocol::{CiphertextView, Counts, KeyView, Kind, Stats, file};

use super::{Service, keys};
use crate::FunctionKey;
use crate::fabric::Fabric;
use crate::http::{Refusal, Reply, Status};

impl<F: Fabric> Service<F> {
    pub(super) fn decrypt(&mut self, names: &str, body: &[u8]) -> Result<Reply, Refusal> {
        let names: Vec<_> = names.split(',').collect();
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

        let results = self.accelerator.decrypt(&keys, &ciphertext)?;
        Ok(reply(F::ENGINE, &results, setup))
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

fn reply(engine: &'static str, results: &[i64], setup: Counts) -> Reply {
    let mut reply = DecryptReply {
        results: results.iter().map(i64::to_string).collect(),
        stats: Stats::new(engine, Counts::ZERO),
        setup: Stats::new(engine, setup),
        network_instructions: None,
    };
    Reply::with_cost(Status::OK, Vec::new(), move |body, cost| {
        (reply.stats, reply.network_instructions) = (Stats::new(engine, cost.work - setup), cost.network_instructions);
        *body = Reply::encode(&reply);
    })
}
