//! The power fails at each write of a long life in turn, and leaves that write's sectors in each of
//! several states.

use std::cell::RefCell;
use std::rc::Rc;

use rand::RngCore;
use scotopic_protocol::identity::KeySource;
use scotopic_store::{Card, CardFault, Entries, Identity, MemoryCard, SECTOR, Store};
use scotopic_testing::direct::{
    ENTROPY, PASSPHRASE, SMALL_CARD, open_store, platform, provision, provisioned, quick_backup, unsealed,
};
use scotopic_testing::{Direct, Sample, rng};
use serde_json::json;

use crate::access::{body, token};
use crate::devices::{next_certificate, released_card};
use crate::rig::TABLE;
use crate::rounds;

const NEW_PASSPHRASE: &str = "the second passphrase";

/// A card as it was before a write, the first sector written, and the bytes.
type Write = (MemoryCard, u64, Vec<u8>);

/// Notes each write. While `broken`, it fails them.
#[derive(Clone)]
struct Recorder {
    card: MemoryCard,
    writes: Rc<RefCell<Vec<Write>>>,
    broken: Rc<RefCell<bool>>,
}

impl Recorder {
    fn new(card: MemoryCard) -> Recorder {
        Recorder { card, writes: Rc::default(), broken: Rc::default() }
    }
}

impl Card for Recorder {
    fn sectors(&self) -> u64 {
        self.card.sectors()
    }

    fn read(&mut self, first: u64, bytes: &mut [u8]) -> Result<(), CardFault> {
        self.card.read(first, bytes)
    }

    fn write(&mut self, first: u64, bytes: &[u8]) -> Result<(), CardFault> {
        if *self.broken.borrow() {
            return Err(CardFault("it was pulled out".into()));
        }
        self.writes.borrow_mut().push((self.card.duplicate(), first, bytes.into()));
        self.card.write(first, bytes)
    }
}

/// The card after a write that did not start, that ended, that stopped part-way through a sector or
/// between two, that went out of order, or that left its sectors erased or full of noise.
fn aftermaths((before, first, bytes): &Write) -> impl Iterator<Item = MemoryCard> {
    let (mut old, mut noise) = (vec![0; bytes.len()], vec![0; bytes.len()]);
    before.clone().read(*first, &mut old).unwrap();
    rng().fill_bytes(&mut noise);
    let cuts = [0, 1, 40, SECTOR / 2, SECTOR - 1, SECTOR, bytes.len() / 2, bytes.len() - 1, bytes.len()];
    let torn = cuts.map(|cut| {
        [
            [&bytes[..cut], &old[cut..]].concat(),
            [&old[..cut], &bytes[cut..]].concat(),
            [&bytes[..cut], &noise[cut..]].concat(),
        ]
    });
    let all: std::collections::BTreeSet<_> =
        torn.into_iter().flatten().chain([vec![0xff; bytes.len()], vec![0; bytes.len()]]).collect();
    all.into_iter().map(move |contents| {
        let mut card = before.duplicate();
        card.write(*first, &contents).unwrap();
        card
    })
}

/// Boots and unlocks a copy. Gives its entries, once it has shown that the store still takes a change.
fn open(card: &MemoryCard, passphrases: &[&str]) -> Entries {
    let unlock = |card: &MemoryCard| {
        passphrases.iter().find_map(|text| open_store(platform(card.clone()), text).ok()).expect("the store opens")
    };
    let card = card.duplicate();
    let (mut store, mut vault) = unlock(&card);
    let entries = vault.entries().clone();
    if passphrases == [PASSPHRASE] {
        vault.commit(&mut store, &[("later", Some(b"change"))]).unwrap();
        assert_eq!(unlock(&card).1.entries().len(), entries.len() + 1);
    }
    entries
}

fn names(entries: &Entries) -> Vec<&str> {
    entries.keys().map(String::as_str).filter(|name| !name.starts_with("audit/")).collect()
}

