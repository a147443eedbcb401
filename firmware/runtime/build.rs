use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use scotopic_isa::boards::{CHIPS, Chip};

/// How much of the stack is wiped after a request. `make stack` checks that it is enough.
const WIPED_BYTES: usize = 32 << 10;

fn main() {
    let [out, target, bits] =
        ["OUT_DIR", "TARGET", "CARGO_CFG_TARGET_POINTER_WIDTH"].map(|name| env::var(name).expect("cargo sets it"));
    let chip = CHIPS.iter().find(|chip| chip.rust_target == target).expect("build it from a chip's folder");
    let facts =
        format!("use scotopic_isa::boards::{} as own; pub const WIPED_BYTES: usize = {WIPED_BYTES};", chip.name);
    fs::write(Path::new(&out).join("regions.ld"), regions(chip)).expect("the folder is writable");
    fs::write(Path::new(&out).join("facts.rs"), facts).expect("the folder is writable");
    println!("cargo::rustc-link-search={out}");
    println!("cargo::rustc-link-search={}", env!("CARGO_MANIFEST_DIR"));
    println!("cargo::rerun-if-changed=sections.ld");
    println!("cargo::rerun-if-changed=Cargo.lock");

    // ring itself assembles nothing for a target without an OS. These are its files for Arm in ELF.
    let suffix = format!("linux{bits}.S");
    let ring = source_of("ring");
    let generated = ring.join("pregenerated");
    let files = generated.read_dir().expect("ring ships its assembly").map(|entry| entry.expect("a file").path());
    let mut files: Vec<_> = files.filter(|path| path.to_string_lossy().ends_with(&suffix)).collect();
    files.sort();
    cc::Build::new().include(ring.join("include")).include(generated).files(files).compile("ring_assembly");
}

/// The layout, as a linker script.
fn regions(chip: &Chip) -> String {
    let line =
        |(name, at): &(&str, Range<u64>)| format!("{name} : ORIGIN = {}, LENGTH = {}\n", at.start, at.end - at.start);
    format!("MEMORY {{\n{}}}\nwiped_stack_bytes = {WIPED_BYTES};\n", String::from_iter(chip.memory.iter().map(line)))
}

/// The folder of a dependency.
fn source_of(package: &str) -> PathBuf {
    let [cargo, target] = ["CARGO", "TARGET"].map(|name| env::var(name).expect("cargo sets it"));
    let arguments = ["metadata", "--format-version=1", "--locked", "--filter-platform", &target];
    let output = Command::new(cargo).args(arguments).output().expect("cargo runs");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let metadata: serde_json::Value = serde_json::from_slice(&output.stdout).expect("cargo writes JSON");
    let mut packages = metadata["packages"].as_array().into_iter().flatten();
    let manifest = packages.find(|entry| entry["name"] == package).and_then(|entry| entry["manifest_path"].as_str());
    manifest.map(Path::new).and_then(Path::parent).expect("it is a dependency").into()
}
