//! The calls that administer an appliance.

use std::time::SystemTime;

use rand::RngCore;
use rand::rngs::OsRng;
use scotopic_protocol::admin::{
    self, AuditEntry, AuditPage, Backup, CredentialInfo, CredentialList, CredentialReply, CredentialRequest,
    NewPassphrase, Restore, Secret, Settings, Unlock,
};
use scotopic_protocol::identity::KeySource;
use serde::Serialize;
use ureq::http::Method;
use zeroize::Zeroizing;

use crate::transport::Repeat;
use crate::{Client, Error, member};

fn secret(text: &str) -> Secret {
    Secret::new(text.into())
}

fn entropy() -> Secret {
    let mut bytes = Zeroizing::new([0; 32]);
    OsRng.fill_bytes(&mut *bytes);
    admin::hex(&*bytes)
}

pub(crate) fn encode(request: &impl Serialize) -> Zeroizing<Vec<u8>> {
    // With room to spare, since growing would leave a copy of a secret behind.
    let mut body = Zeroizing::new(Vec::with_capacity(16 << 10));
    serde_json::to_writer(&mut *body, request).expect("the API's types are JSON");
    body
}

/// What an operator may have to say in unlocking.
#[derive(Clone, Copy, Debug, Default)]
pub struct Consent {
    /// Unlocks a card even if a later state of it has been seen.
    pub accept_older: bool,
    /// What to seal a card to, that is sealed to no device.
    pub device_key: Option<KeySource>,
}

impl Client {
    /// Needs no token. It also gives the appliance fresh entropy and the time.
    pub fn unlock(&self, passphrase: &str) -> Result<(), Error> {
        self.unlock_with(passphrase, Consent::default())
    }

    /// As [`Client::unlock`].
    pub fn unlock_with(&self, passphrase: &str, Consent { accept_older, device_key }: Consent) -> Result<(), Error> {
        let newest = match &self.http.records {
            Some(records) => {
                self.health()?.card.map(|card| records.newest(&card).map_err(records.fault())).transpose()?
            }
            None => None,
        };
        let time = SystemTime::UNIX_EPOCH.elapsed().ok().map(|time| time.as_secs());
        let request =
            Unlock { passphrase: secret(passphrase), entropy: entropy(), time, newest, accept_older, device_key };
        self.http.call(Method::POST, "/v1/unlock", &encode(&request), Repeat::Until(409)).map(drop)
    }

    /// Makes the appliance forget its keys and credentials until it is unlocked.
    pub fn lock(&self) -> Result<(), Error> {
        self.http.call(Method::POST, "/v1/lock", &[], Repeat::Freely).map(drop)
    }

    /// If the connection breaks, either passphrase may be the one in force.
    pub fn change_passphrase(&self, passphrase: &str, new_passphrase: &str) -> Result<(), Error> {
        let request = NewPassphrase { passphrase: secret(passphrase), new_passphrase: secret(new_passphrase) };
        self.http.call(Method::POST, "/v1/passphrase", &encode(&request), Repeat::Never).map(drop)
    }

    /// A file with the keys, sets, credentials and settings, encrypted under `backup_passphrase`.
    pub fn backup(&self, passphrase: &str, backup_passphrase: &str) -> Result<Vec<u8>, Error> {
        let request = Backup { passphrase: secret(passphrase), backup_passphrase: secret(backup_passphrase) };
        self.http.call(Method::POST, "/v1/backup", &encode(&request), Repeat::Freely)
    }

    /// Replaces the keys, sets, settings and all credentials but this client's own.
    pub fn restore(&self, backup: &[u8], backup_passphrase: &str) -> Result<(), Error> {
        let request = encode(&Restore { backup_passphrase: secret(backup_passphrase), entropy: entropy() });
        let body = Zeroizing::new([&request, backup].concat());
        self.http.call(Method::POST, "/v1/restore", &body, Repeat::Freely).map(drop)
    }

    /// Each credential's name, role and grants. No token comes back.
    pub fn credentials(&self) -> Result<Vec<CredentialInfo>, Error> {
        Ok(self.http.get::<CredentialList>("/v1/credentials")?.credentials)
    }

    /// Makes a credential, or changes its role, its grants or its token.
    pub fn put_credential(&self, name: &str, request: &CredentialRequest) -> Result<CredentialReply, Error> {
        // A token that the appliance makes is in the first reply alone.
        let repeat = if request.token.is_some() { Repeat::Freely } else { Repeat::Never };
        self.http.parse(&Zeroizing::new(self.http.call(
            Method::PUT,
            &member("credentials", name)?,
            &encode(request),
            repeat,
        )?))
    }

    /// Deletes a credential, and stops its requests.
    pub fn revoke(&self, name: &str) -> Result<(), Error> {
        self.http.delete(&member("credentials", name)?)
    }

    /// The settings in force.
    pub fn settings(&self) -> Result<Settings, Error> {
        self.http.get("/v1/settings")
    }

    /// Replaces all the settings.
    pub fn put_settings(&self, settings: &Settings) -> Result<Settings, Error> {
        self.http.send(Method::PUT, "/v1/settings", &encode(settings))
    }

    /// The audit log's entries that follow the one with this sequence number.
    pub fn audit(&self, mut after: u64) -> Result<Vec<AuditEntry>, Error> {
        /// Many times what an appliance keeps.
        const MOST_ENTRIES: usize = 1 << 16;
        let mut entries = Vec::new();
        while entries.len() < MOST_ENTRIES {
            let page: AuditPage = self.http.get(&format!("/v1/audit?after={after}"))?;
            let next = page.entries.last().map(|entry| entry.sequence).filter(|_| page.more);
            entries.extend(page.entries);
            let Some(next) = next else { return Ok(entries) };
            after = next;
        }
        Err(self.http.unexpected("its audit log has no end".into()))
    }

    /// Removes the audit log's entries up to this one.
    pub fn trim_audit(&self, through: u64) -> Result<(), Error> {
        self.http.call(Method::DELETE, &format!("/v1/audit?through={through}"), &[], Repeat::Freely).map(drop)
    }

    /// In Prometheus's text format.
    pub fn metrics(&self) -> Result<String, Error> {
        let body = self.http.call(Method::GET, "/v1/metrics", &[], Repeat::Freely)?;
        String::from_utf8(body).map_err(|_| self.http.unexpected("it is not text".into()))
    }
}
