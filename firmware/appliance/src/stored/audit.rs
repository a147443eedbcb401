//! The audit log. An act reaches the card in one commit with its entry here.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use scotopic_http::{Refusal, Reply, Status};
use scotopic_protocol::admin::AuditEntry;
use scotopic_store::{Change, Entries, Error};

use crate::limits::MAX_AUDIT_ENTRIES;

/// Followed by the sequence number in 20 digits.
pub const AUDIT: &str = "audit/";

/// A full log or card must not keep anyone from unlocking, revoking or deleting. Those acts go on
/// into this much reserve, and past twice the limit each displaces the oldest entry.
pub const RESERVE_BYTES: usize = 2 << 20;

#[derive(Clone, Copy)]
pub enum Act<'a> {
    /// An action and its subject, refused when the log or the card is full.
    Ordinary(&'a str, &'a str),
    Essential(&'a str, &'a str),
}

/// An act's changes to the log.
pub struct Line {
    name: String,
    json: Vec<u8>,
    displaced: Option<String>,
}

impl Line {
    pub fn changes(&self) -> impl Iterator<Item = Change<'_>> {
        let removal = self.displaced.as_deref().map(|name| (name, None));
        removal.into_iter().chain([(self.name.as_str(), Some(self.json.as_slice()))])
    }

    pub fn apply(&self, entries: &mut Entries) {
        self.changes().for_each(|change| scotopic_store::apply(change, entries));
    }
}

pub fn entry_name(sequence: u64) -> String {
    format!("{AUDIT}{sequence:020}")
}

/// The log among a card's entries.
#[derive(Clone, Copy)]
pub struct Log<'a>(pub &'a Entries);

impl<'a> Log<'a> {
    /// The names and JSON of the entries that follow this one.
    pub fn after(self, sequence: u64) -> impl DoubleEndedIterator<Item = (&'a str, &'a [u8])> {
        let after = entry_name(sequence);
        let later = self.0.range(after.clone()..=entry_name(u64::MAX)).filter(move |(name, _)| **name != after);
        later.map(|(name, json)| (name.as_str(), json.as_slice()))
    }

    /// Its first and last sequence numbers. It has no gaps.
    pub fn span(self) -> (u64, u64) {
        let sequence = |entry: Option<(&str, _)>| entry.and_then(|(name, _)| name[AUDIT.len()..].parse().ok());
        (sequence(self.after(0).next()).unwrap_or(1), sequence(self.after(0).next_back()).unwrap_or(0))
    }

    pub fn entries(self) -> u64 {
        let (first, last) = self.span();
        last + 1 - first
    }

    pub fn check_room(self) -> Result<(), Refusal> {
        if self.entries() < MAX_AUDIT_ENTRIES {
            return Ok(());
        }
        let message = format!("the audit log is full at {MAX_AUDIT_ENTRIES} entries; save it, and then trim it");
        Err(Refusal::new(Status::INSUFFICIENT_STORAGE, "audit_full", message))
    }

    /// Gives the entry the next sequence number.
    pub fn append(self, entry: AuditEntry) -> Line {
        let (first, last) = self.span();
        let json = Reply::encode(&AuditEntry { sequence: last + 1, ..entry });
        Line {
            name: entry_name(last + 1),
            json,
            displaced: (self.entries() >= 2 * MAX_AUDIT_ENTRIES).then(|| entry_name(first)),
        }
    }
}

/// Refuses entries that would take `bytes` of a card and leave it no reserve.
pub fn check_reserve(bytes: usize, capacity: usize) -> Result<(), Error> {
    let room = capacity.saturating_sub(RESERVE_BYTES);
    if bytes <= room { Ok(()) } else { Err(Error::Full { needed: bytes, room }) }
}
