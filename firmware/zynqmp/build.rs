use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use scotopic_isa::boards::zynqmp::{CODE, CONSTANTS, STACK, STATICS};

/// How much of the stack is wiped after a request. `make stack` checks that it is enough.
const WIPED_BYTES: usize = 32 << 10;

/// ring's assembly for 64-bit Arm in ELF. ring itself assembles none for a target without an OS.
const ASSEMBLY_SUFFIX: &str = "linux64.S";

fn main() {
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it"));
    fs::write(out.join("regions.ld"), regions()).expect("the folder is writable");
    fs::write(out.join("wiped_bytes.rs"), WIPED_BYTES.to_string()).expect("the folder is writable");
    println!("cargo::rustc-link-search={}", out.display());
    println!("cargo::rustc-link-search={}", env!("CARGO_MANIFEST_DIR"));
    // defmt supplies the last.
    for script in ["regions.ld", "sections.ld", "defmt.x"] {
        println!("cargo::rustc-link-arg=-T{script}");
    }
    // They tell the stack's check which functions a pointer can reach.
    println!("cargo::rustc-link-arg=--emit-relocs");
    println!("cargo::rerun-if-changed=sections.ld");
    println!("cargo::rerun-if-changed=Cargo.lock");

    let ring = source_of("ring");
    let generated = ring.join("pregenerated");
    let files = generated.read_dir().expect("ring ships its assembly").map(|entry| entry.expect("a file").path());
    let mut files: Vec<_> = files.filter(|path| path.to_string_lossy().ends_with(ASSEMBLY_SUFFIX)).collect();
    files.sort();
    cc::Build::new().include(ring.join("include")).include(generated).files(files).compile("ring_assembly");
}

/// The layout, as a linker script.
fn regions() -> String {
    let regions = [("code", CODE), ("constants", CONSTANTS), ("stack", STACK), ("statics", STATICS)];
    let lines = regions.map(|(name, range)| format!("{name} : ORIGIN = {}, LENGTH = {}", range.start, range.len()));
    format!("MEMORY {{\n{}\n}}\nwiped_stack_bytes = {WIPED_BYTES};\n", lines.join("\n"))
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
