//! The headline figure. `make bench` holds the other workloads to theirs.

use scotopic_bench::{MAX_DRIFT, Workload};
use serde_json::Value;

use crate::rig::Folder;

#[test]
#[ignore = "needs make build and make data"]
fn mnist_meets_its_target_on_the_rtl_and_the_simulator_agrees() {
    let [rtl, model] = ["rtl", "model"].map(|engine| {
        let outcome = Folder::new().run(&format!("bench mnist --engine {engine} --json"));
        let report: Value = serde_json::from_str(outcome.ok()).unwrap();
        for (key, expected) in [("workload", "mnist"), ("engine", engine), ("config", "zcu102")] {
            assert_eq!(report[key], expected);
        }
        assert_eq!(report["correct"], true);
        report
    });
    let number = |report: &Value, key: &str| report[key].as_f64().unwrap();

    let derived = number(&rtl, "fabric_cycles") / 210e3
        + number(&rtl, "firmware_instructions") / 1.2e6
        + number(&rtl, "table_probes") * 150e-6;
    assert!((number(&rtl, "device_ms") - derived).abs() < 1e-9, "{rtl}");
    assert!(derived <= Workload::MNIST.target_ms, "{rtl}");

    let drift = 100.0 * (number(&model, "fabric_cycles") / number(&rtl, "fabric_cycles") - 1.0);
    assert!(drift.abs() <= MAX_DRIFT, "{model} against {rtl}");
    assert_eq!(model["table_probes"], rtl["table_probes"]);
    assert!(model["firmware_instructions"].is_null() && model["device_ms"].is_null(), "{model}");
}
