//! BFV in SEAL, which a script runs through TenSEAL's bindings.

use std::process::Command;

use anyhow::{Context, Result, ensure};
use scotopic_bench::Computation;
use scotopic_lattice_host::{File, Kind};

use super::clock::{self, Timed};
use super::loading::peer;

/// With the workload's parameters. SEAL reads none of our files, so it draws its own keys and plaintexts.
pub fn time(computation: &Computation) -> Result<Timed> {
    let parameters = File::parse(&computation.files[0], Kind::BfvCiphertext)?.label.parameters;
    let numbers = [clock::RUNS as u64, parameters.degree() as u64, parameters.plaintext_modulus()];
    let output = Command::new(peer("seal/bin/python"))
        .args(["-c", include_str!("../../peers/seal.py"), computation.route])
        .args(numbers.iter().chain(parameters.factors()).map(u64::to_string))
        .output()
        .context("SEAL is missing; `make bench` gets it")?;
    ensure!(output.status.success(), "SEAL failed: {}", String::from_utf8_lossy(&output.stderr));
    Ok(Timed { library: "SEAL", ms: String::from_utf8(output.stdout)?.trim().parse()? })
}
