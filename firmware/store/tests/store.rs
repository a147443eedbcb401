//! The store on a card in memory. The appliance's tests cut the power at each write.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use scotopic_protocol::identity::{KeySource, Network, StaticAddress};
use scotopic_store::*;

const PASSPHRASE: &str = "correct horse battery";
/// Of the store's partition on a new card.
const FIRST: u64 = 131_072;

fn stretched(text: &str) -> Stretched {
    Passphrase::new(text).unwrap().stretch(Recipe { cost: Cost::LEAST, salt: [1; _] }).unwrap()
}

fn efuses(device: u8) -> Efuses {
    Efuses(sha256(&[device]).into())
}

fn identity() -> Identity {
    let (network, key_source) = (Network { mac: [2; 6], address: None }, Some(KeySource::Efuses));
    Identity { network, certificates: vec![vec![1; 500]], insecure: false, key_source, key_exposed: false }
}

fn provisioned_with(identity: Identity, efuses: Option<Efuses>) -> MemoryCard {
    let mut card = MemoryCard::new(FIRST + 5 * 2048);
    write_partition_table(&mut card).unwrap();
    let entries = Entries::from([("first".into(), b"a secret value".to_vec().into())]);
    let (identity, random) = ((identity, b"a private key".to_vec().into()), Random::new(b"seed"));
    Store::provision(Box::new(card.clone()), identity, efuses, &stretched(PASSPHRASE), entries, random).unwrap();
    card
}

fn provisioned() -> MemoryCard {
    provisioned_with(identity(), Some(efuses(0)))
}

fn boot_on(card: &MemoryCard, device: u8) -> Result<Store, Error> {
    let mut samples = (0..=u8::MAX).cycle();
    let (devices, noise) = (Devices::emulated(efuses(device)), Noise::new(move || samples.next().unwrap()));
    Store::boot(Platform { card: Box::new(card.clone()), devices, noise, memory_bytes: scotopic_store::MAX_BYTES })
}

fn boot(card: &MemoryCard) -> Result<Store, Error> {
    boot_on(card, 0)
}

fn unlock(card: &MemoryCard) -> Result<(Store, Vault), Error> {
    let mut store = boot(card)?;
    Vault::unlock(&mut store, &stretched(PASSPHRASE)).map(|vault| (store, vault))
}

fn damage(card: &MemoryCard, sector: u64, byte: usize) {
    let mut bytes = card.contents()[&sector];
    bytes[byte] ^= 0x10;
    card.clone().write(sector, &bytes).unwrap();
}

#[test]
fn the_primitives_give_their_known_answers() {
    assert_eq!(self_test(), Ok(()));
}

