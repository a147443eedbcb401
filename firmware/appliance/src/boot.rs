//! What must succeed before the appliance joins a network.

use alloc::boxed::Box;

use scotopic_http::tls;
use scotopic_store::{Card, Random, StaticAddress, Store};

/// Without these, not even a refusal could be sent safely.
#[derive(Clone, Debug, thiserror::Error)]
pub enum BootError {
    #[error("{0} failed its self-test")]
    SelfTest(&'static str),
    #[error(transparent)]
    Store(#[from] scotopic_store::Error),
    #[error(transparent)]
    Tls(#[from] tls::Error),
}

pub struct Booted {
    pub store: Store,
    pub tls: tls::Config,
    pub mac: [u8; 6],
    /// `None` stands for DHCP.
    pub address: Option<StaticAddress>,
}

/// Tests the cryptography, advances the seed and reads the identity. `seeded` runs before anything
/// asks the machine for random numbers.
pub fn boot(card: Box<dyn Card>, seeded: impl FnOnce(&Random)) -> Result<Booted, BootError> {
    scotopic_store::self_test().map_err(BootError::SelfTest)?;
    let (store, identity) = Store::boot(card)?;
    seeded(store.random());
    tls::self_test().map_err(BootError::SelfTest)?;
    Ok(Booted { store, tls: tls::Config::new(&identity)?, mac: identity.mac, address: identity.address })
}
