//! `make synth`: synthesises each named configuration, reports it, and fails if one breaks a limit.

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use scotopic_isa::Config;
use scotopic_synth::budget::Resources;
use scotopic_synth::depth;
use scotopic_synth::netlist::Netlist;

const TOP: &str = "Fabric";

/// Prints one configuration's report, and returns whether it keeps every limit.
fn check(config: &str) -> Result<bool> {
    let chip = Resources::chip(config)?;
    let width = Config::named(config).context("boards.toml lacks this configuration")?.width;
    let directory = Path::new("build").join(config);
    eprintln!("Synthesising {config}; this takes about a minute.");
    let verilog = directory.join(format!("{TOP}.v"));
    let netlist = Netlist::synthesise(Path::new(".tools/bin/yosys"), &verilog, TOP, &directory.join("synth"))?;

    let used = Resources::of(&netlist, TOP)?;
    let columns = [Resources::of(&netlist, "Core")?, used, chip.budget(), chip].map(Resources::amounts);
    println!("{config:<12}{:>10}{:>10}{:>10}{:>10}", "one core", "fabric", "budget", "chip");
    for (row, (name, _)) in used.amounts().into_iter().enumerate() {
        println!("  {name:<10}{}", columns.map(|column| format!("{:>10}", column[row].1)).concat());
    }

    let paths = depth::measure(&netlist, TOP, width)?;
    println!("Deepest paths:");
    paths.deepest.iter().for_each(|path| println!("  {path}"));

    let excesses = used.beyond(chip.budget());
    excesses.iter().for_each(|kind| eprintln!("{config} is over its {kind} budget"));
    paths.violations.iter().for_each(|path| eprintln!("{config} has too deep a path: {path}"));
    Ok(excesses.is_empty() && paths.violations.is_empty())
}

fn run() -> Result<()> {
    let configs: Vec<String> = std::env::args().skip(1).collect();
    ensure!(!configs.is_empty(), "usage: scotopic-synth CONFIG...");
    let verdicts = configs.iter().map(|config| check(config)).collect::<Result<Vec<_>>>()?;
    ensure!(!verdicts.contains(&false), "the fabric breaks the chip budget or the depth rule");
    println!("Within the chip budget and the depth rule. Yosys gives no clock rate.");
    Ok(())
}

fn main() -> ExitCode {
    run().inspect_err(|error| eprintln!("error: {error:#}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
