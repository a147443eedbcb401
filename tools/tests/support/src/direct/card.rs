//! Provisioned cards, and what unlocks them.

use scotopic_protocol::identity::KeySource;
use scotopic_provision::{Certificate, Plan};
use scotopic_store::{
    Card, Cost, Devices, Efuses, Entries, Error, MemoryCard, Noise, Passphrase, Platform, Random, Recipe, Store, Vault,
    backup,
};
use serde_json::json;

pub const PASSPHRASE: &str = "a passphrase for tests";
pub const ADMINISTRATOR: &str = "adadadadadadadadadadadadadadadadadadadadadadadadadadadadadadadad";
pub const ENTROPY: &str = "thirty-two bytes that are not random";
/// The smallest card, and one whose store reaches the limit on all.
pub const SMALL_CARD: u64 = 69 * 2048;
pub const LARGE_CARD: u64 = 256 * 2048;

/// A card with [`PASSPHRASE`] and [`ADMINISTRATOR`], which allows every scheme.
pub fn provisioned(sectors: u64) -> MemoryCard {
    card(sectors, true)
}

pub(super) fn card(sectors: u64, insecure: bool) -> MemoryCard {
    let mut card = MemoryCard::new(sectors);
    scotopic_store::write_partition_table(&mut card).unwrap();
    write_store(Box::new(card.clone()), insecure, KeySource::Efuses, Some(&efuses(0))).unwrap();
    card
}

pub fn provision(card: Box<dyn Card>) -> Result<(), scotopic_provision::Error> {
    write_store(card, true, KeySource::Efuses, Some(&efuses(0)))
}

fn write_store(
    card: Box<dyn Card>,
    insecure: bool,
    key_source: KeySource,
    efuses: Option<&Efuses>,
) -> Result<(), scotopic_provision::Error> {
    let plan = Plan {
        certificate: &Certificate::self_signed(&["127.0.0.1".into()])?,
        mac: None,
        address: None,
        passphrase: Passphrase::new(PASSPHRASE)?,
        cost: Cost::LEAST,
        administrator: "admin",
        token: &ADMINISTRATOR.parse().unwrap(),
        insecure,
        key_source,
        efuses,
    };
    plan.write_store(card, plan.cost)
}

pub fn unlock_body(passphrase: &str) -> Vec<u8> {
    json!({ "passphrase": passphrase, "entropy": ENTROPY, "time": 1_000_000 }).to_string().into()
}

/// As for a board, whose key the host does not know.
pub fn unsealed(key_source: KeySource) -> MemoryCard {
    let mut card = MemoryCard::new(SMALL_CARD);
    scotopic_store::write_partition_table(&mut card).unwrap();
    write_store(Box::new(card.clone()), true, key_source, None).map(|()| card).unwrap()
}

/// Those of one of many devices. The tests' cards are sealed to the first.
pub fn efuses(device: u8) -> Efuses {
    Efuses(scotopic_store::sha256(&[device]).into())
}

/// The first device, with noise that is the same at every boot.
pub fn platform(card: impl Card + 'static) -> Platform {
    let mut samples = (0..=u8::MAX).cycle();
    Platform {
        memory_bytes: scotopic_store::MAX_BYTES,
        card: Box::new(card),
        devices: Devices::emulated(efuses(0)),
        noise: Noise::new(move || samples.next().unwrap()),
    }
}

/// Boots and unlocks a store with no appliance around it.
pub fn open_store(platform: Platform, passphrase: &str) -> Result<(Store, Vault), Error> {
    let mut store = Store::boot(platform)?;
    let stretched = Passphrase::new(passphrase)?.stretch(store.recipe()?)?;
    let (mut vault, source) = (Vault::unlock(&mut store, &stretched)?, store.key_source(None)?);
    vault.bind(&mut store, source, &stretched).map(|()| (store, vault))
}

/// Under [`PASSPHRASE`], at the least cost.
pub fn quick_backup(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let random = Random::new(b"");
    let stretched = Passphrase::new(PASSPHRASE).and_then(|text| text.stretch(Recipe::new(Cost::LEAST, &random)));
    backup::seal(entries.iter().copied(), &stretched.unwrap(), &random).unwrap()
}

pub fn open_backup(file: &[u8]) -> Result<Entries, Error> {
    backup::open(file, &Passphrase::new(PASSPHRASE)?.stretch(backup::recipe(file)?)?)
}
