//! The stored keys. They last until power goes, and no route gives one back.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;

use scotopic_protocol::api::{KeyInfo, KeyList, KeyReply};
use scotopic_protocol::{KeyView, Stats};

use super::{MAX_KEY_BYTES, MAX_STORED_KEYS, Service};
use crate::FunctionKey;
use crate::fabric::Fabric;
use crate::http::{Refusal, Reply, Status};

struct StoredKey {
    key: FunctionKey,
    info: KeyInfo,
}

#[derive(Default)]
pub struct KeyStore(BTreeMap<String, StoredKey>);

fn unknown(name: &str) -> Refusal {
    Refusal::new(Status::NOT_FOUND, "unknown_key", format!("there is no stored key {name:?}"))
}

/// Refuses keys that hold `bytes` of memory together, if that is too much.
pub fn check_memory(bytes: usize) -> Result<(), Refusal> {
    if bytes <= MAX_KEY_BYTES {
        return Ok(());
    }
    let message = format!("the keys need {bytes} bytes of memory, and the limit is {MAX_KEY_BYTES}");
    Err(Refusal::new(Status::INSUFFICIENT_STORAGE, "out_of_memory", message))
}

impl KeyStore {
    pub fn get(&self, name: &str) -> Result<&FunctionKey, Refusal> {
        self.0.get(name).map(|stored| &stored.key).ok_or_else(|| unknown(name))
    }

    /// Returns whether it replaced a key. A refusal leaves the old one in place.
    fn insert(&mut self, name: String, stored: StoredKey) -> Result<bool, Refusal> {
        let others = self.0.iter().filter(|(other, _)| **other != name).map(|(_, other)| other.key.bytes());
        if others.clone().count() == MAX_STORED_KEYS {
            let message = format!("the appliance holds {MAX_STORED_KEYS} keys already; delete one first");
            return Err(Refusal::new(Status::INSUFFICIENT_STORAGE, "too_many_keys", message));
        }
        check_memory(others.sum::<usize>() + stored.key.bytes())?;
        Ok(self.0.insert(name, stored).is_some())
    }
}

impl<F: Fabric> Service<F> {
    pub(super) fn list_keys(&self) -> Reply {
        Reply::json(Status::OK, &KeyList { keys: self.keys.0.values().map(|stored| stored.info.clone()).collect() })
    }

    pub(super) fn put_key(&mut self, name: String, body: &[u8]) -> Result<Reply, Refusal> {
        let view = KeyView::parse(body)?;
        let info = KeyInfo::new(&name, &view);
        let replaced =
            self.keys.insert(name, StoredKey { key: self.accelerator.load_key(&view)?, info: info.clone() })?;
        let status = if replaced { Status::OK } else { Status::CREATED };
        Ok(Reply::json_with_cost(status, move |cost| KeyReply {
            key: info.clone(),
            stats: Stats::new(F::ENGINE, cost.work),
        }))
    }

    pub(super) fn delete_key(&mut self, name: &str) -> Result<Reply, Refusal> {
        self.keys.0.remove(name).map(|_| Reply::empty()).ok_or_else(|| unknown(name))
    }
}
