//! Fabrics and cards that fail.

use std::rc::Rc;
use std::thread;
use std::time::Duration;

use scotopic_emulator::{Appliance, Disturbance, Engine, Options};
use scotopic_provision::CardFile;
use scotopic_store::{Card, SECTOR};
use scotopic_testing::direct::{LARGE_CARD, PASSPHRASE, platform, provision, provisioned};
use scotopic_testing::{Controls, Direct, Sample, metric};
use serde_json::json;

use crate::rig::{TABLE, curl, options, start};

on_both_engines!(without_a_seed_or_a_store_nothing_is_served);

#[test]
#[ignore = "needs make build"]
fn the_watchdog_recovers_a_fabric_that_is_reset_or_stopped_in_mid_job() {
    let (appliance, Sample { ciphertext, keys, results }) = (start(Engine::Rtl), Sample::new(2, 1));
    let decrypt = || curl(&appliance, "POST /v1/qf/decrypt?keys=k", &ciphertext);
    curl(&appliance, &format!("POST {TABLE}?bits=8"), b"").with(200);
    curl(&appliance, "PUT /v1/keys/k", &keys[0]).with(201);
    for (resets, disturbance) in (1..).zip([Disturbance::ResetFabric, Disturbance::StopFabricClock]) {
        appliance.disturb(disturbance).unwrap();
        thread::sleep(Duration::from_millis(500));
        decrypt().refused(500, "fabric_fault", "the fabric has been reset");
        assert_eq!(decrypt().with(200)["results"], json!(results));
        assert_eq!(metric(&curl(&appliance, "GET /v1/metrics", b"").text(), "fabric_resets_total"), resets);
    }
}

#[test]
fn a_fabric_that_computes_wrongly_fails_its_self_test() {
    let controls = Rc::new(Controls { corrupting: true.into(), ..Controls::default() });
    let mut direct = Direct::boot(platform(provisioned(LARGE_CARD)), controls).unwrap();
    direct.call("GET /v1/health", b"").refused(503, "failed", "self-test on alt-bn128");
    direct.unlock(PASSPHRASE).refused(503, "failed", "self-test");

    // It is tested again after each reset.
    let (mut direct, key) = (Direct::start(), &Sample::new(1, 1).keys[0]);
    direct.controls.failing_jobs.set(1);
    direct.call("PUT /v1/keys/k", key).refused(500, "fabric_fault", "has been reset");
    direct.call("PUT /v1/keys/k", key).with(201);
    direct.controls.failing_jobs.set(1);
    direct.controls.corrupting.set(true);
    direct.call("PUT /v1/keys/k", key).with(500);
    direct.call("GET /v1/health", b"").refused(503, "failed", "self-test");
}

fn without_a_seed_or_a_store_nothing_is_served(engine: Engine) {
    /// Both copies of the seed lie in these sectors.
    const SEEDS: std::ops::Range<u64> = 131_072 + 32..131_072 + 48;
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("card");
    let refusal = || Appliance::start(Options { card: Some(path.clone()), ..options(engine) }).unwrap_err().to_string();
    scotopic_store::write_partition_table(&mut CardFile::create(&path).unwrap()).unwrap();
    let message = refusal();
    assert!(message.contains("has not been provisioned"), "{message}");
    provision(Box::new(CardFile::open(&path).unwrap())).unwrap();
    CardFile::open(&path).unwrap().write(SEEDS.start, &vec![0; SEEDS.count() * SECTOR]).unwrap();
    let message = refusal();
    assert!(message.contains("no intact random seed"), "{message}");
}
