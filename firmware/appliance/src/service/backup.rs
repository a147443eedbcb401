//! Backing up and restoring. A backup has the keys, sets, records of rounds, credentials and settings. The
//! identity, the seed and the audit log belong to one appliance, and stay there.

use alloc::boxed::Box;

use scotopic_protocol::admin::{Backup, Restore};
use scotopic_store::{Cost, Entries, Passphrase, backup};

use super::audit::{Act, check_reserve};
use super::body::json;
use super::credentials::Credential;
use super::exchange::{Call, Work};
use super::holdings::{AUDIT, CREDENTIAL, Loader};
use super::life_cycle::check_entropy;
use super::refusals::malformed;
use super::{MAX_JSON_BYTES, Service, rounds};
use crate::budget::Share;
use crate::fabric::Fabric;
use crate::http::{Progress, Refusal, Reply, Status};

/// A backup whose keys are being loaded. Nothing has changed yet.
pub struct Restoring {
    entries: Entries,
    loader: Loader,
    _turn: Share,
}

/// The JSON that a body starts with, and the file after it.
fn split(body: &[u8]) -> Result<(Restore, &[u8]), Refusal> {
    let start = &body[..body.len().min(MAX_JSON_BYTES)];
    let mut values = serde_json::Deserializer::from_slice(start).into_iter::<serde::de::IgnoredAny>();
    values
        .next()
        .and_then(Result::ok)
        .ok_or_else(|| malformed("the body must be a JSON object, and then the backup"))?;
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

impl<F: Fabric> Service<F> {
    pub(super) fn back_up(&mut self, call: &Call) -> Result<Reply, Refusal> {
        let request: Backup = json("the body", call.body)?;
        let passphrase = Passphrase::new(&request.backup_passphrase)?;
        self.confirm_passphrase(call, &request.passphrase)?;
        self.act(Act::Essential("backup", ""), call, &[])?;
        let entries = self.phase.unlocked()?.vault.entries().iter().filter(|(name, _)| !name.starts_with(AUDIT));
        let entries = entries.map(|(name, value)| (name.as_str(), value.as_slice()));
        let file = backup::seal(entries, (passphrase, Cost::DEFAULT), self.store.random())?;
        Ok(Reply::other(Status::OK, "application/octet-stream", file))
    }

    pub(super) fn restore(&mut self, call: &mut Call) -> Result<Progress, Refusal> {
        let mut restoring = match call.work.take() {
            Some(Work::Restore(restoring)) => restoring,
            _ => self.open_backup(call)?,
        };
        if !restoring.loader.advance(&mut self.accelerator, &restoring.entries)? {
            *call.work = Some(Work::Restore(restoring));
            return Ok(Progress::Paused(None));
        }
        let (Restoring { mut entries, loader, .. }, uptime) = (*restoring, self.uptime_seconds(call));
        let unlocked = self.phase.unlocked_mut()?;
        rounds::merge(unlocked.vault.entries(), &mut entries)?;
        for name in rounds::surplus(&entries, 0, || loader.holdings.round_records()) {
            entries.remove(&name);
        }
        entries.extend(unlocked.audit_after(0).map(|(name, entry)| (name.into(), entry.to_vec().into())));
        unlocked.line(Act::Ordinary("restore", ""), call, uptime)?.apply(&mut entries);
        check_reserve(scotopic_store::bytes_of(&entries), self.store.capacity())?;
        unlocked.vault.replace(&mut self.store, entries)?;
        unlocked.holdings = loader.holdings;
        self.revision += 1;
        Ok(Progress::Done(Reply::empty()))
    }

    fn open_backup(&mut self, call: &Call) -> Result<Box<Restoring>, Refusal> {
        let (request, file) = split(call.body)?;
        let (entropy, turn) = (check_entropy(&request.entropy)?, self.take_sole_turn()?);
        self.phase.unlocked()?.check_audit_room()?;
        let mut entries =
            self.try_passphrase(call, &request.backup_passphrase, |_, text| Ok(backup::open(file, text)?))?;
        entries.retain(|name, _| !name.starts_with(AUDIT));
        // Whoever restores must not be shut out by it.
        call.caller.credential.iter().for_each(|own| keep(&mut entries, own));
        self.store.reseed(entropy)?;
        Ok(Box::new(Restoring { entries, loader: Loader::new(self.supplies()), _turn: turn }))
    }
}
