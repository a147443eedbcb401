//! The main paper's figure, and the limits beside the table that it needs. `make bench` holds the other
//! workloads to their figures.

use std::path::Path;

use scotopic_bench::{MAX_DRIFT, Workload};
use scotopic_emulator::Engine;
use serde_json::Value;

use crate::limits::fill_every_connection;
use crate::rig::{Folder, Rig, in_repository};

/// Returns `mnist`'s derived time. It also tests the limits on these engines, because loading a table takes long.
fn mnist_beside_the_largest_bodies(table: &Path, filled: &[Engine]) -> f64 {
    let [model, rtl] = [Engine::Model, Engine::Rtl].map(|engine| {
        let rig = Rig::on(engine);
        rig.ask(&format!("table load {}", table.display())).ok();
        let report: Value = serde_json::from_str(rig.ask("bench mnist --json").ok()).unwrap();
        assert!(report["workload"] == "mnist" && report["engine"] == engine.to_string() && report["correct"] == true);
        if filled.contains(&engine) {
            fill_every_connection(&rig.target);
        }
        report
    });
    let number = |report: &Value, key: &str| report[key].as_f64().unwrap();

    let derived = number(&rtl, "fabric_cycles") / 210e3
        + number(&rtl, "firmware_instructions") / 1.2e6
        + number(&rtl, "table_probes") * 150e-6;
    assert!((number(&rtl, "device_ms") - derived).abs() < 1e-9, "{rtl}");
    let drift = 100.0 * (number(&model, "fabric_cycles") / number(&rtl, "fabric_cycles") - 1.0);
    assert!(drift.abs() <= MAX_DRIFT, "{model} against {rtl}");
    assert_eq!(model["table_probes"], rtl["table_probes"]);
    assert!(model["firmware_instructions"].is_null() && model["device_ms"].is_null(), "{model}");
    derived
}

#[test]
#[ignore = "needs make build and make data"]
fn mnist_keeps_its_speed_with_a_small_table() {
    /// A few per cent above the figure in `docs/performance.md`.
    const MOST_MS: f64 = 1.12;
    let folder = Folder::new();
    folder.run("table build --curve bn254-beuchat --bits 24 -o table").ok();
    let derived = mnist_beside_the_largest_bodies(&folder.path("table"), &[Engine::Model]);
    assert!(derived <= MOST_MS, "{derived}");
}

#[test]
#[ignore = "run it with make test-long"]
fn long_run_mnist_meets_its_target_with_the_full_table() {
    let table = in_repository("build/tables/bn254-beuchat-27.table");
    let derived = mnist_beside_the_largest_bodies(&table, &[Engine::Model, Engine::Rtl]);
    assert!(derived <= Workload::MNIST.target_ms.unwrap(), "{derived}");
}
