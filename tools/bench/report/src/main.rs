//! `make bench`: runs every benchmark on the rtl engine, checks it, and writes the figures into
//! the docs. Given the names of workloads, it runs only those and keeps the other figures.

mod chart;
mod page;
mod readme;
mod results;
mod rig;
mod settings;
mod simulator;
mod software;
mod stand_in;
mod zynq7020;

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use results::{Results, Row, Setting};
use rig::Rig;
use scotopic_bench::inputs::{Shape, Uniform};
use scotopic_bench::zynq7020::CONFIG as ZEDBOARD;
use scotopic_bench::{FULL_TABLE_BITS, QUICK_TABLE_BITS, Task, Workload};
use scotopic_isa::boards::DEFAULT_CONFIG;
use scotopic_schemes::Curve;

fn main() -> Result<()> {
    let arguments: Vec<PathBuf> = env::args_os().skip(1).map(PathBuf::from).collect();
    match arguments.first().and_then(|first| first.to_str()) {
        Some("--software") => return software_alone(&arguments[1..]),
        Some("--quick") => return quickly(&arguments[1..]),
        Some(stand_in::FLAG) => return stand_in::serve(&Vec::from_iter(env::args().skip(2))),
        _ => {}
    }
    let [tables, page_path, readme_path, names @ ..] = &arguments[..] else {
        bail!("usage: scotopic-report FOLDER_OF_TABLES PAGE README [WORKLOAD...], or --software [BITS] [WORKLOAD...]");
    };
    let (is_whole, (names, [wants_grids, wants_zedboard])) = (names.is_empty(), without(names, ["grids", ZEDBOARD]));
    let chosen = named(&names)?;
    let mut rig = Rig::start(Curve::PAPER, Workload::MNIST.config(), false)?;
    let (config, cores) = (rig.config.name, rig.config.cores);
    let machine = format!(
        "The rtl engine, with `{DEFAULT_CONFIG}` for `bls12-381`, and otherwise `{config}` with its {cores} cores. Software ran on one core of: {}.",
        processor().as_deref().unwrap_or(env::consts::ARCH)
    );
    let rewritten = |results: &Results| {
        let page = fs::read_to_string(page_path).with_context(|| format!("cannot read {page_path:?}"))?;
        match is_whole {
            true => page::splice(&page, &page::figures(results, &machine)?),
            false => page::update(&page, results, &machine),
        }
    };
    // Refuses a bad page before the long run.
    zynq7020::splice(&rewritten(&Results::default())?, &[])?;

    let chosen = if is_whole { Vec::from_iter(Workload::all()) } else { chosen };
    let mut results = workloads(&mut rig, tables, &chosen, false)?;
    if is_whole || wants_grids {
        if !chosen.iter().any(|workload| workload.curve == Curve::PAPER && workload.table_bits.is_some()) {
            rig.load_table(&tables.join(format!("{}-{FULL_TABLE_BITS}.table", Curve::PAPER)), FULL_TABLE_BITS)?;
        }
        results = with_grids(&mut rig, results)?;
    }
    println!("{}", page::figures(&results, &machine)?);
    let (mut page, mut failures) = (rewritten(&results)?, results.failures());
    if is_whole || wants_zedboard {
        let rows = zynq7020::measure(false)?;
        println!("{}", zynq7020::table(&rows));
        page = zynq7020::splice(&page, &rows)?;
        failures.extend(zynq7020::failures(&rows));
    }
    replace(page_path, &page)?;
    replace(&page_path.with_file_name("performance.svg"), &chart::draw(&page::times_to_chart(&page)?))?;
    replace(readme_path, &page::splice(&fs::read_to_string(readme_path)?, &readme::figures(&page)?)?)?;

    ensure!(failures.is_empty(), "the benchmarks fell short:\n{}", failures.join("\n"));
    Ok(())
}

/// Prints the software's times, and writes nothing. A leading number gives every workload a table of that many bits.
fn software_alone(arguments: &[PathBuf]) -> Result<()> {
    let table_bits = arguments.first().and_then(|first| first.to_str()?.parse().ok());
    let chosen = named(&arguments[table_bits.iter().len()..])?;
    software::print(&if chosen.is_empty() { Workload::all().collect() } else { chosen }, table_bits)
}

/// Has the simulator stand in for the RTL in every workload, times no software, and writes nothing.
fn quickly(arguments: &[PathBuf]) -> Result<()> {
    let [tables, names @ ..] = arguments else { bail!("usage: scotopic-report --quick FOLDER_OF_TABLES WORKLOAD...") };
    let mut rig = Rig::start(Curve::PAPER, Workload::MNIST.config(), true)?;
    let (names, [wants_zedboard]) = without(names, [ZEDBOARD]);
    let mut failures = workloads(&mut rig, tables, &named(&names)?, true)?.failures();
    if wants_zedboard {
        let rows = zynq7020::measure(true)?;
        println!("{}", zynq7020::table(&rows));
        failures.extend(zynq7020::failures(&rows));
    }
    ensure!(failures.is_empty(), "the benchmarks fell short:\n{}", failures.join("\n"));
    Ok(())
}

