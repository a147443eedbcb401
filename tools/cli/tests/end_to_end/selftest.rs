//! `scotopic selftest`.

use std::thread;
use std::time::Duration;

use scotopic_emulator::{Appliance, Disturbance, Engine, Options};
use scotopic_testing::Target;

use crate::rig::{Folder, Rig};

/// The first word of the line for a check.
#[track_caller]
fn verdict<'a>(report: &'a str, check: &str) -> &'a str {
    report.lines().find(|line| line.get(9..).is_some_and(|rest| rest.starts_with(check))).expect(report)[..8].trim()
}

#[test]
fn it_passes_a_sound_appliance_and_leaves_nothing_on_it() {
    let rig = Rig::on(Engine::Model);
    let outcome = rig.ask("selftest --workload general --workload pairings --workload mnist-bls --table-bits 16");
    let report = outcome.ok();
    let checks = ["pairings on alt-bn128", "constant time on gofe-bn256", "general", "mnist-bls", "fabric resets"];
    assert_eq!(checks.map(|check| verdict(report, check)), ["ok", "ok", "ok", "skipped", "ok"]);
    assert!(report.ends_with("16 checks passed, and 1 were skipped\n"), "{report}");
    assert!(rig.client.keys().unwrap().is_empty() && rig.client.tables().unwrap().is_empty());
}

#[test]
fn it_keeps_the_appliances_own_table() {
    let rig = Rig::on(Engine::Model).wide();
    rig.client.build_table("bls12-381", 11, 34).unwrap();
    assert_eq!(verdict(rig.ask("selftest --quick").ok(), "decryption on bls12-381"), "ok");
    assert_eq!(rig.client.tables().unwrap()[0].bits, 11);
}

#[test]
fn it_runs_the_other_schemes_at_either_width_but_skips_those_that_the_card_forbids() {
    let (rig, workloads) = (Rig::on(Engine::Model).wide(), ["paillier-decrypt", "bfv-mult-4096", "cnt-encrypt"]);
    let outcome = rig.ask(&format!("selftest --workload {}", workloads.join(" --workload ")));
    assert_eq!(workloads.map(|check| verdict(outcome.ok(), check)), ["ok", "ok", "skipped"]);
    assert!(outcome.stdout.contains("allows no insecure scheme") && rig.client.keys().unwrap().is_empty());
    // A private appliance allows them.
    assert_eq!(verdict(rig.run("selftest --config small --workload cnt-encrypt").ok(), "cnt-encrypt"), "ok");
}

#[test]
fn a_failed_benchmark_fails_it_but_the_next_still_runs() {
    // This table does not reach the workload's result.
    let outcome = Folder::new().run("selftest --config small --workload general --workload pairings --table-bits 8");
    assert_eq!(["general", "pairings  "].map(|check| verdict(&outcome.stdout, check)), ["FAILED", "ok"]);
    assert!(outcome.stderr.contains("error: the appliance failed: general"), "{outcome:?}");
}

/// Runs the known answers against an appliance that is not shared.
fn quick(appliance: &Appliance) -> crate::rig::Outcome {
    let (folder, target) = (Folder::new(), Target::of(appliance));
    folder.write("ca", &target.access.certificates);
    folder.write("token", target.token().unwrap());
    folder.run(&format!("selftest --quick --ca ca --token-file token --appliance {}", appliance.url()))
}

#[test]
fn it_says_that_an_appliance_is_locked() {
    let appliance = Appliance::start(Options { config: "small".into(), ..Options::default() }).unwrap();
    appliance.client().unwrap().lock().unwrap();
    quick(&appliance).refused("the appliance is locked");
}

#[test]
#[ignore = "run it with make test-long"]
fn long_run_it_reports_a_fabric_that_fails_once() {
    let appliance =
        Appliance::start(Options { engine: Engine::Rtl, config: "small".into(), ..Options::default() }).unwrap();
    appliance.disturb(Disturbance::ResetFabric).unwrap();
    thread::sleep(Duration::from_millis(500));
    let outcome = quick(&appliance);
    let checks = ["fabric resets", "missed deadlines", "constant time on gofe-bn256"];
    assert_eq!(checks.map(|check| verdict(&outcome.stdout, check)), ["FAILED", "ok", "ok"]);
}
