//! Sets of keys that run together, under an output policy and a quota. A set's keys have no names,
//! so none can be used alone.

use alloc::format;
use alloc::rc::Rc;
use alloc::string::String;
use alloc::vec::Vec;
use core::any::Any;

use scotopic_compute::{Call, Collection, Cores, Entry, Inflow, Object, check_key_memory, pending};
use scotopic_http::{Refusal, Reply, Status, json};
use scotopic_protocol::api::{Output, SetInfo, SetList, SetReply, UNRANKED};
use scotopic_protocol::limits::MAX_KEYS;
use scotopic_protocol::{KeyView, Kind, ProjectionView, Stats, file, named, within};
use serde::{Deserialize, Serialize};

use super::quota::Quota;
use crate::{Error, FunctionKey, Projection};

/// A set's file is its projection, if it has one, then its keys, and perhaps the mark [`UNRANKED`].
pub static SETS: Collection = Collection {
    noun: "set",
    state: Some("policy"),
    exact_state,
    unknown: "unknown_set",
    most: None,
    is_granted: Some(|grants, name| grants.sets.iter().any(|set| set == name)),
    load: |cores, entry| pending(load(cores, entry)),
};

pub struct Set {
    /// Applied to each ciphertext before the keys.
    pub projection: Option<Projection>,
    pub keys: Vec<FunctionKey>,
    /// As when it was loaded.
    pub info: SetInfo,
    pub is_unranked: bool,
    quota: Option<Quota>,
}

/// A set's state on the card.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Policy {
    output: Output,
    quota: Option<u32>,
    spent: u32,
}

fn exact_state(set: &dyn Any) -> Option<Vec<u8>> {
    set.downcast_ref::<Set>().and_then(|set| Some(set.policy(set.quota.as_ref()?.spent())))
}

fn bad_set(message: impl Into<String>) -> Refusal {
    Refusal::unprocessable("bad_set", message)
}

/// Also says whether the set is unranked.
fn split_keys(mut files: &[u8]) -> Result<(Vec<KeyView<'_>>, bool), Refusal> {
    let mut views = Vec::new();
    while !files.is_empty() && named::open(files, UNRANKED).is_err() {
        let (_, file, rest) = file::split(files)?;
        views.push(KeyView::parse(file)?);
        within("the number of keys", views.len(), 1, MAX_KEYS)?;
        files = rest;
    }
    Ok((views, !files.is_empty()))
}

async fn load(cores: Cores, Entry { name, file: files, state, .. }: Entry) -> Result<Object, Refusal> {
    let Policy { output, quota, spent } = json("its policy", &state)?;
    let (projection, files) = match file::split(&files) {
        Ok((Kind::Projection, file, rest)) => {
            (Some(crate::load_projection(&cores, &ProjectionView::parse(file)?)?), rest)
        }
        _ => (None, &files[..]),
    };
    let shape = projection.as_ref().map(Projection::shape);
    let ((views, is_unranked), is_label) = (split_keys(files)?, output == Output::Label);
    let first = views.first().ok_or_else(|| bad_set("a set needs a key"))?;
    if is_label && (quota.is_none() || views.len() < 2) {
        return Err(bad_set("a set that gives a label must have a quota, and at least two keys"));
    } else if is_label && is_unranked {
        return Err(bad_set("the largest of this set's results is not its answer, so it must give its scores"));
    }
    let constant_time =
        is_label || shape.is_some_and(|shape| shape.constant_time) || views.iter().any(KeyView::constant_time);
    let (mut keys, mut bytes) = (Vec::new(), projection.as_ref().map_or(0, Projection::bytes));
    for (number, view) in (1..).zip(&views) {
        let conflicts = views.iter().any(|other| other.header().setup.conflicts_with(view.header().setup));
        if conflicts || (view.header().curve, view.n()) != (first.header().curve, first.n()) {
            return Err(bad_set(format!("key {number} differs from another in its curve, dimension or set-up")));
        }
        let key = crate::load_key(&cores, view).await?;
        if projection.as_ref().is_some_and(|projection| !projection.feeds(&key)) {
            return Err(bad_set(format!("key {number} is not for what the projection gives")));
        } else if constant_time && !key.fits_constant_time() {
            return Err(Error::TooLargeForConstantTime { key: number }.into());
        }
        bytes += key.bytes();
        check_key_memory(cores.geometry().chip, bytes)?;
        keys.push(key);
    }
    crate::provide_table(&cores, &mut keys).await?;
    let (n, projected_n) = (shape.map_or(first.n(), |shape| shape.columns), shape.map(|shape| shape.rows));
    let (curve, count) = (first.header().curve.into(), keys.len());
    let info = SetInfo { name, keys: count, curve, n, projected_n, output, constant_time, quota, spent };
    let quota = quota.map(|limit| Quota::new(limit, spent));
    Ok(Object { value: Rc::new(Set { projection, keys, info, is_unranked, quota }), keys: count, bytes })
}

