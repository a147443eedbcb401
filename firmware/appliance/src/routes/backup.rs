//! Backing up and restoring. A backup has the keys, sets, records of rounds, credentials and settings. The
//! identity, the seed and the audit log belong to one appliance, and stay there.

use scotopic_compute::{Appliance, Call};
use scotopic_http::{Refusal, Reply, Status, json};
use scotopic_protocol::admin::{Backup, Restore};
use scotopic_store::{Entries, Passphrase, backup};

use super::life_cycle::check_entropy;
use super::passphrase;
use crate::limits::MAX_JSON_BYTES;
use crate::session::Session;
use crate::state::State;
use crate::stored::audit::{AUDIT, Act, RESERVE_BYTES, check_reserve};
use crate::stored::catalogue::Catalogue;
use crate::stored::credential::{CREDENTIAL, Credential};
use crate::stored::{NEXT_KEY, rounds};

fn stays(entry: &str) -> bool {
    entry.starts_with(AUDIT) || entry == NEXT_KEY
}

/// The JSON that a body starts with, and the file after it.
fn split(body: &[u8]) -> Result<(Restore, &[u8]), Refusal> {
    let start = &body[..body.len().min(MAX_JSON_BYTES)];
    let mut values = serde_json::Deserializer::from_slice(start).into_iter::<serde::de::IgnoredAny>();
    values
        .next()
        .and_then(Result::ok)
        .ok_or_else(|| Refusal::malformed("the body must be a JSON object, and then the backup"))?;
    let (request, file) = body.split_at(values.byte_offset());
    Ok((json("the body", request)?, file.trim_ascii_start()))
}

/// Puts this credential in the place of any with its name or its token.
fn keep(entries: &mut Entries, own: &Credential) {
    let has_its_id =
        |name, value| Credential::decode(name, value).is_ok_and(|it| it.fingerprint.id == own.fingerprint.id);
    let clashing = entries
        .iter()
        .find(|(entry, value)| entry.strip_prefix(CREDENTIAL).is_some_and(|name| has_its_id(name, value)));
    if let Some(entry) = clashing.map(|(entry, _)| entry.clone()) {
        entries.remove(&entry);
    }
    entries.insert([CREDENTIAL, &own.info.name].concat(), Reply::encode(own).into());
}

pub async fn back_up(session: &Session, call: &Call) -> Result<Reply, Refusal> {
    let request: Backup = json("the body", &call.body)?;
    let chosen = Passphrase::new(&request.backup_passphrase)?;
    passphrase::confirm(session, call, &request.passphrase).await?;
    let stretched = passphrase::choose(session, call, chosen).await?;
    session.log("backup", "")?;
    let state = session.state();
    let entries = state.phase.unlocked()?.vault.entries().iter().filter(|(name, _)| !stays(name));
    let exact = state.catalogue()?.exact_states();
    let entries = entries.map(|(name, value)| (name.as_str(), exact.get(name).unwrap_or(value).as_slice()));
    let file = backup::seal(entries, &stretched, state.store.random())?;
    Ok(Reply::other(Status::OK, "application/octet-stream", file))
}

pub async fn restore(session: &Session, call: &Call) -> Result<Reply, Refusal> {
    let (request, file) = split(&call.body)?;
    let (entropy, _turn) = (check_entropy(&request.entropy)?, session.take_sole_turn()?);
    let (guess, open) = ((request.backup_passphrase.as_str(), backup::recipe(file)?), |_: &mut State, it: &_| {
        Ok(backup::open(file, it)?)
    });
    let (mut entries, _) = passphrase::attempt((session, call), guess, open).await?;
    entries.retain(|name, _| !stays(name));
    // Whoever restores must not be shut out by it.
    session.credential.borrow().iter().for_each(|own| keep(&mut entries, own));
    session.state().store.reseed(entropy)?;
    let catalogue = Catalogue::load(&call.cores, &entries, session.allows_insecure()).await?;

    // Up to here, nothing has changed.
    let line = session.line(Act::Essential("restore", ""))?;
    let State { store, phase, revision, .. } = &mut *session.state();
    let unlocked = phase.unlocked_mut()?;
    rounds::merge(unlocked.vault.entries(), &mut entries)?;
    for name in rounds::surplus(&entries, 0, || catalogue.round_records()) {
        entries.remove(&name);
    }
    // The log has the reserve. What acts that a full card allows have added to the rest is small.
    check_reserve(scotopic_store::bytes_of(&entries).saturating_sub(RESERVE_BYTES / 8), store.capacity())?;
    let own = unlocked.vault.entries().iter().filter(|(name, _)| stays(name));
    entries.extend(own.map(|(name, value)| (name.clone(), value.clone())));
    line.apply(&mut entries);
    unlocked.vault.replace(store, entries)?;
    (unlocked.catalogue, *revision) = (catalogue, *revision + 1);
    unlocked.vault.witness(store)?;
    Ok(Reply::empty())
}
