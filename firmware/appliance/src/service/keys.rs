//! The stored keys. No route but the backup's gives one back.

use alloc::boxed::Box;
use alloc::collections::BTreeSet;
use alloc::format;
use alloc::rc::Rc;
use alloc::string::String;

use scotopic_compute::{Bytes, Claim, Key, Running};
use scotopic_protocol::api::{FUNCTION_KEY, KeyInfo, KeyList, KeyReply};
use scotopic_protocol::{KeyView, Stats, named};

use super::audit::Act;
use super::compute::Supplies;
use super::exchange::{Call, Work};
use super::holdings::{Footprint, Holdings, KEY};
use super::{MAX_KEY_BYTES, Service, rounds};
use crate::fabric::Fabric;
use crate::http::{Progress, Refusal, Reply, Status};
use crate::{Accelerator, FunctionKey};

pub struct StoredKey {
    value: Value,
    info: KeyInfo,
}

enum Value {
    Function(Rc<FunctionKey>),
    Scheme(Rc<Key>),
}

/// A key whose loading has paused.
pub type Loading = Option<Box<Running<Key>>>;

impl StoredKey {
    pub fn footprint(&self) -> Footprint {
        let bytes = match &self.value {
            Value::Function(key) => key.bytes(),
            Value::Scheme(key) => key.bytes,
        };
        Footprint { keys: 1, bytes }
    }

    pub fn of_scheme(&self) -> Option<&Rc<Key>> {
        if let Value::Scheme(key) = &self.value { Some(key) } else { None }
    }

    /// Runs one slice, and gives the key after the last. `share` gives the file again, for a scheme to keep meanwhile.
    pub fn load<F: Fabric>(
        accelerator: &mut Accelerator<F>,
        supplies: &Supplies,
        loading: &mut Loading,
        name: &str,
        file: &[u8],
        share: impl FnOnce() -> Bytes,
    ) -> Result<Option<StoredKey>, Refusal> {
        let Some(header) = named::header(file)? else {
            let view = KeyView::parse(file)?;
            let value = Value::Function(accelerator.load_key(&view)?.into());
            return Ok(Some(StoredKey { value, info: KeyInfo::new(name, &view) }));
        };
        let mut running = loading.take().map_or_else(|| supplies.load(header.curve, share()).map(Box::new), Ok)?;
        let Some(key) = accelerator.advance(&mut running)? else {
            *loading = Some(running);
            return Ok(None);
        };
        let details = key.details.iter().map(|(name, value)| ((*name).into(), value.clone())).collect();
        let info = KeyInfo { details, ..KeyInfo::of_kind(name, header.curve, header.setup) };
        Ok(Some(StoredKey { value: Value::Scheme(key.into()), info }))
    }

    fn is_not(&self, kind: &str) -> Refusal {
        let message = format!("the key {:?} is a {}, and this route takes a {kind}", self.info.name, self.info.kind);
        Refusal::new(Status::UNPROCESSABLE, "wrong_key", message)
    }
}

pub fn gone() -> Refusal {
    Refusal::busy("a key was replaced or deleted during the request")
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
    fn stored(&self, name: &str) -> Result<&StoredKey, Refusal> {
        let unknown = || Refusal::new(Status::NOT_FOUND, "unknown_key", format!("there is no stored key {name:?}"));
        self.keys.get(name).ok_or_else(unknown)
    }

    /// The names that the stored keys' records of rounds would have.
    pub fn round_records(&self) -> BTreeSet<String> {
        let (detail, _) = Claim::detail(0);
        self.keys.values().filter_map(|key| Some(rounds::entry_name(key.info.details.get(detail)?))).collect()
    }

    pub fn key(&self, name: &str) -> Result<&Rc<FunctionKey>, Refusal> {
        match self.stored(name)? {
            StoredKey { value: Value::Function(key), .. } => Ok(key),
            other => Err(other.is_not(FUNCTION_KEY)),
        }
    }

    pub fn scheme_key(&self, name: &str, kind: &str) -> Result<&Rc<Key>, Refusal> {
        let stored = self.stored(name)?;
        stored.of_scheme().filter(|_| stored.info.kind == kind).ok_or_else(|| stored.is_not(kind))
    }
}

impl<F: Fabric> Service<F> {
    pub(super) fn list_keys(&self, call: &Call) -> Result<Reply, Refusal> {
        let visible = self.phase.holdings()?.keys.iter().filter(|(name, _)| call.caller.has_key(name));
        Ok(Reply::json(Status::OK, &KeyList { keys: visible.map(|(_, stored)| stored.info.clone()).collect() }))
    }

    pub(super) fn put_key(&mut self, name: &str, call: &mut Call) -> Result<Progress, Refusal> {
        let mut loading = if let Some(Work::Key(loading)) = call.work.take() { loading } else { None };
        let (supplies, share) = (self.supplies(), || call.shared_body());
        let Some(stored) = StoredKey::load(&mut self.accelerator, &supplies, &mut loading, name, call.body, share)?
        else {
            *call.work = Some(Work::Key(loading));
            return Ok(Progress::Paused(None));
        };
        let (holdings, info) = (self.phase.holdings()?, stored.info.clone());
        holdings.check_room(stored.footprint(), holdings.keys.get(name).map(StoredKey::footprint))?;
        let holdings = self.act(Act::Ordinary("key.put", name), call, &[(&[KEY, name].concat(), Some(call.body))])?;
        let status = Status::stored(holdings.keys.insert(name.into(), stored).is_some());
        Ok(Progress::Done(Reply::json_with_cost(status, move |cost| KeyReply {
            key: info.clone(),
            stats: Stats::new(F::ENGINE, cost.work),
        })))
    }

    pub(super) fn delete_key(&mut self, name: &str, call: &Call) -> Result<Reply, Refusal> {
        self.phase.holdings()?.stored(name)?;
        self.act(Act::Essential("key.delete", name), call, &[(&[KEY, name].concat(), None)])?.keys.remove(name);
        Ok(Reply::empty())
    }
}
