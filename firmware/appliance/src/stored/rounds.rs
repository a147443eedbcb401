//! The rounds in which each stored key has encrypted.
//!
//! A record is named by its key's fingerprint. So it serves every copy of the key, and outlives a deletion and a restore.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use scotopic_compute::Claim;
use scotopic_http::{Refusal, Status};
use scotopic_protocol::file::count_block;
use scotopic_protocol::{Error, SetupId, named};
use scotopic_secret::reveal;
use scotopic_store::Entries;

/// Followed by the key's fingerprint.
pub const ROUNDS: &str = "rounds/";
/// A record keeps this many of its highest rounds, and then refuses all lower ones.
pub const MAX_ROUNDS: usize = 128;
/// Beyond this many, records of keys that are no longer stored make way.
pub const MAX_RECORDS: usize = 2048;

/// Each round's tag.
#[derive(Default)]
pub struct Record(BTreeMap<u64, [u8; 16]>);

impl Record {
    const NAME: &'static str = "round-record";

    pub fn parse(file: &[u8]) -> Result<Record, Error> {
        let (_, mut body) = named::open(file, Self::NAME)?;
        let count = body.count_block("the number of rounds", MAX_ROUNDS)?;
        let rounds = (0..count).map(|_| Ok((u64::from_le_bytes(body.array()?), body.array()?)));
        let record = Record(rounds.collect::<Result<_, Error>>()?);
        body.finish().map(|()| record)
    }

    fn of(entries: &Entries, name: &str) -> Result<Record, Error> {
        entries.get(name).map_or_else(|| Ok(Record::default()), |file| Record::parse(file))
    }

    fn write(&self) -> Result<Vec<u8>, Error> {
        let kept = self.0.iter().skip(self.0.len().saturating_sub(MAX_ROUNDS));
        let rounds: Vec<_> =
            kept.clone().flat_map(|(round, tag)| round.to_le_bytes().into_iter().chain(*tag)).collect();
        named::write(Self::NAME, SetupId::UNKNOWN, &[&count_block(kept.count()), &rounds])
    }
}

pub fn entry_name(fingerprint: &str) -> String {
    [ROUNDS, fingerprint].concat()
}

fn records(entries: &Entries) -> impl Iterator<Item = (&String, &[u8])> {
    let from_the_first = entries.range(String::from(ROUNDS)..);
    from_the_first.take_while(|(name, _)| name.starts_with(ROUNDS)).map(|(name, file)| (name, &file[..]))
}

/// The entry that records this use, or none for a retry.
pub fn claim(entries: &Entries, Claim { key, round, tag }: Claim) -> Result<Option<(String, Vec<u8>)>, Refusal> {
    let name = entry_name(&Claim::detail(key).1);
    let mut record = Record::of(entries, &name)?;
    let lowest = record.0.keys().next().copied().filter(|_| record.0.len() == MAX_ROUNDS).unwrap_or(0);
    let message = match record.0.insert(round, tag) {
        Some(recorded) if reveal(u128::from_le_bytes(recorded) == u128::from_le_bytes(tag)) => return Ok(None),
        Some(_) => format!("this key has already encrypted other values for round {round}; use a new round"),
        None if round < lowest => {
            format!("round {round} is below the {MAX_ROUNDS} that this key's record holds, which start at {lowest}")
        }
        None => return Ok(Some((name, record.write()?))),
    };
    Err(Refusal::new(Status::CONFLICT, "round_used", message))
}

/// The records that must go for `more` new ones to fit. None is among the entries that `needed` names.
pub fn surplus(entries: &Entries, more: usize, needed: impl FnOnce() -> BTreeSet<String>) -> Vec<String> {
    let excess = (records(entries).count() + more).saturating_sub(MAX_RECORDS);
    let needed = if excess > 0 { needed() } else { BTreeSet::new() };
    records(entries).map(|(name, _)| name).filter(|name| !needed.contains(*name)).take(excess).cloned().collect()
}

/// Adds the appliance's own records to a backup's, so that a restore frees no round.
pub fn merge(own: &Entries, restored: &mut Entries) -> Result<(), Error> {
    for (name, file) in records(own) {
        let mut record = Record::of(restored, name)?;
        record.0.extend(Record::parse(file)?.0);
        restored.insert(name.clone(), record.write()?.into());
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn take(entries: &mut Entries, key: u128, round: u64, tag: u8) -> Result<bool, String> {
        let entry = claim(entries, Claim { key, round, tag: [tag; 16] }).map_err(|refusal| refusal.message)?;
        Ok(entry.map(|(name, file)| entries.insert(name, file.into())).is_some())
    }

    #[test]
    fn a_round_that_a_full_record_forgets_stays_refused() {
        let (own, backup) = (&mut Entries::new(), &mut Entries::new());
        for round in (1..=MAX_ROUNDS as u64).rev() {
            assert_eq!(take(own, 7, 2 * round, 1), Ok(true));
        }
        assert_eq!(take(own, 7, 2, 1), Ok(false));
        assert_eq!(take(own, 7, 3, 1), Ok(true));
        assert!(take(own, 7, 2, 2).unwrap_err().contains("start at 3"));

        assert_eq!((take(backup, 7, 1, 1), take(backup, 7, 999, 1)), (Ok(true), Ok(true)));
        merge(own, backup).unwrap();
        for round in [1, 2, 3, 4, 256, 999] {
            assert!(take(backup, 7, round, 2).is_err(), "{round}");
        }
        assert_eq!((take(backup, 7, 5, 2), take(backup, 8, 0, 2)), (Ok(true), Ok(true)));
    }

    #[test]
    fn only_records_of_absent_keys_make_way() {
        let (entries, name) = (&mut Entries::new(), |key| entry_name(&Claim::detail(key).1));
        (0..MAX_RECORDS as u128).for_each(|key| assert_eq!(take(entries, key, 0, 0), Ok(true)));
        assert!(surplus(entries, 0, BTreeSet::new).is_empty());
        assert_eq!(surplus(entries, 2, || [0, 2].map(name).into()), [1, 3].map(name));
    }
}
