//! Who sent a request, and whether they may. Every request passes here before its body is read.

use alloc::format;
use alloc::rc::Rc;
use alloc::string::String;
use core::net::IpAddr;
use core::time::Duration;

use scotopic_compute::{Access, Route};
use scotopic_http::{Parameters, Refusal};
use scotopic_protocol::admin::{Grants, Operation, Role};
use scotopic_protocol::api::INLINE_KEY;

use crate::state::{Phase, State};
use crate::stored::credential::{Credential, Fingerprint};
use crate::stored::keys::insecure;
use crate::throttle::Guess;

fn unknown_token() -> Refusal {
    Refusal::unauthorized("the token is not one of this appliance's, or it has been revoked")
}

fn bearer_token(header: &[u8]) -> Option<&[u8]> {
    let (scheme, token) = header.split_at_checked("Bearer ".len())?;
    scheme.eq_ignore_ascii_case(b"Bearer ").then(|| token.trim_ascii())
}

/// The credential of an `Authorization` header.
pub fn authenticate(
    state: &mut State,
    header: Option<&[u8]>,
    address: IpAddr,
    now: impl Fn() -> Duration,
) -> Result<Rc<Credential>, Refusal> {
    let token = header.and_then(bearer_token);
    let token = token.ok_or_else(|| Refusal::unauthorized("send a token, as in Authorization: Bearer TOKEN"))?;
    let fingerprint = Fingerprint::of(token);
    let credential = state.catalogue()?.credentials.get(&fingerprint.id).cloned();
    let guess = Guess::Token(credential.as_ref().map(|_| fingerprint.id));
    state.throttle.admit(address, guess, &now)?;
    credential.filter(|credential| credential.fingerprint == fingerprint).ok_or_else(|| {
        state.throttle.failed(address, guess, now());
        unknown_token()
    })
}

/// Looks a credential up again.
pub fn renew(state: &State, held: &Credential) -> Result<Rc<Credential>, Refusal> {
    let present = state.catalogue()?.credentials.get(&held.fingerprint.id);
    present.filter(|present| present.fingerprint == held.fingerprint).cloned().ok_or_else(unknown_token)
}

/// The keys that a request names.
pub fn key_names(parameters: &Parameters) -> impl Iterator<Item = &str> {
    parameters.get("keys").into_iter().flat_map(|names| names.split(',')).chain(parameters.get("key"))
}

pub fn authorize(
    state: &State,
    credential: Option<&Credential>,
    route: &Route,
    parameters: &Parameters,
) -> Result<(), Refusal> {
    let (operation, role) = match route.access {
        Access::Anyone => return Ok(()),
        Access::WhileLocked if matches!(state.phase, Phase::Locked) => return Ok(()),
        Access::WhileLocked => return Err(state.phase.refusal()),
        Access::Role(role) => (None, role),
        Access::Grant(operation) => (Some(operation(parameters)?), Role::Client),
    };
    let info = &credential.ok_or_else(unknown_token)?.info;
    if route.insecure && !state.store.identity().insecure {
        Err(insecure(&format!("the route {}", route.path)))
    } else if info.role == Role::Administrator {
        Ok(())
    } else if info.role != role {
        Err(Refusal::forbidden(format!("a {} may not use this route", info.role.name())))
    } else {
        operation.map_or(Ok(()), |operation| check_grants(&info.grants, operation, parameters))
    }
}

fn check_grants(grants: &Grants, operation: Operation, parameters: &Parameters) -> Result<(), Refusal> {
    let lacks = |what: String| Err(Refusal::forbidden(format!("this credential has no grant for {what}")));
    let need = |operation: Operation| match grants.allows(operation) {
        true => Ok(()),
        false => lacks(format!("the operation {}", operation.name())),
    };
    need(operation)?;
    if let Some(name) = parameters.get("set").filter(|name| grants.sets.iter().all(|set| set != name)) {
        return lacks(format!("the set {name:?}"));
    }
    key_names(parameters).try_for_each(|name| match name {
        INLINE_KEY => need(Operation::OwnKeys),
        _ if grants.allows_key(operation, name) => Ok(()),
        _ => lacks(format!("the key {name:?} in {}", operation.name())),
    })
}
