//! One request's dealings with the appliance: its caller, its acts, and what it holds.

use alloc::format;
use alloc::rc::{Rc, Weak};
use alloc::string::String;
use alloc::vec::Vec;
use core::any::Any;
use core::cell::{Cell, RefCell, RefMut};
use core::net::IpAddr;
use core::task::Poll;
use core::time::Duration;

use scotopic_compute::{Accelerator, Appliance, Claim, Collection, Key, Object};
use scotopic_http::{Clock, Previous, Refusal, Share};
use scotopic_protocol::admin::{AuditEntry, Role, Settings};
use scotopic_store::{Change, Error, Store, Vault};

use crate::state::State;
use crate::stored::audit::{Act, Line, check_reserve};
use crate::stored::catalogue::{Catalogue, entry_name};
use crate::stored::credential::Credential;
use crate::stored::keys::KEYS;
use crate::stored::rounds;

/// An object that a request uses, and where it was found.
type Use = (&'static Collection, String, Weak<dyn Any>);

pub struct Session {
    state: Rc<RefCell<State>>,
    accelerator: Accelerator,
    clock: Rc<dyn Clock>,
    pub address: IpAddr,
    pub previous: Previous,
    pub credential: RefCell<Option<Rc<Credential>>>,
    uses: RefCell<Vec<Use>>,
    /// What has come of a streamed body and has not been read, and whether that is the last.
    pub piece: RefCell<Vec<u8>>,
    pub has_whole_body: Cell<bool>,
}

impl Session {
    pub fn new(
        state: Rc<RefCell<State>>,
        accelerator: Accelerator,
        clock: Rc<dyn Clock>,
        address: IpAddr,
        previous: Previous,
    ) -> Session {
        let (credential, uses, piece, has_whole_body) = Default::default();
        Session { state, accelerator, clock, address, previous, credential, uses, piece, has_whole_body }
    }

    /// It must be dropped before an `await`, and before another method of the session is called.
    pub fn state(&self) -> RefMut<'_, State> {
        self.state.borrow_mut()
    }

    /// The time since start-up.
    pub fn now(&self) -> Duration {
        self.clock.now(self.accelerator.counts())
    }

    /// Refuses to go on with an object that is no longer stored.
    pub fn check_uses(&self) -> Result<(), Refusal> {
        let state = self.state();
        for (collection, name, used) in self.uses.borrow().iter() {
            let present = state.catalogue()?.get(collection, name);
            if !present.is_ok_and(|present| Weak::ptr_eq(&Rc::downgrade(&present.value), used)) {
                return Err(Refusal::busy("a key was replaced or deleted during the request"));
            }
        }
        Ok(())
    }

    /// The act's entry in the audit log.
    pub fn line(&self, act: Act) -> Result<Line, Refusal> {
        let state = self.state();
        let (action, subject) = match act {
            Act::Ordinary(action, subject) => state.log()?.check_room().map(|()| (action, subject))?,
            Act::Essential(action, subject) => (action, subject),
        };
        Ok(state.log()?.append(AuditEntry {
            sequence: 0,
            time: state.phase.unlocked()?.started.map(|started| started.saturating_add(self.now().as_secs())),
            actor: self.credential.borrow().as_ref().map(|credential| credential.info.name.clone()),
            address: Some(self.address),
            action: action.into(),
            subject: subject.into(),
        }))
    }

    /// Commits an act's changes, and then lets `update` make the catalogue match.
    pub fn act<T>(&self, act: Act, changes: &[Change], update: impl FnOnce(&mut Catalogue) -> T) -> Result<T, Refusal> {
        self.act_by(act, changes, Vault::commit, update)
    }

    /// As [`act`](Self::act), with another way to `commit`.
    pub fn act_by<T>(
        &self,
        act: Act,
        changes: &[Change],
        commit: impl FnOnce(&mut Vault, &mut Store, &[Change]) -> Result<(), Error>,
        update: impl FnOnce(&mut Catalogue) -> T,
    ) -> Result<T, Refusal> {
        let line = self.line(act)?;
        let own = line.changes().filter(|(name, _)| changes.iter().all(|(other, _)| other != name));
        let changes: Vec<_> = changes.iter().copied().chain(own).collect();

        let State { store, phase, revision, .. } = &mut *self.state();
        let unlocked = phase.unlocked_mut()?;
        if matches!(act, Act::Ordinary(..)) {
            check_reserve(unlocked.vault.bytes_after(&changes), store.capacity())?;
        }
        commit(&mut unlocked.vault, store, &changes)?;
        *revision += 1;
        let outcome = update(&mut unlocked.catalogue);
        Ok(unlocked.vault.witness(store).map(|()| outcome)?)
    }

    /// Puts a use of a stored key on the card, so that no power cut can free its round.
    pub fn record(&self, claim: Claim) -> Result<(), Refusal> {
        let State { store, phase, .. } = &mut *self.state();
        let unlocked = phase.unlocked_mut()?;
        let entries = unlocked.vault.entries();
        let Some((name, record)) = rounds::claim(entries, claim)? else { return Ok(()) };
        let surplus =
            rounds::surplus(entries, (!entries.contains_key(&name)).into(), || unlocked.catalogue.round_records());
        let changes: Vec<_> = surplus.iter().map(|name| (&**name, None)).chain([(&*name, Some(&*record))]).collect();
        check_reserve(unlocked.vault.bytes_after(&changes), store.capacity())?;
        Ok(unlocked.vault.commit(store, &changes)?)
    }
}

