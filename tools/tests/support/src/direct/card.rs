//! Provisioned cards, and what unlocks them.

use scotopic_provision::{Certificate, Plan};
use scotopic_store::{Card, Cost, MemoryCard, Passphrase};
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
    write_store(Box::new(card.clone()), insecure).unwrap();
    card
}

pub fn provision(card: Box<dyn Card>) -> Result<(), scotopic_provision::Error> {
    write_store(card, true)
}

fn write_store(card: Box<dyn Card>, insecure: bool) -> Result<(), scotopic_provision::Error> {
    let plan = Plan {
        certificate: &Certificate::self_signed(&["127.0.0.1".into()])?,
        mac: None,
        address: None,
        passphrase: Passphrase::new(PASSPHRASE)?,
        cost: Cost::LEAST,
        administrator: "admin",
        token: &ADMINISTRATOR.parse().unwrap(),
        insecure,
    };
    plan.write_store(card, plan.cost)
}

pub fn unlock_body(passphrase: &str) -> Vec<u8> {
    json!({ "passphrase": passphrase, "entropy": ENTROPY, "time": 1_000_000 }).to_string().into()
}
