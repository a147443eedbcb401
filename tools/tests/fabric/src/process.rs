//! Starting what `make` built.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use scotopic_verilated::Process;

/// A file that `make` leaves under `build/`.
pub fn built(name: &str) -> PathBuf {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../build").join(name);
    assert!(path.exists(), "build/{name} is missing: run `make test-hardware`");
    path
}

pub fn spawn(command: &mut Command) -> Process {
    Process::spawn(command, &fs::read_to_string(built("verilog/scotopic.svd")).unwrap()).unwrap()
}
