//! The vault's entries, in the form that requests use. An entry is named `KIND/NAME`.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::rc::Rc;
use alloc::string::String;
use core::ops::Bound;

use scotopic_compute::Bytes;
use scotopic_protocol::admin::Settings;
use scotopic_protocol::api::check_name;
use scotopic_store::Entries;

use super::body::{Body, json};
use super::compute::Supplies;
use super::credentials::{Credential, Id};
use super::keys::{self, Loading, StoredKey};
use super::refusals::malformed;
use super::rounds::{ROUNDS, Record};
use super::sets::Set;
use super::{MAX_CREDENTIALS, MAX_STORED_KEYS};
use crate::fabric::Fabric;
use crate::http::{Refusal, Status};
use crate::{Accelerator, LoadedPack};

/// A key's file, of any scheme.
pub const KEY: &str = "key/";
/// A set's projection, if it has one, and its keys, one file after another.
pub const SET: &str = "set/";
/// A set's policy and spent quota. It is apart from the keys, because requests rewrite it.
pub const POLICY: &str = "policy/";
pub const PACK: &str = "pack/";
pub const CREDENTIAL: &str = "credential/";
pub const SETTINGS: &str = "settings/all";
/// Followed by the sequence number in 20 digits.
pub const AUDIT: &str = "audit/";

#[derive(Default)]
pub struct Holdings {
    pub credentials: BTreeMap<Id, Rc<Credential>>,
    pub keys: BTreeMap<String, StoredKey>,
    pub sets: BTreeMap<String, Set>,
    pub packs: BTreeMap<String, LoadedPack>,
    pub settings: Settings,
}

/// What a key or a set takes of the limits.
#[derive(Clone, Copy, Default)]
pub struct Footprint {
    pub keys: usize,
    pub bytes: usize,
}

impl Holdings {
    /// Refuses what is new if it would not fit, after what it replaces has gone.
    pub fn check_room(&self, new: Footprint, old: Option<Footprint>) -> Result<(), Refusal> {
        let all = self
            .keys
            .values()
            .map(StoredKey::footprint)
            .chain(self.sets.values().map(|set| set.footprint))
            .chain([new]);
        let old = old.unwrap_or_default();
        if all.clone().map(|each| each.keys).sum::<usize>() - old.keys > MAX_STORED_KEYS {
            let message = format!("the appliance holds at most {MAX_STORED_KEYS} keys; delete one first");
            return Err(Refusal::new(Status::INSUFFICIENT_STORAGE, "too_many_keys", message));
        }
        keys::check_memory(all.map(|each| each.bytes).sum::<usize>() - old.bytes)
    }
}

/// Makes holdings of entries, a slice at a time. It trusts nothing, since a backup can be any file.
pub struct Loader {
    pub holdings: Holdings,
    /// The last entry that has been read.
    done: String,
    /// The entry after that.
    loading: Loading,
    supplies: Supplies,
}

impl Loader {
    pub fn new(supplies: Supplies) -> Loader {
        Loader { holdings: Holdings::default(), done: String::new(), loading: None, supplies }
    }

    /// Reads entries up to one that needs the cores, and says whether all have been read.
    pub fn advance<F: Fabric>(&mut self, accelerator: &mut Accelerator<F>, entries: &Entries) -> Result<bool, Refusal> {
        for (entry, value) in entries.range::<str, _>((Bound::Excluded(self.done.as_str()), Bound::Unbounded)) {
            let named = |refusal: Refusal| refusal.about(&format!("the entry {entry:?}"));
            if read(self, accelerator, entries, entry, value).map_err(named)? {
                if self.loading.is_none() {
                    self.done.clone_from(entry);
                }
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// Says whether it used the cores.
fn read<F: Fabric>(
    Loader { holdings, loading, supplies, .. }: &mut Loader,
    accelerator: &mut Accelerator<F>,
    entries: &Entries,
    entry: &str,
    value: &[u8],
) -> Result<bool, Refusal> {
    let (kind, name) = entry.split_at(entry.find('/').map_or(0, |slash| slash + 1));
    check_name(name)?;
    match kind {
        KEY => {
            let share = || Bytes::new(Rc::new(Body::secret(value)));
            if let Some(stored) = StoredKey::load(accelerator, supplies, loading, name, value, share)? {
                holdings.check_room(stored.footprint(), None)?;
                holdings.keys.insert(name.into(), stored);
            }
        }
        SET => {
            let policy = entries.get(&[POLICY, name].concat()).ok_or_else(|| malformed("it has no policy"))?;
            let set = Set::load(accelerator, name, json("its policy", policy)?, value)?;
            holdings.check_room(set.footprint, None)?;
            holdings.sets.insert(name.into(), set);
        }
        PACK => {
            holdings.check_room_for_pack(name)?;
            holdings.packs.insert(name.into(), accelerator.load_pack(value)?);
        }
        // A restore may add one to a full backup.
        CREDENTIAL if holdings.credentials.len() > MAX_CREDENTIALS => return Err(malformed("there are too many")),
        CREDENTIAL => {
            let credential = Credential::decode(name, value)?;
            if holdings.credentials.insert(credential.fingerprint.id, credential.into()).is_some() {
                return Err(malformed("another credential has its token"));
            }
        }
        POLICY if entries.contains_key(&[SET, name].concat()) => {}
        ROUNDS => drop(Record::parse(value)?),
        AUDIT => {}
        _ if entry == SETTINGS => holdings.settings = json("the settings", value)?,
        _ => return Err(malformed("this release does not know its kind")),
    }
    Ok(matches!(kind, KEY | SET | PACK))
}
