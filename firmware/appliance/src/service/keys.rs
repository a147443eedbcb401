//! The stored keys. No route but the backup's gives one back.

use alloc::format;
use alloc::rc::Rc;

use scotopic_protocol::api::{KeyInfo, KeyList, KeyReply};
use scotopic_protocol::{KeyView, Stats};

use super::audit::Act;
use super::exchange::Call;
use super::holdings::{Footprint, Holdings, KEY};
use super::{MAX_KEY_BYTES, Service};
use crate::fabric::Fabric;
use crate::http::{Refusal, Reply, Status};
use crate::{Accelerator, FunctionKey};

pub struct StoredKey {
    pub key: Rc<FunctionKey>,
    info: KeyInfo,
}

impl StoredKey {
    pub fn footprint(&self) -> Footprint {
        Footprint { keys: 1, bytes: self.key.bytes() }
    }

    pub fn load<F: Fabric>(accelerator: &mut Accelerator<F>, name: &str, file: &[u8]) -> Result<StoredKey, Refusal> {
        let view = KeyView::parse(file)?;
        Ok(StoredKey { key: accelerator.load_key(&view)?.into(), info: KeyInfo::new(name, &view) })
    }
}

/// Refuses keys that hold `bytes` of memory together, if that is too much.
pub fn check_memory(bytes: usize) -> Result<(), Refusal> {
    if bytes <= MAX_KEY_BYTES {
        return Ok(());
    }
    let message = format!("the keys need {bytes} bytes of memory, and the limit is {MAX_KEY_BYTES}");
    Err(Refusal::new(Status::INSUFFICIENT_STORAGE, "out_of_memory", message))
}

impl Holdings {
    pub fn key(&self, name: &str) -> Result<&Rc<FunctionKey>, Refusal> {
        let unknown = || Refusal::new(Status::NOT_FOUND, "unknown_key", format!("there is no stored key {name:?}"));
        self.keys.get(name).map(|stored| &stored.key).ok_or_else(unknown)
    }
}

impl<F: Fabric> Service<F> {
    pub(super) fn list_keys(&self, call: &Call) -> Result<Reply, Refusal> {
        let visible = self.phase.holdings()?.keys.iter().filter(|(name, _)| call.caller.has_key(name));
        Ok(Reply::json(Status::OK, &KeyList { keys: visible.map(|(_, stored)| stored.info.clone()).collect() }))
    }

    pub(super) fn put_key(&mut self, name: &str, call: &Call) -> Result<Reply, Refusal> {
        let stored = StoredKey::load(&mut self.accelerator, name, call.body)?;
        let (holdings, info) = (self.phase.holdings()?, stored.info.clone());
        holdings.check_room(stored.footprint(), holdings.keys.get(name).map(StoredKey::footprint))?;
        let holdings = self.act(Act::Ordinary("key.put", name), call, &[(&[KEY, name].concat(), Some(call.body))])?;
        let status = Status::stored(holdings.keys.insert(name.into(), stored).is_some());
        Ok(Reply::json_with_cost(status, move |cost| KeyReply {
            key: info.clone(),
            stats: Stats::new(F::ENGINE, cost.work),
        }))
    }

    pub(super) fn delete_key(&mut self, name: &str, call: &Call) -> Result<Reply, Refusal> {
        self.phase.holdings()?.key(name)?;
        self.act(Act::Essential("key.delete", name), call, &[(&[KEY, name].concat(), None)])?.keys.remove(name);
        Ok(Reply::empty())
    }
}