impl Set {
    fn policy(&self, spent: u32) -> Vec<u8> {
        Reply::encode(&Policy { output: self.info.output, quota: self.info.quota, spent })
    }

    fn describe(&self) -> SetInfo {
        SetInfo { spent: self.quota.as_ref().map_or(0, Quota::spent), ..self.info.clone() }
    }

    pub fn quota_left(&self) -> Option<u32> {
        self.quota.as_ref().map(Quota::left)
    }

    pub fn check_quota(&self) -> Result<(), Refusal> {
        let (Some(quota), Some(0)) = (self.info.quota, self.quota_left()) else { return Ok(()) };
        let message = format!("the set {:?} has spent its quota of {quota} requests", self.info.name);
        Err(Refusal::new(Status::FORBIDDEN, "quota_spent", message))
    }

    /// Counts a request, so that no power cut can give it back.
    pub fn spend<'a>(&'a self, call: &'a Call) -> Result<Option<Spending<'a>>, Refusal> {
        let Some(quota) = &self.quota else { return Ok(None) };
        self.check_quota()?;
        quota.spend(|ahead| call.appliance.put_state(&SETS, &self.info.name, &self.policy(ahead)))?;
        Ok(Some(Spending(quota, &call.inflow)))
    }
}

/// A request that has been counted. It is refunded if it ends before its body has come, since it then gets no reply.
pub struct Spending<'a>(&'a Quota, &'a Inflow);

impl Drop for Spending<'_> {
    fn drop(&mut self) {
        self.0.refund((!self.1.is_whole()).into());
    }
}

pub async fn list(call: Call) -> Result<Reply, Refusal> {
    let sets = call.list::<Set>(&SETS)?.into_iter().map(|set| set.describe());
    Ok(Reply::json(Status::OK, &SetList { sets: sets.collect() }))
}

pub async fn put(call: Call) -> Result<Reply, Refusal> {
    let output = match call.parameters.get("output") {
        Some("scores") => Output::Scores,
        Some("label") => Output::Label,
        _ => return Err(Refusal::bad_parameter("say what the set reveals: ?output=scores or ?output=label")),
    };
    let quota = call.parameters.number::<u32>("quota")?;
    let subject =
        format!("{}, {}, {}", call.name(), output.name(), quota.map_or("no quota".into(), |n| format!("quota {n}")));
    let spent = quota.map_or(0, |limit| Quota::ahead_of(limit, 0));
    let (set, status) = call.put::<Set>(&SETS, &Reply::encode(&Policy { output, quota, spent }), &subject).await?;
    set.quota.iter().for_each(|quota| quota.refund(spent));
    let (set, engine, table) = (set.describe(), call.cores.accelerator().engine(), call.cores.setup());
    Ok(Reply::json_with_cost(status, move |cost| SetReply {
        set: set.clone(),
        stats: Stats::new(engine, cost.work - table),
    }))
}

pub async fn delete(call: Call) -> Result<Reply, Refusal> {
    call.appliance.delete(&SETS, call.name()).map(|()| Reply::empty())
}
