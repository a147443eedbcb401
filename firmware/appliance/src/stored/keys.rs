//! Keys of every scheme.

use alloc::format;
use alloc::rc::Rc;

use scotopic_compute::{Bytes, Collection, Cores, Entry, Key, Object, pending};
use scotopic_http::{Refusal, Status};
use scotopic_protocol::admin::Operation;
use scotopic_protocol::api::{self, KeyInfo};

use crate::schemes::key_kind;

pub static KEYS: Collection = Collection {
    noun: "key",
    state: None,
    exact_state: |_| None,
    unknown: "unknown_key",
    most: None,
    is_granted: Some(|grants, name| Operation::ALL.iter().any(|&operation| grants.allows_key(operation, name))),
    load: |cores, Entry { name, file, allows_insecure, .. }| {
        pending(async move {
            let mut key = load(cores, file, allows_insecure).await?;
            key.info.name = name;
            Ok(Object { keys: 1, bytes: key.bytes, value: Rc::new(key) })
        })
    },
};

pub fn insecure(what: &str) -> Refusal {
    let message =
        format!("{what} belongs to an insecure scheme, and this appliance was not provisioned with --insecure");
    Refusal::new(Status::FORBIDDEN, "insecure", message)
}

/// Has the file's scheme load it.
pub async fn load(cores: Cores, file: Bytes, allows_insecure: bool) -> Result<Key, Refusal> {
    let (name, setup) = api::key_kind(&file)?;
    let kind =
        key_kind(name).ok_or_else(|| Refusal::malformed(format!("a {name} file is not a key of this appliance")))?;
    if kind.insecure && !allows_insecure {
        return Err(insecure(&format!("a {name} file")));
    }
    let mut key = (kind.load)(cores, file).await?;
    let KeyInfo { function, details, .. } = key.info;
    key.info = KeyInfo { function, details, ..KeyInfo::of_kind("", kind.name, setup) };
    Ok(key)
}
