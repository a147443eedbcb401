//! A card alone gives nothing, and an older one is noticed.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use scotopic_protocol::identity::{KeySource, MARK_HEADER};
use scotopic_provision::RemoteKey;
use scotopic_store::{Card, DeviceFault, DeviceKey, Devices, Error, Key, MemoryCard, Noise, Platform, Store};
use scotopic_testing::direct::{ENTROPY, PASSPHRASE, SMALL_CARD, efuses, open_store, platform, provisioned, unsealed};
use scotopic_testing::{Answer, Direct};
use serde_json::{Value, json};

use crate::access::body;

/// The last release provisioned it with [`PASSPHRASE`] and the tests' administrator, and stored a setting.
pub fn released_card() -> MemoryCard {
    let mut card = MemoryCard::new(SMALL_CARD);
    scotopic_store::write_partition_table(&mut card).unwrap();
    card.write(131_072, include_bytes!("../samples/version-1.store")).map(|()| card).unwrap()
}

/// Has the appliance make its next key, and sign a certificate for it.
pub fn next_certificate(direct: &mut Direct) -> String {
    let (point, direct) = (direct.call("POST /v1/certificate/key", b"").body, RefCell::new(direct));
    let sign = |der: &[u8]| Some(direct.borrow_mut().call("POST /v1/certificate/signature", der).body);
    RemoteKey(point, sign).self_signed(&["renewed.example".into()]).unwrap()
}

fn boot(card: &MemoryCard, devices: Devices) -> Direct {
    Direct::boot(Platform { devices, ..platform(card.clone()) }, Rc::default()).unwrap()
}

fn unlock(direct: &mut Direct, mut fields: Value) -> Answer {
    (fields["passphrase"], fields["entropy"]) = (json!(PASSPHRASE), json!(ENTROPY));
    direct.call_as(None, "POST /v1/unlock", &body(fields))
}

fn holds(card: &MemoryCard, bytes: &[u8]) -> bool {
    card.contents().into_values().collect::<Vec<_>>().concat().windows(bytes.len()).any(|window| window == bytes)
}

/// The scalar within a P-256 key in PKCS #8.
fn scalar(card: &MemoryCard) -> Vec<u8> {
    Store::boot(platform(card.duplicate())).unwrap().private_key().unwrap()[36..68].into()
}

#[test]
fn without_its_device_a_card_neither_opens_nor_shows_its_key() {
    for (card, is_in_the_clear) in
        [(provisioned(SMALL_CARD), false), (unsealed(KeySource::Efuses), true), (released_card(), true)]
    {
        let key = scalar(&card);
        assert_eq!(holds(&card, &key), is_in_the_clear);
        let mut direct = Direct::unlocked(&card);
        assert!(scalar(&card) == key && !holds(&card, &key));
        assert_eq!(direct.metric("certificate_key_exposed"), u64::from(is_in_the_clear));

        let elsewhere =
            |card: &MemoryCard| Platform { devices: Devices::emulated(efuses(1)), ..platform(card.duplicate()) };
        assert_eq!(open_store(elsewhere(&card), PASSPHRASE).err(), Some(Error::OtherDevice));

        let renewed = next_certificate(&mut direct);
        direct.call("PUT /v1/certificate", renewed.as_bytes()).with(200);
        assert!(scalar(&card) != key && !holds(&card, &scalar(&card)) && direct.metric("certificate_key_exposed") == 0);
    }
}

/// Whoever has the card has its seed, and a recording gives all that clients mixed in.
#[test]
fn the_generator_needs_the_noise_and_the_device() {
    let card = released_card();
    let draw = |platform| Store::boot(platform).unwrap().random().array::<32>();
    let real = || Platform { noise: Noise::new(rand::random), ..platform(card.duplicate()) };
    assert_eq!(draw(platform(card.duplicate())), draw(platform(card.duplicate())));
    assert_ne!(draw(real()), draw(real()));

    let card = unsealed(KeySource::Efuses);
    let on = |device| Platform { devices: Devices::emulated(efuses(device)), ..platform(card.duplicate()) };
    assert_ne!(draw(on(0)), draw(on(1)));
}

#[test]
fn noise_that_fails_its_tests_stops_the_appliance() {
    let (card, is_stuck) = (provisioned(SMALL_CARD), Rc::new(Cell::new(true)));
    let machine = || {
        let is_stuck = is_stuck.clone();
        Platform {
            noise: Noise::new(move || if is_stuck.get() { 7 } else { rand::random() }),
            ..platform(card.clone())
        }
    };
    assert!(Direct::boot(machine(), Rc::default()).err().unwrap().to_string().contains("repetition count"));
    is_stuck.set(false);
    let mut direct = Direct::boot(machine(), Rc::default()).unwrap();
    is_stuck.set(true);
    direct.unlock(PASSPHRASE).refused(500, "noise_fault", "repetition count");
    direct.call("GET /v1/health", b"").refused(503, "failed", "noise");
}

