//! Preparing a card on a host. It is the only way in which an appliance gets its first credential.

use alloc::boxed::Box;
use alloc::string::String;

use scotopic_http::{Reply, tls};
use scotopic_protocol::admin::{AuditEntry, CredentialInfo, Grants, Role, Token};
use scotopic_protocol::api::check_name;
use scotopic_store::{Card, Cost, Efuses, Entries, Identity, Passphrase, PrivateKey, Random, Recipe, Store};

use crate::stored::audit::Log;
use crate::stored::credential::{CREDENTIAL, Credential, Fingerprint};

#[derive(Clone, Debug, thiserror::Error)]
pub enum ProvisionError {
    #[error(transparent)]
    Name(#[from] scotopic_protocol::Error),
    #[error(transparent)]
    Store(#[from] scotopic_store::Error),
    #[error(transparent)]
    Tls(#[from] tls::Error),
}

/// Writes a new store, with one administrator, over the card's partition for it. `seed` must come
/// from the host's random source, and `time` is in seconds since 1970.
pub fn provision(
    card: Box<dyn Card>,
    identity: (Identity, PrivateKey),
    efuses: Option<Efuses>,
    (passphrase, cost): (Passphrase, Cost),
    (name, token): (&str, &Token),
    seed: &[u8; 32],
    time: Option<u64>,
) -> Result<(), ProvisionError> {
    check_name(name)?;
    tls::Config::new(&identity.0.certificates, &identity.1)?;
    let info = CredentialInfo { name: name.into(), role: Role::Administrator, grants: Grants::default() };
    let credential =
        Credential { info, fingerprint: Fingerprint::of(token.as_str().as_bytes()), account: Default::default() };
    let mut entries = Entries::from([([CREDENTIAL, name].concat(), Reply::encode(&credential).into())]);
    let (action, subject) = (String::from("provision"), name.into());
    Log(&entries)
        .append(AuditEntry { sequence: 1, time, actor: None, address: None, action, subject })
        .apply(&mut entries);
    let random = Random::new(seed);
    Ok(Store::provision(card, identity, efuses, &passphrase.stretch(Recipe::new(cost, &random))?, entries, random)?)
}
