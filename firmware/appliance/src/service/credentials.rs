//! Credentials, and their routes. The appliance keeps no token, only its fingerprint.

use alloc::format;
use alloc::rc::Rc;
use alloc::vec::Vec;

use scotopic_protocol::admin::{
    CredentialInfo, CredentialList, CredentialReply, CredentialRequest, Grants, Operation, Role, Token,
};
use scotopic_protocol::api::check_name;
use scotopic_protocol::limits::within;
use scotopic_store::sha256;
use serde::{Deserialize, Serialize};
use zeroize::Zeroizing;

use super::audit::Act;
use super::body::json;
use super::exchange::Call;
use super::holdings::{CREDENTIAL, Holdings};
use super::refusals::malformed;
use super::{MAX_CREDENTIALS, MAX_GRANTS, Service};
use crate::fabric::Fabric;
use crate::http::{Refusal, Reply, Status};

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
}

impl Credential {
    pub fn decode(name: &str, bytes: &[u8]) -> Result<Credential, Refusal> {
        let credential: Credential = json("a credential", bytes)?;
        if credential.info.name != name {
            return Err(malformed("it has another name inside"));
        }
        check_grants(credential.info.role, &credential.info.grants).map(|()| credential)
    }
}

fn check_grants(role: Role, grants: &Grants) -> Result<(), Refusal> {
    if role != Role::Client && *grants != Grants::default() {
        return Err(malformed("only a client has grants"));
    }
    within("the number of granted operations", grants.operations.len(), 0, 4 * Operation::ALL.len())?;
    within("the number of granted keys and sets", grants.keys.len() + grants.sets.len(), 0, MAX_GRANTS)?;
    Ok(grants.keys.iter().chain(&grants.sets).try_for_each(|name| check_name(name))?)
}

impl Holdings {
    fn credential(&self, name: &str) -> Option<Rc<Credential>> {
        self.credentials.values().find(|credential| credential.info.name == name).cloned()
    }

    fn check_another_administrator(&self, name: &str) -> Result<(), Refusal> {
        let mut others = self.credentials.values().filter(|credential| credential.info.name != name);
        if others.any(|credential| credential.info.role == Role::Administrator) {
            return Ok(());
        }
        Err(Refusal::new(Status::CONFLICT, "last_administrator", "this is the last administrator; add another first"))
    }
}

impl<F: Fabric> Service<F> {
    pub(super) fn list_credentials(&self) -> Result<Reply, Refusal> {
        let all = self.phase.holdings()?.credentials.values();
        let mut credentials: Vec<_> = all.map(|credential| credential.info.clone()).collect();
        credentials.sort_by(|first, second| first.name.cmp(&second.name));
        Ok(Reply::json(Status::OK, &CredentialList { credentials }))
    }

    pub(super) fn put_credential(&mut self, name: &str, call: &Call) -> Result<Reply, Refusal> {
        let CredentialRequest { role, grants, token } = json("the body", call.body)?;
        check_grants(role, &grants)?;
        let holdings = self.phase.holdings()?;
        let old = holdings.credential(name);
        if role != Role::Administrator {
            holdings.check_another_administrator(name)?;
        }
        if old.is_none() && holdings.credentials.len() >= MAX_CREDENTIALS {
            let message = format!("the appliance holds at most {MAX_CREDENTIALS} credentials; revoke one first");
            return Err(Refusal::new(Status::INSUFFICIENT_STORAGE, "too_many_credentials", message));
        }
        let of_token = |token: &Token| Fingerprint::of(token.as_str().as_bytes());
        let (fingerprint, made) = match (&token, &old) {
            (Some(token), _) => (of_token(token), None),
            (None, Some(old)) => (old.fingerprint, None),
            (None, None) => {
                let token = Token::from_random(&Zeroizing::new(self.store.random().array()));
                (of_token(&token), Some(token))
            }
        };
        if holdings.credentials.get(&fingerprint.id).is_some_and(|other| other.info.name != name) {
            let message = "another credential's token starts with the same 16 digits";
            return Err(Refusal::new(Status::CONFLICT, "token_in_use", message));
        }

        let credential = Credential { info: CredentialInfo { name: name.into(), role, grants }, fingerprint };
        let (entry, subject) = ([CREDENTIAL, name].concat(), format!("{name} as {}", role.name()));
        let act = Act::Ordinary("credential.put", &subject);
        let holdings = self.act(act, call, &[(&entry, Some(&Reply::encode(&credential)))])?;
        let reply = CredentialReply { credential: credential.info.clone(), token: made };
        holdings.credentials.retain(|_, other| other.info.name != name);
        holdings.credentials.insert(fingerprint.id, credential.into());
        Ok(Reply::json(Status::stored(old.is_some()), &reply))
    }

    pub(super) fn delete_credential(&mut self, name: &str, call: &Call) -> Result<Reply, Refusal> {
        let holdings = self.phase.holdings()?;
        let unknown =
            || Refusal::new(Status::NOT_FOUND, "unknown_credential", format!("there is no credential {name:?}"));
        let credential = holdings.credential(name).ok_or_else(unknown)?;
        holdings.check_another_administrator(name)?;
        let holdings =
            self.act(Act::Essential("credential.delete", name), call, &[(&[CREDENTIAL, name].concat(), None)])?;
        holdings.credentials.remove(&credential.fingerprint.id);
        Ok(Reply::empty())
    }
}
