//! Credentials. The appliance keeps no token, only its fingerprint.

use alloc::rc::Rc;

use scotopic_http::{Account, Refusal, json};
use scotopic_protocol::admin::{CredentialInfo, Grants, Operation, Role};
use scotopic_protocol::api::check_name;
use scotopic_protocol::within;
use scotopic_store::sha256;
use serde::{Deserialize, Serialize};

use crate::limits::MAX_GRANTS;

pub const CREDENTIAL: &str = "credential/";

/// A token's first characters, which say whose it claims to be. The other 192 bits prove it.
pub type Id = [u8; 16];

/// Tokens are random, so a plain hash is enough, and comparing two in variable time reveals nothing useful.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fingerprint {
    pub id: Id,
    digest: [u8; 32],
}

impl Fingerprint {
    pub fn of(token: &[u8]) -> Fingerprint {
        Fingerprint { id: token.first_chunk().copied().unwrap_or_default(), digest: sha256(token) }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Credential {
    pub info: CredentialInfo,
    pub fingerprint: Fingerprint,
    #[serde(skip)]
    pub account: Rc<Account>,
}

impl Credential {
    pub fn decode(name: &str, bytes: &[u8]) -> Result<Credential, Refusal> {
        let credential: Credential = json("a credential", bytes)?;
        if credential.info.name != name {
            return Err(Refusal::malformed("it has another name inside"));
        }
        check_grants(credential.info.role, &credential.info.grants).map(|()| credential)
    }
}

pub fn check_grants(role: Role, grants: &Grants) -> Result<(), Refusal> {
    if role != Role::Client && *grants != Grants::default() {
        return Err(Refusal::malformed("only a client has grants"));
    }
    within("the number of granted operations", grants.operations.len(), 0, 4 * Operation::ALL.len())?;
    if let Some(operation) = grants.on.keys().find(|operation| !operation.takes_keys()) {
        return Err(Refusal::malformed([operation.name(), " takes no stored key"].concat()));
    }
    let mut names = grants.keys.iter().chain(&grants.sets).chain(grants.on.values().flatten());
    within("the number of granted keys and sets", names.clone().count(), 0, MAX_GRANTS)?;
    Ok(names.try_for_each(|name| check_name(name))?)
}