#[test]
fn every_cut_leaves_the_old_state_or_the_new_and_what_was_acknowledged_survives() {
    let Sample { ciphertext, keys, .. } = Sample::new(1, 2);
    let large = Sample::new(1024, 1).keys.remove(0).repeat(40);
    let file = quick_backup(&[("key/restored", &keys[0])]);
    let restore = [body(json!({ "backup_passphrase": PASSPHRASE, "entropy": ENTROPY })), file].concat();
    let (recorder, none) = (Recorder::new(provisioned(SMALL_CARD)), Vec::new);

    let (admin, unlock) = ("credential/admin", scotopic_testing::direct::unlock_body(PASSPHRASE));
    let with_set = vec![admin, "policy/s", "set/s"];
    let record = "rounds/e1f420443323aba082aa73baa874acce";
    let mut life = vec![
        ("POST /v1/unlock".into(), unlock, vec![admin]),
        (format!("POST {TABLE}?bits=8"), none(), vec![admin]),
        ("PUT /v1/keys/k".into(), keys[0].clone(), vec![admin, "key/k"]),
        (
            "PUT /v1/credentials/c".into(),
            body(json!({ "role": "client", "token": token(1) })),
            vec![admin, "credential/c", "key/k"],
        ),
        ("DELETE /v1/credentials/c".into(), none(), vec![admin, "key/k"]),
        ("DELETE /v1/keys/k".into(), none(), vec![admin]),
    ];
    // These make the log long enough to be rewritten.
    life.extend([(); 9].map(|()| ("PUT /v1/sets/s?output=scores".into(), large.clone(), with_set.clone())));
    life.extend([
        ("PUT /v1/sets/s?output=label&quota=5".into(), keys.concat(), with_set.clone()),
        ("POST /v1/qf/decrypt?set=s".into(), ciphertext.clone(), with_set.clone()),
        ("POST /v1/qf/decrypt?set=s".into(), ciphertext, with_set.clone()),
        ("DELETE /v1/audit?through=5".into(), none(), with_set),
        ("PUT /v1/keys/u".into(), rounds::KEY.into(), vec![admin, "key/u", "policy/s", "set/s"]),
        ("POST /v1/mife/encrypt?key=u".into(), rounds::values(0), vec![admin, "key/u", "policy/s", record, "set/s"]),
        ("POST /v1/restore".into(), restore, vec![admin, "key/restored", record]),
        (
            "POST /v1/passphrase".into(),
            body(json!({ "passphrase": PASSPHRASE, "new_passphrase": NEW_PASSPHRASE })),
            vec![admin, "key/restored", record],
        ),
    ]);

    let mut old = open(&recorder.card, &[PASSPHRASE]);
    let mut direct = Direct::boot(platform(recorder.clone()), Rc::default()).unwrap();
    let (mut spent, mut cuts, mut rewrites) = (0, 0, 0);
    for (request, body, expected) in life {
        assert_eq!(direct.call(&request, &body).status / 100, 2, "{request}");
        let passphrases =
            if request.contains("passphrase") { &[PASSPHRASE, NEW_PASSPHRASE][..] } else { &[PASSPHRASE] };
        let new = open(&recorder.card, &passphrases[passphrases.len() - 1..]);
        assert!(names(&new) == expected && new != old, "{request}");
        if request.contains("decrypt") {
            spent += 1;
            assert_eq!(serde_json::from_slice::<serde_json::Value>(&new["policy/s"]).unwrap()["spent"], spent);
        }
        for write in recorder.writes.take() {
            // A rewrite starts at the head of the other log.
            rewrites +=
                usize::from(request.contains("sets") && write.1 > SMALL_CARD - 5 * 1024 && write.2.len() > large.len());
            for card in aftermaths(&write) {
                let found = open(&card, passphrases);
                assert!(found == old || found == new, "{request}, cut at sector {}", write.1);
                cuts += 1;
            }
        }
        old = new;
    }
    println!("{cuts} cuts");
    assert!(cuts > 500 && rewrites > 0, "{cuts} cuts, {rewrites} rewrites");
}