/// The names of an object's entries: its file's, and its state's if it has one.
fn entry_names(collection: &Collection, name: &str) -> Vec<String> {
    [collection.noun].into_iter().chain(collection.state).map(|kind| entry_name(kind, name)).collect()
}

impl Appliance for Session {
    fn get(&self, collection: &'static Collection, name: &str) -> Result<Rc<dyn Any>, Refusal> {
        let value = self.state().catalogue()?.get(collection, name)?.value.clone();
        self.uses.borrow_mut().push((collection, name.into(), Rc::downgrade(&value)));
        Ok(value)
    }

    fn key(&self, name: &str, kind: &str) -> Result<Rc<Key>, Refusal> {
        let wrong = |found: &str| {
            Refusal::unprocessable("wrong_key", format!("the key {name:?} is a {found}, and this route takes a {kind}"))
        };
        let key = self.get(&KEYS, name)?.downcast::<Key>().map_err(|_| wrong("stored object"))?;
        if key.info.kind == kind { Ok(key) } else { Err(wrong(&key.info.kind)) }
    }

    fn list(&self, collection: &Collection) -> Result<Vec<Rc<dyn Any>>, Refusal> {
        let (state, credential) = (self.state(), self.credential.borrow());
        let client = credential.as_ref().map(|credential| &credential.info).filter(|info| info.role == Role::Client);
        let is_granted = |name| client.zip(collection.is_granted).is_none_or(|(info, has)| has(&info.grants, name));
        let visible = state.catalogue()?.all(collection).filter(|(name, _)| is_granted(name.as_str()));
        Ok(visible.map(|(_, object)| object.value.clone()).collect())
    }

    fn put(
        &self,
        collection: &'static Collection,
        name: &str,
        contents: [&[u8]; 2],
        object: Object,
        subject: &str,
    ) -> Result<bool, Refusal> {
        self.state().catalogue()?.check_room(self.accelerator.geometry().chip, collection, name, &object)?;
        let (names, action) = (entry_names(collection, name), [collection.noun, ".put"].concat());
        let changes = Vec::from_iter(names.iter().map(String::as_str).zip(contents.map(Some)));
        self.act(Act::Ordinary(&action, subject), &changes, |catalogue| catalogue.insert(collection, name, object))
    }

    fn delete(&self, collection: &Collection, name: &str) -> Result<(), Refusal> {
        self.state().catalogue()?.get(collection, name)?;
        let (names, action) = (entry_names(collection, name), [collection.noun, ".delete"].concat());
        let changes = Vec::from_iter(names.iter().map(|entry| (entry.as_str(), None)));
        self.act(Act::Essential(&action, name), &changes, |catalogue| catalogue.remove(collection, name))
    }

    fn put_state(&self, collection: &Collection, name: &str, state: &[u8]) -> Result<(), Refusal> {
        let Some(entry) = collection.state.map(|kind| entry_name(kind, name)) else { return Ok(()) };
        let State { store, phase, .. } = &mut *self.state();
        Ok(phase.unlocked_mut()?.vault.commit(store, &[(&entry, Some(state))])?)
    }

    fn log(&self, action: &str, subject: &str) -> Result<(), Refusal> {
        self.act(Act::Essential(action, subject), &[], |_| ())
    }

    fn settings(&self) -> Result<Settings, Refusal> {
        Ok(self.state().catalogue()?.settings)
    }

    fn allows_insecure(&self) -> bool {
        self.state().store.identity().insecure
    }

    fn take_sole_turn(&self) -> Result<Share, Refusal> {
        self.state().sole_turn.take(1).ok_or_else(|| Refusal::busy("another upload, unlock or restore is under way"))
    }

    fn poll_body(&self) -> Poll<Option<Vec<u8>>> {
        match self.piece.take() {
            piece if !piece.is_empty() => Poll::Ready(Some(piece)),
            _ if self.has_whole_body.get() => Poll::Ready(None),
            _ => Poll::Pending,
        }
    }
}