#[test]
fn a_board_needs_its_operators_choice_once() {
    let (card, board) = (released_card(), || Devices::of_board(Ok(efuses(0)), None));
    let mut direct = boot(&card, board());
    unlock(&mut direct, json!({})).refused(409, "device_key", "decline");
    unlock(&mut direct, json!({ "device_key": "tpm" })).refused(500, "device_fault", "no TPM");
    unlock(&mut direct, json!({ "device_key": "none" })).with(204);
    unlock(&mut boot(&card, Devices::of_board(Err("it has no eFUSEs"), None)), json!({})).with(204);

    unlock(&mut boot(&card, board()), json!({ "device_key": "efuses" })).with(204);
    let mut direct = boot(&card, board());
    unlock(&mut direct, json!({ "device_key": "none" })).refused(409, "device_key", "already");
    unlock(&mut direct, json!({})).with(204);
    assert_eq!(direct.call("GET /v1/settings", b"").with(200), json!({ "search_steps": 4321 }));

    let blank = Devices::of_board(Ok(scotopic_store::Efuses(Key::default())), None);
    let fault = Store::boot(Platform { devices: blank, ..platform(unsealed(KeySource::Efuses)) }).err().unwrap();
    assert!(fault.to_string().contains("no random key"), "{fault}");
}

#[test]
fn a_mark_shows_an_older_or_unmigrated_copy_and_accepting_one_outdates_the_rest() {
    let (card, unmigrated) = (released_card(), released_card());
    let mut direct = Direct::unlocked(&card);
    let earlier = card.duplicate();
    let newest = direct.call("PUT /v1/settings", b"{}").header(MARK_HEADER).unwrap().to_owned();
    let start = |card: &MemoryCard| boot(card, Devices::emulated(efuses(0)));
    for copy in [&unmigrated, &earlier] {
        unlock(&mut start(copy), json!({ "newest": newest })).refused(409, "older_card", "--accept-older-card");
    }
    unlock(&mut start(&card.duplicate()), json!({ "newest": newest })).with(204);
    unlock(&mut start(&provisioned(SMALL_CARD)), json!({ "newest": newest })).refused(409, "other_card", "mark");

    let accepted = unlock(&mut start(&earlier), json!({ "newest": newest, "accept_older": true }));
    unlock(&mut start(&card), json!({ "newest": accepted.header(MARK_HEADER) })).refused(409, "older_card", "older");
}

/// Its counter starts at 40, and the power fails at the increment that `fails` names.
#[derive(Clone, Default)]
struct Tpm {
    count: Rc<Cell<u64>>,
    fails: Rc<Cell<bool>>,
}

impl DeviceKey for Tpm {
    fn secret(&mut self) -> Result<Key, DeviceFault> {
        Ok(efuses(9).0)
    }

    fn count(&mut self) -> Result<Option<u64>, DeviceFault> {
        Ok(Some(self.count.get()))
    }

    fn increment(&mut self) -> Result<(), DeviceFault> {
        let step = || self.count.update(|count| count.max(39) + 1);
        (!self.fails.take()).then(step).ok_or(DeviceFault("the power failed".into()))
    }
}

#[test]
fn a_tpm_notices_an_older_copy_with_no_record() {
    let (card, tpm) = (unsealed(KeySource::Tpm), Tpm::default());
    let start = |card: &MemoryCard| boot(card, Devices::of_board(Err("it has no eFUSEs"), Some(Box::new(tpm.clone()))));
    let (fresh, mut direct) = (card.duplicate(), start(&card));
    unlock(&mut direct, json!({})).with(204);
    unlock(&mut start(&card), json!({})).with(204);
    let (mut direct, earlier) = (start(&card), card.duplicate());
    unlock(&mut direct, json!({})).with(204);
    tpm.fails.set(true);
    direct.call("PUT /v1/settings", b"{}").refused(500, "device_fault", "power");

    for copy in [&fresh, &earlier] {
        unlock(&mut start(copy), json!({})).refused(409, "older_card", "older");
    }
    unlock(&mut start(&card), json!({})).with(204);
    unlock(&mut start(&earlier), json!({ "accept_older": true })).with(204);
    unlock(&mut start(&card), json!({})).refused(409, "older_card", "older");
}

#[test]
fn only_a_certificate_for_the_appliances_own_key_is_taken_and_no_handshake_is_signed() {
    let (mut direct, mut other) = (Direct::start(), Direct::start());
    direct.call("POST /v1/certificate/signature", b"\x30\x00").refused(409, "no_next_key", "first");
    let (own, foreign) = (next_certificate(&mut direct), next_certificate(&mut other));
    direct.call("POST /v1/certificate/signature", &[b' '; 130]).refused(400, "malformed", "DER");
    direct.call("PUT /v1/certificate", foreign.as_bytes()).refused(422, "bad_certificate", "neither");
    direct.call("PUT /v1/certificate", b"nonsense").refused(400, "malformed", "PEM");
    for _ in ["the next key", "the present one"] {
        // rcgen's certificates last until 4096.
        assert_eq!(direct.call("PUT /v1/certificate", own.as_bytes()).with(200)["expires"], 67_090_118_400_u64);
    }
}

#[test]
fn health_is_answered_while_a_passphrase_is_stretched() {
    let mut direct = Direct::start();
    let passphrases = body(json!({ "passphrase": PASSPHRASE, "backup_passphrase": PASSPHRASE }));
    let backup = direct.send(Some(scotopic_testing::direct::ADMINISTRATOR), "POST /v1/backup", &passphrases);
    let answers =
        std::iter::from_fn(|| (!direct.has_reply(backup)).then(|| direct.call("GET /v1/health", b"").with(200)));
    assert!(answers.count() > 32);
}
