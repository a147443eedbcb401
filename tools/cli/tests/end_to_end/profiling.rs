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

#[test]
fn the_profiler_names_the_kernels_of_every_kind_of_microcode() {
    let folder = Folder::new();
    for workload in ["secure-open", "paillier-decrypt", "bfv-mult-4096", "cmnt-encrypt"] {
        let outcome = folder.run(&format!("profile {workload}"));
        let tables: Vec<_> = outcome.ok().split("\n\n").collect();
        let cycles = |line: &str| line.split_whitespace().nth_back(5)?.parse::<u64>().ok();
        let sum = |table: &str| table.lines().filter_map(cycles).sum::<u64>();
        assert!(sum(tables[0]) > 0 && sum(tables[0]) == sum(tables[1]), "{tables:?}");
        assert!(!tables[1].lines().nth(1).unwrap().starts_with("list"), "{tables:?}");
    }
}

/// Gives the note with its cycles.
fn run_own_kernel(engine: &str) -> String {
    let (folder, file) = (Folder::new(), in_repository("examples/complex-product.s"));
    let run = |flags: &str| folder.run(&format!("microcode run {} --engine {engine} {flags}", file.display()));
    let outcome = run("--modulus 101 --montgomery --count 2 --x 3,4,0,0x1 --y 5,6,0,1");
    assert_eq!(outcome.ok(), "z[0] = 92\nz[1] = 38\nz[2] = 100\nz[3] = 0\n");
    run("--modulus 100").refused("odd");
    run("--modulus 101 --entry main").refused("no label");
    folder.write("endless.s", "add z[0], x[0], y[0]");
    folder.run(&format!("microcode run endless.s --modulus 7 --engine {engine}")).refused("`ret` is missing");
    outcome.stderr.replace(engine, "")
}

#[test]
#[ignore = "needs make build"]
fn a_kernel_of_ones_own_gives_the_same_results_and_cycles_on_both_engines() {
    assert_eq!(run_own_kernel("model"), run_own_kernel("rtl"));
}
