//! The card that an appliance boots from: the user's, or one made for it.

use std::net::IpAddr;
use std::path::{Path, PathBuf};

use scotopic_client::Access;
use scotopic_protocol::admin::Secret;
use scotopic_protocol::identity::KeySource;
use scotopic_provision::{CardFile, Certificate, Plan};
use scotopic_store::{Cost, Efuses, Identity, Passphrase, Store};

use crate::Error;

#[derive(Clone)]
pub struct Inserted {
    pub card: CardFile,
    pub efuses: Efuses,
}

impl Inserted {
    pub fn identity(&self) -> Result<Identity, scotopic_store::Error> {
        Store::read_identity(Box::new(self.card.clone()))
    }
}

/// The eFUSEs of every emulator that this user starts, unless it is given others.
pub fn default_efuses() -> Result<PathBuf, Error> {
    let folder = scotopic_client::state_folder().ok_or("set HOME or XDG_STATE_HOME, or give --efuses");
    Ok(folder.map_err(Error::while_trying("find the emulator's eFUSEs"))?.join("efuses"))
}

/// What is known of a card. Of the user's, that is only its certificates.
pub struct Known {
    pub access: Access,
    pub passphrase: Option<Secret>,
}

pub fn open(path: &Path, efuses: Option<&Path>) -> Result<(Inserted, Known), Error> {
    let action = format!("boot from {}", path.display());
    let card = CardFile::open(path).map_err(Error::while_trying(&action))?;
    let identity = Store::read_identity(Box::new(card.clone())).map_err(Error::while_trying(action))?;
    let access = Access { certificates: scotopic_provision::to_pem(&identity.certificates), token: None };
    let path = efuses.map_or_else(default_efuses, |path| Ok(path.into()))?;
    let efuses =
        scotopic_provision::efuses_in(&path).map_err(Error::while_trying(format!("use {}", path.display())))?;
    Ok((Inserted { card, efuses }, Known { access, passphrase: None }))
}

/// Its passphrase, its token and its eFUSEs are random, and it ends with the appliance.
pub fn provision(listen: IpAddr, insecure: bool) -> Result<(Inserted, Known), Error> {
    let (passphrase, token) = (scotopic_provision::new_passphrase(), scotopic_provision::new_token());
    let efuses = scotopic_provision::new_efuses();
    let write = || {
        let (card, certificate) =
            (CardFile::temporary()?, Certificate::self_signed(&["localhost".into(), listen.to_string()])?);
        let plan = Plan {
            certificate: &certificate,
            mac: None,
            address: None,
            passphrase: Passphrase::new(&passphrase)?,
            cost: Cost::LEAST,
            administrator: "admin",
            token: &token,
            insecure,
            key_source: KeySource::Efuses,
            efuses: Some(&efuses),
        };
        plan.write(&card).map(|()| (card, certificate.chain_pem()))
    };
    let (card, certificates) = write().map_err(Error::while_trying("provision a card"))?;
    let access = Access { certificates, token: Some(token) };
    Ok((Inserted { card, efuses }, Known { access, passphrase: Some(passphrase) }))
}
