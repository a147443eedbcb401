//! Sets of keys that run together, under an output policy and a quota. A set's keys have no names,
//! so none can be used alone.

use alloc::format;
use alloc::rc::Rc;
use alloc::vec::Vec;

use scotopic_protocol::api::{Output, SetInfo, SetList, SetPolicy};
use scotopic_protocol::limits::{MAX_KEYS, within};
use scotopic_protocol::{KeyView, file};
use serde::{Deserialize, Serialize};

use super::audit::Act;
use super::exchange::Call;
use super::holdings::{Holdings, POLICY, SET};
use super::{Service, keys};
use crate::fabric::Fabric;
use crate::http::{Refusal, Reply, Status};
use crate::{Accelerator, Error, FunctionKey};

pub struct Set {
    pub keys: Vec<Rc<FunctionKey>>,
    pub info: SetInfo,
}

/// A policy as the vault holds it.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Account {
    output: Output,
    quota: Option<u32>,
    spent: u32,
}

fn bad_set(message: impl Into<alloc::string::String>) -> Refusal {
    Refusal::new(Status::UNPROCESSABLE, "bad_set", message)
}

fn split_keys(mut files: &[u8]) -> Result<Vec<KeyView<'_>>, Refusal> {
    let mut views = Vec::new();
    while !files.is_empty() {
        let (_, file, rest) = file::split(files)?;
        views.push(KeyView::parse(file)?);
        within("the number of keys", views.len(), 1, MAX_KEYS)?;
        files = rest;
    }
    Ok(views)
}

impl Set {
    pub fn load<F: Fabric>(
        accelerator: &mut Accelerator<F>,
        name: &str,
        Account { output, quota, spent }: Account,
        files: &[u8],
    ) -> Result<Set, Refusal> {
        let (views, is_label) = (split_keys(files)?, output == Output::Label);
        let first = views.first().ok_or_else(|| bad_set("a set needs a key"))?;
        if is_label && (quota.is_none() || views.len() < 2) {
            return Err(bad_set("a set that gives a label must have a quota, and at least two keys"));
        }
        let constant_time = is_label || views.iter().any(KeyView::constant_time);
        let (mut keys, mut bytes) = (Vec::new(), 0);
        for (number, view) in (1..).zip(&views) {
            let conflicts = views.iter().any(|other| other.header().setup.conflicts_with(view.header().setup));
            if conflicts || (view.header().curve, view.n()) != (first.header().curve, first.n()) {
                return Err(bad_set(format!("key {number} differs from another in its curve, dimension or set-up")));
            }
            let key = accelerator.load_key(view)?;
            if constant_time && !key.fits_constant_time() {
                return Err(Error::TooLargeForConstantTime { key: number }.into());
            }
            bytes += key.bytes();
            keys::check_memory(bytes)?;
            keys.push(key.into());
        }
        let (name, curve, n) = (name.into(), first.header().curve.into(), first.n());
        Ok(Set { info: SetInfo { name, keys: keys.len(), curve, n, output, constant_time, quota, spent }, keys })
    }

    pub fn check_quota(&self) -> Result<(), Refusal> {
        match self.info.quota {
            Some(quota) if self.info.spent >= quota => {
                let message = format!("the set {:?} has spent its quota of {quota} requests", self.info.name);
                Err(Refusal::new(Status::FORBIDDEN, "quota_spent", message))
            }
            _ => Ok(()),
        }
    }
}

fn unknown(name: &str) -> Refusal {
    Refusal::new(Status::NOT_FOUND, "unknown_set", format!("there is no set {name:?}"))
}

impl Holdings {
    pub fn set(&self, name: &str) -> Result<&Set, Refusal> {
        self.sets.get(name).ok_or_else(|| unknown(name))
    }
}

impl<F: Fabric> Service<F> {
    pub(super) fn list_sets(&self, call: &Call) -> Result<Reply, Refusal> {
        let visible = self.phase.holdings()?.sets.iter().filter(|(name, _)| call.caller.has_set(name));
        Ok(Reply::json(Status::OK, &SetList { sets: visible.map(|(_, set)| set.info.clone()).collect() }))
    }

    pub(super) fn put_set(&mut self, name: &str, policy: SetPolicy, call: &Call) -> Result<Reply, Refusal> {
        let account = Account { output: policy.output, quota: policy.quota, spent: 0 };
        let encoded = Reply::encode(&account);
        let set = Set::load(&mut self.accelerator, name, account, call.body)?;
        let (holdings, info) = (self.phase.holdings()?, set.info.clone());
        holdings.check_room(&set.keys, holdings.set(name).map_or(&[], |old| &old.keys))?;
        let quota = policy.quota.map_or("no quota".into(), |quota| format!("quota {quota}"));
        let subject = format!("{name}, {}, {quota}", policy.output.name());
        let entries = [SET, POLICY].map(|kind| [kind, name].concat());
        let changes = [(&*entries[0], Some(call.body)), (&*entries[1], Some(&*encoded))];
        let holdings = self.act(Act::Ordinary("set.put", &subject), call, &changes)?;
        Ok(Reply::json(Status::stored(holdings.sets.insert(name.into(), set).is_some()), &info))
    }

    pub(super) fn delete_set(&mut self, name: &str, call: &Call) -> Result<Reply, Refusal> {
        self.phase.holdings()?.set(name)?;
        let entries = [SET, POLICY].map(|kind| [kind, name].concat());
        let changes = entries.each_ref().map(|entry| (entry.as_str(), None));
        self.act(Act::Essential("set.delete", name), call, &changes)?.sets.remove(name);
        Ok(Reply::empty())
    }

    /// Counts a request on the card, so that no power cut can give it back.
    pub(super) fn spend(&mut self, name: &str) -> Result<(), Refusal> {
        let unlocked = self.phase.unlocked_mut()?;
        let set = unlocked.holdings.sets.get_mut(name).ok_or_else(|| unknown(name))?;
        set.check_quota()?;
        let account =
            Account { output: set.info.output, quota: set.info.quota, spent: set.info.spent.saturating_add(1) };
        unlocked.vault.commit(&mut self.store, &[(&[POLICY, name].concat(), Some(&Reply::encode(&account)))])?;
        set.info.spent = account.spent;
        Ok(())
    }
}