#[test]
fn random_changes_match_a_map_through_restarts_and_rewrites() {
    let (card, mut rng) = (provisioned(), ChaCha8Rng::seed_from_u64(1));
    let (mut store, mut vault) = unlock(&card).unwrap();
    let (mut expected, mut refused) = (vault.entries().clone(), 0);
    for step in 0..400 {
        let name = format!("name-{}", rng.gen_range(0..40));
        let most = [100, 400_000][usize::from(rng.gen_bool(0.5))];
        let value = rng.gen_bool(0.8).then(|| vec![rng.r#gen(); rng.gen_range(0..most)]);
        match (vault.commit(&mut store, &[(&name, value.as_deref())]), value) {
            (Ok(()), Some(value)) => drop(expected.insert(name, value.into())),
            (Ok(()), None) => drop(expected.remove(&name)),
            (Err(Error::Full { .. }), Some(_)) => refused += 1,
            (Err(error), _) => panic!("{error}"),
        }
        if step % 20 == 0 {
            (store, vault) = unlock(&card).unwrap();
        }
        assert!(*vault.entries() == expected);
    }
    assert!(refused > 0, "the card never filled");
}

#[test]
fn no_damaged_byte_gives_other_entries() {
    let card = provisioned();
    let (mut store, mut vault) = unlock(&card).unwrap();
    vault.commit(&mut store, &[("second", Some(&[5; 700]))]).unwrap();
    vault.commit(&mut store, &[("first", None)]).unwrap();
    let (mut rng, mut refusals) = (ChaCha8Rng::seed_from_u64(2), 0);
    for sector in card.contents().into_keys() {
        for byte in (0..20).chain((0..20).map(|_| rng.gen_range(0..SECTOR))) {
            let copy = card.duplicate();
            damage(&copy, sector, byte);
            match unlock(&copy) {
                Ok((_, opened)) => assert!(opened.entries() == vault.entries(), "{sector} {byte}"),
                Err(_) if (FIRST + 32..FIRST + 64).contains(&sector) => panic!("a slot has a second copy"),
                Err(_) => refusals += 1,
            }
        }
    }
    assert!(refusals > 1000);
}

#[test]
fn the_card_holds_no_entry_in_the_clear() {
    let bytes = provisioned().contents().into_values().collect::<Vec<_>>().concat();
    let holds = |text: &[u8]| bytes.windows(text.len()).any(|window| window == text);
    assert!(holds(b"SCOTCARD") && !holds(b"secret") && !holds(b"first") && !holds(b"private"));
}

#[test]
fn only_the_newest_passphrase_unlocks() {
    let (card, new) = (provisioned(), stretched("another passphrase"));
    let (mut store, mut vault) = unlock(&card).unwrap();
    assert_eq!(
        (vault.check_passphrase(&store, &stretched(PASSPHRASE)), vault.check_passphrase(&store, &new)),
        (Ok(()), Err(Error::WrongPassphrase))
    );
    vault.rekey(&mut store, &new, &[("more", Some(b"1"))]).unwrap();
    assert_eq!(unlock(&card).err(), Some(Error::WrongPassphrase));
    assert_eq!(Vault::unlock(&mut store, &new).unwrap().entries().keys().collect::<Vec<_>>(), ["first", "more"]);
    assert!(matches!(Passphrase::new("short"), Err(Error::PassphraseLength { found: 5, .. })));
}

#[test]
fn a_changed_identity_does_not_unlock() {
    for forged in [Identity { certificates: Vec::new(), ..identity() }, Identity { insecure: true, ..identity() }] {
        let (card, mut other) = (provisioned(), provisioned_with(forged, Some(efuses(0))));
        let mut area = vec![0; 32 * SECTOR];
        other.read(FIRST, &mut area).unwrap();
        card.clone().write(FIRST, &area).unwrap();
        assert!(unlock(&card).err().unwrap().to_string().contains("identity has been changed"));
    }
}

#[test]
fn the_passphrase_opens_nothing_on_another_device_even_past_the_sealed_key() {
    let (card, mut unsealed) = (provisioned_with(identity(), None), provisioned_with(identity(), None));
    let (mut store, mut vault) = unlock(&card).unwrap();
    vault.bind(&mut store, KeySource::Efuses, &stretched(PASSPHRASE)).unwrap();
    assert_eq!(boot_on(&card, 1).err(), Some(Error::OtherDevice));

    // The same identity with a key in the clear lets any device boot.
    let mut area = vec![0; 32 * SECTOR];
    unsealed.read(FIRST, &mut area).and(card.clone().write(FIRST, &area)).unwrap();
    let open = |device| Vault::unlock(&mut boot_on(&card.duplicate(), device).unwrap(), &stretched(PASSPHRASE)).err();
    assert_eq!([0, 1].map(open), [None, Some(Error::WrongPassphrase)]);
}

#[test]
fn boots_draw_different_numbers_and_entropy_parts_clones() {
    let card = provisioned();
    let draw = |card: &MemoryCard| boot(card).unwrap().random().array::<16>();
    let clone = card.duplicate();
    let first = draw(&card);
    assert_eq!(draw(&clone), first);
    boot(&card).unwrap().reseed(b"one").unwrap();
    boot(&clone).unwrap().reseed(b"two").unwrap();
    let later = [draw(&card), draw(&card), draw(&clone)];
    assert!(!later.contains(&first) && later[0] != later[1] && later[0] != later[2]);
}

#[test]
fn a_card_without_a_seed_or_a_store_does_not_boot() {
    let card = provisioned();
    damage(&card, FIRST + 32, 3);
    boot(&card.duplicate()).unwrap();
    damage(&card, FIRST + 40, 3);
    assert_eq!(boot(&card).err(), Some(Error::NoSeed));

    let mut blank = MemoryCard::new(1 << 19);
    assert_eq!(boot(&blank).err(), Some(Error::NoPartition));
    write_partition_table(&mut blank).unwrap();
    assert_eq!(boot(&blank).err(), Some(Error::Unprovisioned));
    assert!(matches!(write_partition_table(&mut MemoryCard::new(FIRST + 9)), Err(Error::TooSmall { .. })));
}

#[test]
fn a_backup_opens_only_whole_and_with_its_passphrase() {
    let entries = [("a", &b"one"[..]), ("b", &[][..])];
    let file = backup::seal(entries.into_iter(), &stretched(PASSPHRASE), &Random::new(b"seed")).unwrap();
    let opened = backup::open(&file, &stretched(PASSPHRASE)).unwrap();
    assert!(opened.iter().map(|(name, value)| (name.as_str(), value.as_slice())).eq(entries));
    assert_eq!(backup::open(&file, &stretched("another passphrase")).err(), Some(Error::BackupSealed));
    for at in 0..file.len() {
        let mut damaged = file.clone();
        damaged[at] ^= 2;
        assert!(
            backup::open(&damaged, &stretched(PASSPHRASE)).is_err()
                && backup::open(&file[..at], &stretched(PASSPHRASE)).is_err()
        );
    }
}

#[test]
fn unusable_addresses_are_refused() {
    let check = |address: &str, prefix_bits, gateway: &str| {
        StaticAddress { address: address.parse().unwrap(), prefix_bits, gateway: gateway.parse().ok() }.check().is_ok()
    };
    assert!(check("192.168.1.50", 24, "192.168.1.1") && check("10.0.0.1", 30, ""));
    for (address, bits) in [("10.0.0.0", 24), ("10.0.0.255", 24), ("224.0.0.1", 8), ("10.0.0.1", 0), ("10.0.0.1", 33)] {
        assert!(!check(address, bits, ""), "{address}/{bits}");
    }
    assert!(!check("10.0.0.5", 24, "10.0.1.1") && !check("10.0.0.5", 24, "10.0.0.5"));
}
