//! Listing, making and revoking credentials.

use alloc::format;
use alloc::rc::Rc;
use alloc::vec::Vec;

use scotopic_compute::Call;
use scotopic_http::{Refusal, Reply, Status, json};
use scotopic_protocol::admin::{CredentialInfo, CredentialList, CredentialReply, CredentialRequest, Role, Token};
use zeroize::Zeroizing;

use crate::limits::MAX_CREDENTIALS;
use crate::session::Session;
use crate::stored::audit::Act;
use crate::stored::catalogue::Catalogue;
use crate::stored::credential::{CREDENTIAL, Credential, Fingerprint, check_grants};

fn named(catalogue: &Catalogue, name: &str) -> Option<Rc<Credential>> {
    catalogue.credentials.values().find(|credential| credential.info.name == name).cloned()
}

fn check_another_administrator(catalogue: &Catalogue, name: &str) -> Result<(), Refusal> {
    let mut others = catalogue.credentials.values().filter(|credential| credential.info.name != name);
    if others.any(|credential| credential.info.role == Role::Administrator) {
        return Ok(());
    }
    Err(Refusal::new(Status::CONFLICT, "last_administrator", "this is the last administrator; add another first"))
}

pub async fn list(session: &Session, _: &Call) -> Result<Reply, Refusal> {
    let mut credentials =
        Vec::from_iter(session.state().catalogue()?.credentials.values().map(|each| each.info.clone()));
    credentials.sort_by(|first, second| first.name.cmp(&second.name));
    Ok(Reply::json(Status::OK, &CredentialList { credentials }))
}

pub async fn put(session: &Session, call: &Call) -> Result<Reply, Refusal> {
    let CredentialRequest { role, grants, token } = json("the body", &call.body)?;
    check_grants(role, &grants)?;
    let (name, state) = (call.name(), session.state());
    let catalogue = state.catalogue()?;
    let old = named(catalogue, name);
    if grants.is_ambiguous() && old.as_ref().is_none_or(|old| old.info.grants != grants) {
        let message = "masked_distances and read_database would each apply to every key; name each one's keys, as in \
            --allow masked_distances:NAME or in the grants' `on`";
        return Err(Refusal::unprocessable("ambiguous_grants", message));
    }
    if role != Role::Administrator {
        check_another_administrator(catalogue, name)?;
    }
    if old.is_none() && catalogue.credentials.len() >= MAX_CREDENTIALS {
        let message = format!("the appliance holds at most {MAX_CREDENTIALS} credentials; revoke one first");
        return Err(Refusal::new(Status::INSUFFICIENT_STORAGE, "too_many_credentials", message));
    }
    let of_token = |token: &Token| Fingerprint::of(token.as_str().as_bytes());
    let (fingerprint, made) = match (&token, &old) {
        (Some(token), _) => (of_token(token), None),
        (None, Some(old)) => (old.fingerprint, None),
        (None, None) => {
            let token = Token::from_random(&Zeroizing::new(state.store.random().array()));
            (of_token(&token), Some(token))
        }
    };
    if catalogue.credentials.get(&fingerprint.id).is_some_and(|other| other.info.name != name) {
        let message = "another credential's token starts with the same 16 digits";
        return Err(Refusal::new(Status::CONFLICT, "token_in_use", message));
    }
    drop(state);

    let account = old.as_ref().map(|old| old.account.clone()).unwrap_or_default();
    let credential = Credential { info: CredentialInfo { name: name.into(), role, grants }, fingerprint, account };
    let (entry, subject) = ([CREDENTIAL, name].concat(), format!("{name} as {}", role.name()));
    let (reply, encoded) =
        (CredentialReply { credential: credential.info.clone(), token: made }, Reply::encode(&credential));
    // A new token, or fewer grants, takes no more room, and may be urgent.
    let size = |credential: &Credential| Reply::encode(&credential.info).len();
    let act =
        if old.as_ref().is_some_and(|old| size(&credential) <= size(old)) { Act::Essential } else { Act::Ordinary };
    session.act(act("credential.put", &subject), &[(&entry, Some(&encoded))], |catalogue| {
        catalogue.credentials.retain(|_, other| other.info.name != name);
        catalogue.credentials.insert(fingerprint.id, credential.into());
    })?;
    Ok(Reply::json(Status::stored(old.is_some()), &reply))
}

pub async fn delete(session: &Session, call: &Call) -> Result<Reply, Refusal> {
    let name = call.name();
    let unknown = || Refusal::new(Status::NOT_FOUND, "unknown_credential", format!("there is no credential {name:?}"));
    let id = named(session.state().catalogue()?, name).ok_or_else(unknown)?.fingerprint.id;
    check_another_administrator(session.state().catalogue()?, name)?;
    let (act, entry) = (Act::Essential("credential.delete", name), [CREDENTIAL, name].concat());
    session.act(act, &[(&entry, None)], |catalogue| catalogue.credentials.remove(&id)).map(|_| Reply::empty())
}
