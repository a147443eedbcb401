//! Sets of keys that run together, under an output policy and a quota. A set's keys have no names,
//! so none can be used alone.

use alloc::format;
use alloc::rc::Rc;
use alloc::vec::Vec;

use scotopic_protocol::api::{Output, SetInfo, SetList, SetPolicy, SetReply};
use scotopic_protocol::limits::{MAX_KEYS, within};
use scotopic_protocol::{KeyView, Kind, ProjectionView, Stats, file};
use serde::{Deserialize, Serialize};

use super::audit::Act;
use super::exchange::Call;
use super::holdings::{Footprint, Holdings, POLICY, SET};
use super::{Service, keys};
use crate::fabric::Fabric;
use crate::http::{Refusal, Reply, Status};
use crate::{Accelerator, Error, FunctionKey, Projection};

pub struct Set {
    /// Applied to each ciphertext before the keys.
    pub projection: Option<Rc<Projection>>,
    pub keys: Vec<Rc<FunctionKey>>,
    pub info: SetInfo,
    pub footprint: Footprint,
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
        let (projection, files) = match file::split(files) {
            Ok((Kind::Projection, file, rest)) => {
                (Some(accelerator.load_projection(&ProjectionView::parse(file)?)?), rest)
            }
            _ => (None, files),
        };
        let shape = projection.as_ref().map(Projection::shape);
        let (views, is_label) = (split_keys(files)?, output == Output::Label);
        let first = views.first().ok_or_else(|| bad_set("a set needs a key"))?;
        if is_label && (quota.is_none() || views.len() < 2) {
            return Err(bad_set("a set that gives a label must have a quota, and at least two keys"));
        }
        let constant_time =
            is_label || shape.is_some_and(|shape| shape.constant_time) || views.iter().any(KeyView::constant_time);
        let (mut keys, mut bytes) = (Vec::new(), projection.as_ref().map_or(0, Projection::bytes));
        for (number, view) in (1..).zip(&views) {
            let conflicts = views.iter().any(|other| other.header().setup.conflicts_with(view.header().setup));
            if conflicts || (view.header().curve, view.n()) != (first.header().curve, first.n()) {
                return Err(bad_set(format!("key {number} differs from another in its curve, dimension or set-up")));
            }
            let key = accelerator.load_key(view)?;
            if projection.as_ref().is_some_and(|projection| !projection.feeds(&key)) {
                return Err(bad_set(format!("key {number} is not for what the projection gives")));
            } else if constant_time && !key.fits_constant_time() {
                return Err(Error::TooLargeForConstantTime { key: number }.into());
            }
            bytes += key.bytes();
            keys::check_memory(bytes)?;
            keys.push(key.into());
        }
        let (n, projected_n) = (shape.map_or(first.n(), |shape| shape.columns), shape.map(|shape| shape.rows));
        let (name, curve, footprint) =
            (name.into(), first.header().curve.into(), Footprint { keys: keys.len(), bytes });
        let info = SetInfo { name, keys: keys.len(), curve, n, projected_n, output, constant_time, quota, spent };
        Ok(Set { projection: projection.map(Rc::new), keys, info, footprint })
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
        holdings.check_room(set.footprint, holdings.sets.get(name).map(|old| old.footprint))?;
        let quota = policy.quota.map_or("no quota".into(), |quota| format!("quota {quota}"));
        let subject = format!("{name}, {}, {quota}", policy.output.name());
        let entries = [SET, POLICY].map(|kind| [kind, name].concat());
        let changes = [(&*entries[0], Some(call.body)), (&*entries[1], Some(&*encoded))];
        let holdings = self.act(Act::Ordinary("set.put", &subject), call, &changes)?;
        let status = Status::stored(holdings.sets.insert(name.into(), set).is_some());
        Ok(Reply::json_with_cost(status, move |cost| SetReply {
            set: info.clone(),
            stats: Stats::new(F::ENGINE, cost.work),
        }))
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
