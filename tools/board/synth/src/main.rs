//! `make synth` and `make timing`: each reports on the named configurations, and fails if one breaks its limit.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use scotopic_isa::boards::{Chip, Config};
use scotopic_synth::budget::Resources;
use scotopic_synth::delays::{Delays, Picoseconds, Routing};
use scotopic_synth::netlist::Netlist;
use scotopic_synth::timing::Design;

const TOP: &str = "Fabric";
const LISTED_PATHS: usize = 20;

fn folder(config: &str) -> PathBuf {
    Path::new("build").join(config)
}

fn chip(config: &str) -> Result<&'static Chip> {
    Ok(Config::named(config).with_context(|| format!("boards.toml has no configuration {config}"))?.chip)
}

fn map(config: &str) -> Result<()> {
    eprintln!("Synthesising {config}; this takes a few minutes.");
    let verilog = folder(config).join(format!("{TOP}.v"));
    Netlist::synthesise(
        Path::new(".tools/bin/yosys"),
        &verilog,
        TOP,
        chip(config)?.family,
        &folder(config).join("synth"),
    )
    .map(drop)
}

fn mapped(config: &str) -> Result<Netlist> {
    let path = folder(config).join("synth/netlist.json");
    Netlist::parse(&fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?)
}

fn budget(configs: &[String]) -> Result<()> {
    let mut excesses = Vec::new();
    for config in configs {
        let (chip, netlist) = (Resources::chip(config)?, mapped(config)?);
        let used = Resources::of(&netlist, TOP)?;
        let columns = [Resources::of(&netlist, "Core")?, used, chip.budget(), chip].map(Resources::amounts);
        println!("{config:<12}{:>10}{:>10}{:>10}{:>10}", "one core", "fabric", "budget", "chip");
        for (row, (name, _)) in used.amounts().into_iter().enumerate() {
            println!("  {name:<10}{}", columns.map(|column| format!("{:>10}", column[row].1)).concat());
        }
        excesses.extend(used.beyond(chip.budget()).iter().map(|kind| format!("{config} is over its {kind} budget")));
    }
    ensure!(excesses.is_empty(), "{}", excesses.join(", and "));
    println!("Within the chip budget.");
    Ok(())
}

fn timing(configs: &[String]) -> Result<()> {
    // Of the configuration that has the least to spare.
    let (mut worst, mut allowed): (Picoseconds, Picoseconds) = (0.0, 1.0);
    let clock = |period: Picoseconds| format!("{:.2} ns, or {} MHz", period / 1e3, (1e6 / period).floor());
    for config in configs {
        let (netlist, chip) = (mapped(config)?, chip(config)?);
        let design = Design::new(&netlist, TOP, Delays::of(chip.family).context("its family has no delays")?)?;
        let (plain, paths) =
            (design.worst_paths(Routing::PLAIN, 1)?, design.worst_paths(Routing::CROWDED, LISTED_PATHS)?);
        let (plain, crowded) = plain.first().zip(paths.first()).context("the netlist has no path")?;
        println!("{config}: {} with plain wires. When crowded, {}:", clock(plain.period), clock(crowded.period));
        paths.iter().for_each(|path| println!("  {path}"));
        let aim = 1e6 / chip.megahertz as Picoseconds;
        if crowded.period / aim > worst / allowed {
            (worst, allowed) = (crowded.period, aim);
        }
    }
    let verdict = format!("the estimate for a crowded chip is {}, and the aim is {}", clock(worst), clock(allowed));
    ensure!(worst <= allowed, "{verdict}");
    println!("Nothing was placed or routed: {verdict}.");
    Ok(())
}

fn run() -> Result<()> {
    match Vec::from_iter(env::args().skip(1)).split_first() {
        Some((verb, [config])) if verb == "map" => map(config),
        Some((verb, configs @ [_, ..])) if verb == "budget" => budget(configs),
        Some((verb, configs @ [_, ..])) if verb == "timing" => timing(configs),
        _ => bail!("usage: scotopic-synth map CONFIG, and then budget CONFIG... or timing CONFIG..."),
    }
}

fn main() -> ExitCode {
    run().inspect_err(|error| eprintln!("error: {error:#}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
