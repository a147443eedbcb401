//! Who sent a request, and whether they may. Every request passes here before its body is read.

use alloc::format;
use alloc::rc::Rc;
use core::net::IpAddr;

use scotopic_protocol::admin::{Operation, Role};
use scotopic_protocol::api::INLINE_KEY;
use scotopic_store::Passphrase;

use super::credentials::{Credential, Fingerprint};
use super::exchange::Call;
use super::refusals::insecure;
use super::route::{Keys, Route};
use super::throttle::Guess;
use super::{Phase, Service};
use crate::fabric::Fabric;
use crate::http::{Clock, Refusal, Status};

pub struct Caller {
    pub address: IpAddr,
    pub credential: Option<Rc<Credential>>,
}

impl Caller {
    pub fn stranger(address: IpAddr) -> Caller {
        Caller { address, credential: None }
    }

    /// Whether the caller may know of this key.
    pub fn has_key(&self, name: &str) -> bool {
        self.has(|credential| credential.info.grants.keys.iter().any(|granted| granted == name))
    }

    pub fn has_set(&self, name: &str) -> bool {
        self.has(|credential| credential.info.grants.sets.iter().any(|granted| granted == name))
    }

    fn has(&self, is_granted: impl FnOnce(&Credential) -> bool) -> bool {
        let credential = self.credential.as_deref();
        credential.is_some_and(|credential| credential.info.role == Role::Administrator || is_granted(credential))
    }
}

fn forbidden(lacking: &str) -> Refusal {
    Refusal::new(Status::FORBIDDEN, "forbidden", format!("this credential has no grant for {lacking}"))
}

fn unknown_token() -> Refusal {
    Refusal::unauthorized("the token is not one of this appliance's, or it has been revoked")
}

fn bearer_token(header: &[u8]) -> Option<&[u8]> {
    let (scheme, token) = header.split_at_checked("Bearer ".len())?;
    scheme.eq_ignore_ascii_case(b"Bearer ").then(|| token.trim_ascii())
}

impl<F: Fabric> Service<F> {
    pub(super) fn authenticate(
        &mut self,
        header: Option<&[u8]>,
        address: IpAddr,
        clock: &dyn Clock,
    ) -> Result<Caller, Refusal> {
        let token = header.and_then(bearer_token);
        let token = token.ok_or_else(|| Refusal::unauthorized("send a token, as in Authorization: Bearer TOKEN"))?;
        let fingerprint = Fingerprint::of(token);
        let credential = self.phase.holdings()?.credentials.get(&fingerprint.id);
        let (guess, now) = (Guess::Token(credential.map(|_| fingerprint.id)), || clock.now(self.accelerator.counts()));
        self.throttle.admit(address, guess, now)?;
        match credential.filter(|credential| credential.fingerprint == fingerprint) {
            Some(credential) => Ok(Caller { address, credential: Some(credential.clone()) }),
            None => {
                self.throttle.failed(address, guess, now());
                Err(unknown_token())
            }
        }
    }

    /// Looks the caller's credential up again.
    pub(super) fn renew(&self, caller: &mut Caller) -> Result<(), Refusal> {
        if let Some(held) = &mut caller.credential {
            let present = self.phase.holdings()?.credentials.get(&held.fingerprint.id);
            *held =
                present.filter(|present| present.fingerprint == held.fingerprint).ok_or_else(unknown_token)?.clone();
        }
        Ok(())
    }

    /// A route that is not named here is for administrators alone.
    pub(super) fn authorize(&self, caller: &Caller, route: &Route) -> Result<(), Refusal> {
        let info = match (route, &caller.credential) {
            (Route::Health, _) => return Ok(()),
            (Route::Unlock, _) if matches!(self.phase, Phase::Locked) => return Ok(()),
            (Route::Unlock, _) => return Err(self.phase.refusal()),
            (Route::Compute(request), Some(_)) if request.route.insecure && !self.store.allows_insecure() => {
                return Err(insecure(&format!("the route {}", request.route.path)));
            }
            (_, Some(credential)) => &credential.info,
            (_, None) => return Err(unknown_token()),
        };
        let need = |operation: Operation| match info.grants.operations.contains(&operation) {
            true => Ok(()),
            false => Err(forbidden(&format!("the operation {}", operation.name()))),
        };
        let need_key = |name: &str| match name {
            INLINE_KEY => need(Operation::OwnKeys),
            _ if caller.has_key(name) => Ok(()),
            _ => Err(forbidden(&format!("the key {name:?}"))),
        };
        match (info.role, route) {
            (Role::Administrator, _) | (Role::Monitor, Route::Metrics) => Ok(()),
            (Role::Client, Route::ListKeys | Route::ListSets | Route::ListPacks) => Ok(()),
            (Role::Client, Route::Pairings { .. } | Route::CheckProduct { .. }) => need(Operation::Pairings),
            (Role::Client, Route::Decrypt(request)) => need(Operation::Decrypt).and_then(|()| match &request.keys {
                Keys::Set(name) if caller.has_set(name) => Ok(()),
                Keys::Set(name) => Err(forbidden(&format!("the set {name:?}"))),
                Keys::Named(names) => names.split(',').try_for_each(need_key),
            }),
            (Role::Client, Route::Compute(request)) => {
                need(request.grant).and_then(|()| request.key.as_deref().map_or(Ok(()), need_key))
            }
            (role, _) => {
                Err(Refusal::new(Status::FORBIDDEN, "forbidden", format!("a {} may not use this route", role.name())))
            }
        }
    }

    /// Lets `check` try a passphrase, unless the caller has guessed wrong too often.
    pub(super) fn try_passphrase<T>(
        &mut self,
        call: &Call,
        text: &str,
        check: impl FnOnce(&mut Self, Passphrase) -> Result<T, Refusal>,
    ) -> Result<T, Refusal> {
        let (address, start) = (call.caller.address, call.clock.now(self.accelerator.counts()));
        self.throttle.admit(address, Guess::Passphrase, || start)?;
        let passphrase = Passphrase::new(text).map_err(|_| scotopic_store::Error::WrongPassphrase.into());
        passphrase.and_then(|passphrase| check(self, passphrase)).inspect_err(|refusal| {
            if refusal.code == "wrong_passphrase" {
                self.throttle.failed(address, Guess::Passphrase, call.clock.now(self.accelerator.counts()));
            }
        })
    }

    /// For acts that a stolen token must not be enough for.
    pub(super) fn confirm_passphrase(&mut self, call: &Call, text: &str) -> Result<(), Refusal> {
        self.try_passphrase(call, text, |this, passphrase| {
            Ok(this.phase.unlocked()?.vault.check_passphrase(passphrase)?)
        })
    }
}
