//! All that an unlocked appliance has loaded from its card.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::format;
use alloc::rc::Rc;
use alloc::string::String;
use alloc::vec::Vec;

use scotopic_compute::{Bytes, Claim, Collection, Cores, Entry, Key, Object, check_key_memory};
use scotopic_http::{Refusal, Status, json};
use scotopic_protocol::Chip;
use scotopic_protocol::admin::Settings;
use scotopic_protocol::api::check_name;
use scotopic_store::{Entries, Wiped};

use super::audit::AUDIT;
use super::credential::{CREDENTIAL, Credential, Id};
use super::keys::KEYS;
use super::rounds::{self, ROUNDS, Record};
use crate::limits::{MAX_CREDENTIALS, MAX_STORED_KEYS};
use crate::schemes::SCHEMES;

pub const SETTINGS: &str = "settings/all";

#[derive(Default)]
pub struct Catalogue {
    pub credentials: BTreeMap<Id, Rc<Credential>>,
    pub settings: Settings,
    /// By their collection's noun, and then by name.
    objects: BTreeMap<&'static str, BTreeMap<String, Object>>,
}

pub fn entry_name(kind: &str, name: &str) -> String {
    [kind, "/", name].concat()
}

fn collections() -> impl Iterator<Item = &'static Collection> {
    SCHEMES.iter().flat_map(|scheme| scheme.collections).copied().chain([&KEYS])
}

impl Catalogue {
    /// It trusts nothing, since a backup can be any file.
    pub async fn load(cores: &Cores, entries: &Entries, allows_insecure: bool) -> Result<Catalogue, Refusal> {
        let mut catalogue = Catalogue::default();
        for (entry, value) in entries {
            let added = catalogue.add(cores, entries, (entry, value), allows_insecure).await;
            added.map_err(|refusal| refusal.about(&format!("the entry {entry:?}")))?;
        }
        Ok(catalogue)
    }

    async fn add(
        &mut self,
        cores: &Cores,
        entries: &Entries,
        (entry, value): (&str, &[u8]),
        allows_insecure: bool,
    ) -> Result<(), Refusal> {
        let (prefix, name) = entry.split_at(entry.find('/').map_or(0, |slash| slash + 1));
        let kind = prefix.trim_end_matches('/');
        check_name(name)?;
        if let Some(collection) = collections().find(|collection| collection.noun == kind) {
            let state = |state| {
                let found = entries.get(&entry_name(state, name)).map(|state| state.to_vec());
                found.ok_or_else(|| Refusal::malformed(format!("it has no {state}")))
            };
            let (file, state) = (Bytes::new(Rc::new(Wiped(value.into()))), collection.state.map(state).transpose()?);
            let entry = Entry { name: name.into(), file, state: state.unwrap_or_default(), allows_insecure };
            let object = (collection.load)(cores.clone(), entry).await?;
            cores.release();
            self.check_room(cores.geometry().chip, collection, name, &object)?;
            self.insert(collection, name, object);
            cores.pause().await;
            return Ok(());
        }
        let owns =
            |owner: &Collection| owner.state == Some(kind) && entries.contains_key(&entry_name(owner.noun, name));
        match prefix {
            // A restore may add one to a full backup.
            CREDENTIAL if self.credentials.len() > MAX_CREDENTIALS => {
                return Err(Refusal::malformed("there are too many"));
            }
            CREDENTIAL => {
                let credential = Credential::decode(name, value)?;
                if self.credentials.insert(credential.fingerprint.id, credential.into()).is_some() {
                    return Err(Refusal::malformed("another credential has its token"));
                }
            }
            ROUNDS => drop(Record::parse(value)?),
            AUDIT => {}
            _ if entry == super::NEXT_KEY => {}
            _ if entry == SETTINGS => self.settings = json("the settings", value)?,
            _ if collections().any(owns) => {}
            _ => return Err(Refusal::malformed("this release does not know its kind")),
        }
        Ok(())
    }

    pub fn all(&self, collection: &Collection) -> impl Iterator<Item = (&String, &Object)> {
        self.objects.get(collection.noun).into_iter().flatten()
    }

    pub fn get(&self, collection: &Collection, name: &str) -> Result<&Object, Refusal> {
        let Collection { noun, unknown, .. } = *collection;
        let found = self.objects.get(noun).and_then(|objects| objects.get(name));
        found.ok_or_else(|| Refusal::new(Status::NOT_FOUND, unknown, format!("there is no stored {noun} {name:?}")))
    }

    /// Says whether it replaced one.
    pub fn insert(&mut self, collection: &Collection, name: &str, object: Object) -> bool {
        self.objects.entry(collection.noun).or_default().insert(name.into(), object).is_some()
    }

    pub fn remove(&mut self, collection: &Collection, name: &str) {
        self.objects.entry(collection.noun).or_default().remove(name);
    }

    /// Refuses an object that would not fit, after the one that it replaces has gone.
    pub fn check_room(&self, chip: &Chip, collection: &Collection, name: &str, new: &Object) -> Result<(), Refusal> {
        let full = |code, most, noun| {
            let message = format!("the appliance holds at most {most} {noun}s; delete one first");
            Err(Refusal::new(Status::INSUFFICIENT_STORAGE, code, message))
        };
        let old = self.get(collection, name).ok();
        let total = |size: fn(&Object) -> usize| {
            self.objects.values().flat_map(BTreeMap::values).chain([new]).map(size).sum::<usize>() - old.map_or(0, size)
        };
        match collection.most {
            Some((most, code)) if old.is_none() && self.all(collection).count() >= most => {
                full(code, most, collection.noun)
            }
            _ if total(|object| object.keys) > MAX_STORED_KEYS => full("too_many_keys", MAX_STORED_KEYS, KEYS.noun),
            _ => check_key_memory(chip, total(|object| object.bytes)),
        }
    }

    /// The entries that the card keeps on the safe side, as they really stand.
    pub fn exact_states(&self) -> BTreeMap<String, Vec<u8>> {
        let of = |collection: &'static Collection| {
            self.all(collection).filter_map(|(name, object)| {
                Some((entry_name(collection.state?, name), (collection.exact_state)(&*object.value)?))
            })
        };
        collections().flat_map(of).collect()
    }

    /// The names that the stored keys' records of rounds would have.
    pub fn round_records(&self) -> BTreeSet<String> {
        let (keys, (detail, _)) =
            (self.all(&KEYS).filter_map(|(_, key)| key.value.downcast_ref::<Key>()), Claim::detail(0));
        keys.filter_map(|key| Some(rounds::entry_name(key.info.details.get(detail)?))).collect()
    }
}
