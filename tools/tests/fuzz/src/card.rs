//! A card's partition table, identity, slots and log. The input is damage to a sound card: for each
//! sector that it holds, a byte that picks it, two that give an offset, a length, and what to write.

use std::cell::LazyCell;

use scotopic_store::{Card, Entries, MemoryCard, SECTOR, Store, Vault};
use scotopic_testing::direct::{PASSPHRASE, SMALL_CARD, open_store, platform, provisioned};

fn open(card: &MemoryCard) -> Result<(Store, Vault), scotopic_store::Error> {
    open_store(platform(card.clone()), PASSPHRASE)
}

/// With each state that it has been in.
fn sound_card() -> (MemoryCard, Vec<Entries>) {
    let card = provisioned(SMALL_CARD);
    let (mut store, mut vault) = open(&card).unwrap();
    let mut states = vec![vault.entries().clone()];
    for change in [("key/a", Some(&[7; 600][..])), ("key/b", Some(b"b")), ("key/a", None)] {
        vault.commit(&mut store, &[change]).unwrap();
        states.push(vault.entries().clone());
    }
    (card, states)
}

pub fn seeds() -> Vec<Vec<u8>> {
    vec![b"\0\0\0\x04boot".into(), b"\0\xbe\x01\x01\x80\0\xd0\x01\x02\xff\xff\x21\0\0\x01x".into()]
}

/// Damage to the newer of two roots is like a power cut, and gives the state before.
pub fn check(mut bytes: &[u8]) -> bool {
    thread_local!(static SOUND: LazyCell<(MemoryCard, Vec<Entries>)> = LazyCell::new(sound_card));
    SOUND.with(|sound| {
        let (mut card, sectors) = (sound.0.duplicate(), Vec::from_iter(sound.0.contents().into_keys()));
        while let Some(&[pick, low, high, length]) = bytes.split_off(..4) {
            let (number, mut sector) = (sectors[usize::from(pick) % sectors.len()], [0; SECTOR]);
            let damage = bytes.split_off(..bytes.len().min(length.into())).unwrap();
            card.read(number, &mut sector).unwrap();
            let place = sector.iter_mut().skip(usize::from(u16::from_le_bytes([low, high])) % SECTOR);
            place.zip(damage).for_each(|(old, new)| *old = *new);
            card.write(number, &sector).unwrap();
        }
        open(&card).inspect(|(_, vault)| assert!(sound.1[sound.1.len() - 2..].contains(vault.entries()))).is_ok()
    })
}