/// The other names, and which of these words were among them.
fn without<const N: usize>(names: &[PathBuf], words: [&str; N]) -> (Vec<PathBuf>, [bool; N]) {
    let others = names.iter().filter(|name| words.iter().all(|&word| name.as_os_str() != word));
    (others.cloned().collect(), words.map(|word| names.iter().any(|name| name.as_os_str() == word)))
}

fn named(names: &[PathBuf]) -> Result<Vec<Workload>> {
    names.iter().map(|name| name.to_string_lossy().parse()).collect()
}

/// It leaves the full table loaded, if a workload needs that.
fn workloads(rig: &mut Rig, tables: &Path, chosen: &[Workload], is_quick: bool) -> Result<Results> {
    let row = |rig: &mut Rig, workload: Workload, suffix: &str| -> Result<Row> {
        let mut own = (workload.is_long).then(|| Rig::start(workload.curve, rig.config.name, true)).transpose()?;
        let (name, has_baseline) = (format!("`{workload}`{suffix}"), workload.has_baseline && !is_quick);
        let measured = own.as_mut().unwrap_or(rig).measure(name, &workload.task()?, has_baseline)?;
        Ok(Row { workload, target_ms: workload.target_ms, measured })
    };
    let table = |curve: Curve, bits| tables.join(format!("{curve}-{bits}.table"));
    let (own, others): (Vec<Workload>, Vec<_>) = chosen.iter().partition(|workload| workload.curve == Curve::PAPER);
    let on_default = |workload: Workload| {
        let (mut rig, mut suffix) = (Rig::start(workload.curve, DEFAULT_CONFIG, is_quick)?, String::new());
        if let Some(bits) = workload.table_bits {
            rig.load_table(&table(workload.curve, bits), bits)?;
            suffix = format!(", 2^{bits} table");
        }
        if workload.request_target.is_none() {
            suffix += &format!(", on `{DEFAULT_CONFIG}`");
        }
        Ok(Row { target_ms: workload.default_target_ms, ..row(&mut rig, workload, &suffix)? })
    };
    let twice = own.iter().filter(|workload| workload.default_target_ms.is_some());
    let on_default = others.iter().chain(twice).copied().map(on_default).collect::<Result<_>>()?;
    let mut quick = None;
    if chosen.iter().any(|workload| workload.name == Workload::MNIST.name) {
        rig.load_table(&table(Curve::PAPER, QUICK_TABLE_BITS), QUICK_TABLE_BITS)?;
        quick = Some(Row { target_ms: None, ..row(rig, Workload::MNIST, &format!(", 2^{QUICK_TABLE_BITS} table"))? });
    }

    // These go before the full table, because `table` replaces the one that is loaded.
    let (tableless, searching): (Vec<_>, Vec<_>) = own.into_iter().partition(|workload| workload.table_bits.is_none());
    let mut workloads = tableless.into_iter().map(|workload| row(rig, workload, "")).collect::<Result<Vec<_>>>()?;
    if !searching.is_empty() {
        rig.load_table(&table(Curve::PAPER, FULL_TABLE_BITS), FULL_TABLE_BITS)?;
    }
    for workload in searching {
        workloads.push(row(rig, workload, "")?);
    }
    workloads.sort_by_key(|row| Workload::all().position(|workload| workload.name == row.workload.name));
    Ok(Results { workloads, quick, on_default, ..Results::default() })
}

/// The paper's tables and the scaling. They need the full table.
fn with_grids(rig: &mut Rig, rows: Results) -> Result<Results> {
    let table_4 = settings::TABLE_4.map(|(bound, n, ms)| (Uniform::new(Shape::Dense, n, bound), ms));
    let scaling = settings::SCALING.into_iter().map(|inputs| Ok((inputs, rig.memory(&inputs.draw()?)?)));
    let scaling = scaling.collect::<Result<Vec<_>>>()?;
    Ok(Results {
        variable_time: measure_each(rig, settings::table_3(settings::VARIABLE_TIME, Uniform::within_bits))?,
        constant_time: measure_each(rig, settings::table_3(settings::CONSTANT_TIME, Uniform::in_constant_time))?,
        table_4: measure_each(rig, table_4)?,
        scaling: measure_each(rig, scaling)?,
        ..rows
    })
}

fn measure_each<T>(rig: &mut Rig, settings: impl IntoIterator<Item = (Uniform, T)>) -> Result<Vec<Setting<T>>> {
    let measure = |(inputs, beside): (Uniform, T)| {
        let Uniform { shape, n, bound, keys, timing } = inputs;
        let name = format!("{shape:?} F, n = {n}, bound = {bound}, keys = {keys}, {timing:?}");
        Ok(Setting { inputs, beside, measured: rig.measure(name, &Task::Decrypt(inputs.draw()?), true)? })
    };
    settings.into_iter().map(measure).collect()
}

fn processor() -> Option<String> {
    let info = fs::read_to_string("/proc/cpuinfo").ok()?;
    let (_, name) = info.lines().find(|line| line.starts_with("model name"))?.split_once(':')?;
    Some(name.trim().into())
}

fn replace(path: &Path, contents: &str) -> Result<()> {
    let draft = path.with_added_extension("new");
    fs::write(&draft, contents)
        .and_then(|()| fs::rename(&draft, path))
        .with_context(|| format!("cannot write {path:?}"))
}
