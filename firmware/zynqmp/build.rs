use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

/// ring's assembly for 64-bit Arm in ELF. ring itself assembles none for a target without an OS.
const ASSEMBLY_SUFFIX: &str = "linux64.S";

fn main() {
    println!("cargo::rustc-link-search={}", env!("CARGO_MANIFEST_DIR"));
    // aarch64-rt and defmt supply the last two.
    for script in ["memory.ld", "image.ld", "defmt.x"] {
        println!("cargo::rustc-link-arg=-T{script}");
    }
    println!("cargo::rerun-if-changed=memory.ld");
    println!("cargo::rerun-if-changed=Cargo.lock");

    let ring = source_of("ring");
    let generated = ring.join("pregenerated");
    let files = generated.read_dir().expect("ring ships its assembly").map(|entry| entry.expect("a file").path());
    let mut files: Vec<_> = files.filter(|path| path.to_string_lossy().ends_with(ASSEMBLY_SUFFIX)).collect();
    files.sort();
    cc::Build::new().include(ring.join("include")).include(generated).files(files).compile("ring_assembly");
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
