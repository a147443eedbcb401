//! Administrative acts. Each reaches the card in one commit with its entry in the audit log.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use scotopic_protocol::admin::{AuditEntry, AuditPage};
use scotopic_store::{Change, Entries, Error};

use super::body::json;
use super::exchange::Call;
use super::holdings::{AUDIT, Holdings};
use super::{MAX_AUDIT_ENTRIES, Service, Unlocked};
use crate::fabric::Fabric;
use crate::http::{Refusal, Reply, Status};

/// A full log or card must not keep anyone from unlocking, revoking or deleting. Those acts go on
/// into this much reserve, and past twice the limit each displaces the oldest entry.
pub const RESERVE_BYTES: usize = 2 << 20;
const PAGE_ENTRIES: usize = 200;

#[derive(Clone, Copy)]
pub enum Act<'a> {
    /// An action and its subject, refused when the log or the card is full.
    Ordinary(&'static str, &'a str),
    Essential(&'static str, &'a str),
}

/// An act's changes to the log.
pub struct Line {
    name: String,
    json: Vec<u8>,
    displaced: Option<String>,
}

impl Line {
    pub fn new(entry: &AuditEntry) -> Line {
        Line { name: entry_name(entry.sequence), json: Reply::encode(entry), displaced: None }
    }

    pub fn changes(&self) -> impl Iterator<Item = Change<'_>> {
        let removal = self.displaced.as_deref().map(|name| (name, None));
        removal.into_iter().chain([(self.name.as_str(), Some(self.json.as_slice()))])
    }

    pub fn apply(&self, entries: &mut Entries) {
        self.changes().for_each(|change| scotopic_store::apply(change, entries));
    }
}

fn entry_name(sequence: u64) -> String {
    format!("{AUDIT}{sequence:020}")
}

impl Unlocked {
    /// The names and JSON of the entries that follow this one.
    pub(super) fn audit_after(&self, sequence: u64) -> impl DoubleEndedIterator<Item = (&str, &[u8])> {
        let (after, entries) = (entry_name(sequence), self.vault.entries());
        let later = entries.range(after.clone()..=entry_name(u64::MAX)).filter(move |(name, _)| **name != after);
        later.map(|(name, json)| (name.as_str(), json.as_slice()))
    }

    /// The sequence numbers in the log. It is never empty, and has no gaps.
    pub(super) fn audit_span(&self) -> (u64, u64) {
        let sequence = |entry: Option<(&str, _)>| entry.and_then(|(name, _)| name[AUDIT.len()..].parse().ok());
        let (first, last) = (sequence(self.audit_after(0).next()), sequence(self.audit_after(0).next_back()));
        (first.unwrap_or(1), last.unwrap_or(0))
    }

    pub(super) fn audit_entries(&self) -> u64 {
        let (first, last) = self.audit_span();
        last + 1 - first
    }

    pub(super) fn check_audit_room(&self) -> Result<(), Refusal> {
        if self.audit_entries() < MAX_AUDIT_ENTRIES {
            return Ok(());
        }
        let message = format!("the audit log is full at {MAX_AUDIT_ENTRIES} entries; save it, and then trim it");
        Err(Refusal::new(Status::INSUFFICIENT_STORAGE, "audit_full", message))
    }

    /// `uptime` is in seconds.
    pub(super) fn line(&self, act: Act, call: &Call, uptime: u64) -> Result<Line, Refusal> {
        let (action, subject) = match act {
            Act::Ordinary(action, subject) => self.check_audit_room().map(|()| (action, subject))?,
            Act::Essential(action, subject) => (action, subject),
        };
        let (first, last) = self.audit_span();
        let line = Line::new(&AuditEntry {
            sequence: last + 1,
            time: self.started.map(|started| started.saturating_add(uptime)),
            actor: call.caller.credential.as_ref().map(|credential| credential.info.name.clone()),
            address: Some(call.caller.address),
            action: action.into(),
            subject: subject.into(),
        });
        Ok(Line { displaced: (self.audit_entries() >= 2 * MAX_AUDIT_ENTRIES).then(|| entry_name(first)), ..line })
    }
}

/// Refuses entries that would take `bytes` of a card and leave it no reserve.
pub fn check_reserve(bytes: usize, capacity: usize) -> Result<(), Error> {
    let room = capacity.saturating_sub(RESERVE_BYTES);
    if bytes <= room { Ok(()) } else { Err(Error::Full { needed: bytes, room }) }
}

impl<F: Fabric> Service<F> {
    pub(super) fn uptime_seconds(&self, call: &Call) -> u64 {
        call.clock.now(self.accelerator.counts()).as_secs()
    }

    /// Commits an act. The caller must then make the holdings match.
    pub(super) fn act(&mut self, act: Act, call: &Call, changes: &[Change]) -> Result<&mut Holdings, Refusal> {
        let uptime = self.uptime_seconds(call);
        let unlocked = self.phase.unlocked_mut()?;
        let line = unlocked.line(act, call, uptime)?;
        let own = line.changes().filter(|(name, _)| changes.iter().all(|(other, _)| other != name));
        let changes: Vec<_> = changes.iter().copied().chain(own).collect();
        if matches!(act, Act::Ordinary(..)) {
            check_reserve(unlocked.vault.bytes_after(&changes), self.store.capacity())?;
        }
        unlocked.vault.commit(&mut self.store, &changes)?;
        self.revision += 1;
        Ok(&mut unlocked.holdings)
    }

    pub(super) fn read_audit(&self, after: u64) -> Result<Reply, Refusal> {
        let mut later = self.phase.unlocked()?.audit_after(after);
        let page = later.by_ref().take(PAGE_ENTRIES).map(|(_, entry)| json("the audit log", entry));
        Ok(Reply::json(
            Status::OK,
            &AuditPage { entries: page.collect::<Result<_, _>>()?, more: later.next().is_some() },
        ))
    }

    pub(super) fn trim_audit(&mut self, through: u64, call: &Call) -> Result<Reply, Refusal> {
        let (first, last) = self.phase.unlocked()?.audit_span();
        if through > last {
            return Err(Refusal::bad_parameter(format!("the audit log ends at entry {last}")));
        }
        let names: Vec<_> = (first..=through).map(entry_name).collect();
        let removals: Vec<_> = names.iter().map(|name| (name.as_str(), None)).collect();
        if !removals.is_empty() {
            self.act(Act::Essential("audit.trim", &format!("through {through}")), call, &removals)?;
        }
        Ok(Reply::empty())
    }
}
