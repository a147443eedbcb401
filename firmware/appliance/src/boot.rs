//! What must succeed before the appliance joins a network.

use scotopic_http::tls;
use scotopic_store::{Platform, Random, Store};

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
}

/// Tests the cryptography and the noise, advances the seed and reads the identity. `seeded` runs before anything
/// asks the machine for random numbers.
pub fn boot(platform: Platform, seeded: impl FnOnce(&Random)) -> Result<Booted, BootError> {
    scotopic_store::self_test().map_err(BootError::SelfTest)?;
    let store = Store::boot(platform)?;
    seeded(store.random());
    tls::self_test().map_err(BootError::SelfTest)?;
    Ok(Booted { tls: tls::Config::new(&store.identity().certificates, &store.private_key()?)?, store })
}
