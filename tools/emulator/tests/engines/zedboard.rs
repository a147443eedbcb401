//! The Zynq-7020. `make test-zedboard` takes the tests of access, constant time and wiping through it too.

use std::thread;
use std::time::Duration;

use scotopic_emulator::{Appliance, Engine, Options};
use scotopic_protocol::identity::KeySource;
use scotopic_provision::{CardFile, Certificate, Plan};
use scotopic_schemes::Curve;
use scotopic_store::{Cost, Passphrase};
use scotopic_testing::direct::PASSPHRASE;
use scotopic_testing::{Sample, Target};

use crate::constant_time::Authority;
use crate::rig::{TABLE, curl, options};
use crate::tracer::Tracer;

const CONFIG: &str = "zedboard";

fn on(engine: Engine) -> Options {
    Options { config: CONFIG.into(), ..options(engine) }
}

#[test]
fn what_it_cannot_hold_is_refused_with_the_cause() {
    let appliance = Appliance::start(on(Engine::Model)).unwrap();
    assert_eq!(curl(&appliance, "GET /v1/health", b"").with(200)["chip"], "zynq7000");
    curl(&appliance, &format!("POST {TABLE}?bits=25"), b"").refused(507, "out_of_memory", "at most 2^24 entries");
    let wide = Authority::on(Curve::DEFAULT).key(&crate::constant_time::diagonal([1, 0]), true);
    curl(&appliance, "PUT /v1/keys/k", &wide).refused(422, "unknown_curve", "needs the 384-bit build");
    let mut wire = Target::of(&appliance).connect();
    wire.call("PUT /v1/keys/k", &vec![0; 49 << 20]).refused(507, "out_of_memory", "gives one at most");
}

#[test]
#[ignore = "needs make build"]
fn a_label_and_its_refusal_run_the_same_instructions() {
    let build = |target: &Target| _ = target.call(&format!("POST {TABLE}?bits=8"), b"").with(200);
    crate::traces::compare_labels(Tracer::start_on(CONFIG, "zedboard", build));
}

#[test]
#[ignore = "needs make build"]
fn its_card_needs_its_key_and_a_token_and_keeps_what_was_acknowledged_through_power_cuts() {
    let folder = tempfile::tempdir().unwrap();
    let [card, efuses, other] = ["card", "efuses", "other"].map(|name| folder.path().join(name));
    let certificate = Certificate::self_signed(&["127.0.0.1".into()]).unwrap();
    let token = scotopic_provision::new_token();
    let plan = Plan {
        certificate: &certificate,
        mac: None,
        address: None,
        passphrase: Passphrase::new(PASSPHRASE).unwrap(),
        cost: Cost::LEAST,
        administrator: "admin",
        token: &token,
        insecure: false,
        key_source: KeySource::Efuses,
        efuses: Some(&scotopic_provision::efuses_in(&efuses).unwrap()),
    };
    plan.write(&CardFile::create(&card).unwrap()).unwrap();
    let start = |efuses: &std::path::Path| {
        Appliance::start(Options { card: Some(card.clone()), efuses: Some(efuses.into()), ..on(Engine::Rtl) })
    };
    assert!(start(&other).unwrap_err().to_string().contains("sealed to another device"));

    let (key, mut acknowledged) = (Sample::new(1, 1).keys.remove(0), Vec::<String>::new());
    for (round, pause) in [Some(20), Some(75), None].into_iter().enumerate() {
        let appliance = start(&efuses).unwrap();
        let stranger = appliance.client().unwrap().with_records(None);
        assert!(stranger.keys().is_err());
        let access = scotopic_client::Access { token: Some(token.clone()), ..appliance.access().clone() };
        let client = scotopic_client::Client::with_timeout(&appliance.url(), &access, None).unwrap().with_records(None);
        client.unlock(PASSPHRASE).unwrap();
        let stored = Vec::from_iter(client.keys().unwrap().into_iter().map(|key| key.name));
        assert!(acknowledged.iter().all(|name| stored.contains(name)) && stored.len() <= acknowledged.len() + 1);
        assert!(stranger.keys().is_err());
        let Some(pause) = pause else { break };
        client.put_key(&format!("first-{round}"), &key).unwrap();
        acknowledged = stored;
        acknowledged.push(format!("first-{round}"));
        thread::scope(|scope| {
            scope.spawn(move || {
                thread::sleep(Duration::from_millis(pause));
                drop(appliance);
            });
            let names = (0..).map(|number| format!("key-{round}-{number}"));
            acknowledged.extend(names.take_while(|name| client.put_key(name, &key).is_ok()));
        });
    }
}