#[test]
fn a_cut_in_provisioning_leaves_the_old_card_the_new_or_one_that_does_not_boot() {
    let recorder = Recorder::new(provisioned(SMALL_CARD));
    provision(Box::new(recorder.clone())).unwrap();
    let cards: Vec<_> = recorder.writes.take().iter().flat_map(aftermaths).collect();
    let booting: Vec<_> = cards.iter().filter(|card| Store::boot(platform(card.duplicate())).is_ok()).collect();
    assert!(booting.len() >= 2 && booting.len() < cards.len());
    booting.iter().for_each(|card| assert_eq!(names(&open(card, &[PASSPHRASE])), ["credential/admin"]));
}

#[test]
fn a_card_that_fails_a_write_fails_the_appliance_and_gives_no_label() {
    let (recorder, Sample { ciphertext, keys, .. }) = (Recorder::new(provisioned(SMALL_CARD)), Sample::new(1, 2));
    let mut direct = Direct::boot(platform(recorder.clone()), Rc::default()).unwrap();
    direct.unlock(PASSPHRASE).with(204);
    direct.call("PUT /v1/sets/s?output=label&quota=5", &keys.concat()).with(201);
    recorder.broken.replace(true);
    direct.call("POST /v1/qf/decrypt?set=s", &ciphertext).refused(500, "card_fault", "pulled out");
    direct.call("GET /v1/health", b"").refused(503, "failed", "pulled out");
    assert!(
        Direct::boot(platform(recorder), Rc::default()).is_err(),
        "it must not serve on a seed that it cannot advance"
    );
}

/// Cuts each write that `act` causes. The card must then boot, and open with the identity and the entries that it had
/// before or has after, but for the audit log. Returns the cuts.
fn cut_each_write<T>(recorder: &Recorder, passphrase: &str, act: impl FnOnce() -> T) -> (T, usize) {
    let state = |card: &MemoryCard| {
        let (store, vault) = open_store(platform(card.duplicate()), passphrase).unwrap();
        let entries = vault.entries().iter().filter(|(name, _)| !name.starts_with("audit/"));
        let Identity { network, certificates, .. } = store.identity().clone();
        (
            network,
            certificates,
            store.private_key().unwrap(),
            Vec::from_iter(entries.map(|(name, value)| (name.clone(), value.clone()))),
        )
    };
    let (old, outcome, new) = (state(&recorder.card), act(), state(&recorder.card));
    let writes = recorder.writes.take();
    let check = |card: MemoryCard| assert!([&old, &new].contains(&&state(&card)));
    (outcome, writes.iter().flat_map(aftermaths).map(check).count())
}

#[test]
fn every_cut_in_a_migration_or_a_first_start_leaves_a_whole_card() {
    for card in [released_card(), unsealed(KeySource::Efuses)] {
        let recorder = Recorder::new(card);
        let (_, cuts) = cut_each_write(&recorder, PASSPHRASE, || {
            Direct::boot(platform(recorder.clone()), Rc::default()).unwrap().unlock(PASSPHRASE).with(204);
        });
        assert!(cuts > 200, "{cuts}");
    }
}

#[test]
fn every_cut_in_a_change_of_identity_leaves_the_old_or_the_new() {
    let recorder = Recorder::new(provisioned(SMALL_CARD));
    let mut direct = Direct::boot(platform(recorder.clone()), Rc::default()).unwrap();
    direct.unlock(PASSPHRASE).with(204);
    let (certificate, _) = cut_each_write(&recorder, PASSPHRASE, || next_certificate(&mut direct));
    let network = body(json!({ "mac": [2, 0, 0, 0, 0, 9], "address": null }));
    for (request, body) in [("PUT /v1/certificate", certificate.into_bytes()), ("PUT /v1/network", network)] {
        let (_, cuts) = cut_each_write(&recorder, PASSPHRASE, || direct.call(request, &body).with(200));
        assert!(cuts > 50, "{request}: {cuts}");
    }
}
