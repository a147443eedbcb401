//! The card that an appliance boots from: the user's, or one made for it.

use std::net::IpAddr;
use std::path::Path;

use scotopic_client::Access;
use scotopic_protocol::admin::Secret;
use scotopic_provision::{CardFile, Certificate, Plan};
use scotopic_store::{Cost, Passphrase, StaticAddress, Store};

use crate::Error;

#[derive(Clone)]
pub struct Inserted {
    pub card: CardFile,
    pub address: Option<StaticAddress>,
}

/// What is known of a card. Of the user's, that is only its certificates.
pub struct Known {
    pub access: Access,
    pub passphrase: Option<Secret>,
}

pub fn open(path: &Path) -> Result<(Inserted, Known), Error> {
    let action = format!("boot from {}", path.display());
    let card = CardFile::open(path).map_err(Error::while_trying(&action))?;
    let identity = Store::identity(Box::new(card.clone())).map_err(Error::while_trying(action))?;
    let access = Access { certificates: scotopic_provision::to_pem(&identity.certificates), token: None };
    Ok((Inserted { card, address: identity.address }, Known { access, passphrase: None }))
}

/// Its passphrase and its token are random, and it ends with the appliance.
pub fn provision(listen: IpAddr, insecure: bool) -> Result<(Inserted, Known), Error> {
    let (passphrase, token) = (scotopic_provision::new_passphrase(), scotopic_provision::new_token());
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
        };
        plan.write(&card).map(|()| (card, certificate.chain_pem()))
    };
    let (card, certificates) = write().map_err(Error::while_trying("provision a card"))?;
    let access = Access { certificates, token: Some(token) };
    Ok((Inserted { card, address: None }, Known { access, passphrase: Some(passphrase) }))
}
