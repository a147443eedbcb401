//! `profile` and `microcode`.

use std::fs;

use serde_json::Value;

use crate::rig::{Folder, in_repository};

/// The cells of the first row with this name.
fn row<'a>(table: &'a str, name: &str) -> Vec<&'a str> {
    table
        .lines()
        .map(|line| Vec::from_iter(line.split_whitespace()))
        .find(|cells| cells.first() == Some(&name))
        .unwrap()
}

/// The names of the slices on the firmware's track.
fn profile(engine: &str) -> Vec<String> {
    let folder = Folder::new();
    folder.run("table build --curve bn254-beuchat --bits 16 -o table").ok();
    let outcome = folder.run(&format!("profile general --engine {engine} --table table --timeline trace.json"));
    assert_eq!(row(outcome.ok(), "miller_loop")[1], "40");
    folder.run("profile general --table table --timeline trace.json").refused("--force");

    let trace: Value = serde_json::from_slice(&folder.read("trace.json")).unwrap();
    let events = trace["traceEvents"].as_array().unwrap();
    let firmware = &events.iter().find(|event| event["args"]["name"] == "firmware").unwrap()["tid"];
    let slices = events.iter().filter(|event| event["ph"] == "X" && event["tid"] == *firmware);
    slices.map(|slice| slice["name"].as_str().unwrap().into()).collect()
}

#[test]
fn the_simulators_timeline_shows_only_the_firmwares_probes() {
    let slices = profile("model");
    assert!(!slices.is_empty() && slices.iter().all(|name| name == "probes"), "{slices:?}");
}

#[test]
#[ignore = "needs make build"]
fn the_rtl_engine_adds_the_firmwares_instructions() {
    let slices = profile("rtl");
    assert!(slices[0] == "instructions" && slices.iter().any(|name| name == "probes"), "{slices:?}");
}

#[test]
fn microcode_lists_the_recorded_cycles_and_disassembles_each_kernel() {
    let (folder, record) =
        (Folder::new(), fs::read_to_string(in_repository("microcode/kernels/pairing/packs/cycles.tsv")).unwrap());
    let [kernels, code] = ["kernels", "disassemble"].map(|verb| {
        ["decryption", "projection"]
            .map(|purpose| {
                folder.run(&format!("microcode {verb} --curve gofe-bn256 --purpose {purpose}")).ok().to_owned()
            })
            .concat()
    });
    let recorded: Vec<_> = record.lines().filter_map(|line| line.strip_prefix("gofe-bn256\t")).collect();
    assert_eq!(recorded.len(), scotopic_check::Kernel::ALL.len());
    for cells in recorded.iter().map(|line| Vec::from_iter(line.split('\t'))) {
        assert_eq!(row(&kernels, cells[0])[2], cells[1]);
        assert!(code.lines().any(|line| line.strip_suffix(':') == Some(cells[0])), "{}", cells[0]);
    }
}
