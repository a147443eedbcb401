//! What the appliance keeps on its card. `docs/formats.md` gives the layouts.
//!
//! A [`Store`] gives the identity and the random seed, which are needed before anyone can type a
//! passphrase. Its [`Vault`] holds the rest, encrypted. Every change survives a power cut at any
//! write, whole or not at all.

#![no_std]
#![deny(clippy::unwrap_used, clippy::expect_used)]

extern crate alloc;

mod argon2;
pub mod backup;
mod card;
mod changes;
mod cipher;
mod device;
mod error;
mod identity;
mod log;
mod memory;
mod noise;
mod partition;
mod passphrase;
mod provision;
mod random;
mod root;
mod self_test;
mod slots;
mod store;
mod vault;
mod wiped;

pub use card::{Card, CardFault, PARTITION_TYPE, SECTOR};
pub use changes::{Change, Entries, MAX_ENTRIES, MAX_NAME_BYTES, apply, bytes_of, entries_of};
pub use cipher::{Key, sha256};
pub use device::{DeviceFault, DeviceKey, Devices, Efuses};
pub use error::Error;
pub use identity::{Identity, PrivateKey};
pub use memory::MemoryCard;
pub use noise::Noise;
pub use partition::write_partition_table;
pub use passphrase::{Cost, Passphrase, Recipe, Stretched, Stretching};
pub use random::Random;
pub use self_test::self_test;
pub use store::{Platform, Store};
pub use vault::{MAX_BYTES, Vault};
pub use wiped::{Wiped, wipe};
