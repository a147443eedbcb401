//! `scotopic profile`.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use scotopic_appliance::Accelerator;
use scotopic_appliance::table::{MAX_FINGERPRINT_BITS, Table};
use scotopic_bench::{Device, Local, Task, Workload};
use scotopic_check::Purpose;
use scotopic_client::Key;
use scotopic_emulator::Engine;
use scotopic_isa::Config;
use scotopic_profile::{Breakdown, Job, Recorder};
use scotopic_protocol::{Counts, SetupId, Stats};
use scotopic_schemes::Curve;

use crate::appliance::{EmulatorArgs, Session};
use crate::files::Output;
use crate::{arguments, output, tables};

const NOT_ON_A_CURVE: &str = "the profiler follows a curve's pack, and this workload runs on none";

#[derive(clap::Args)]
pub struct Args {
    #[arg(value_parser = arguments::workload())]
    workload: Workload,
    /// Write a timeline for ui.perfetto.dev; with --engine rtl it shows the firmware's instructions too
    #[arg(long, value_name = "FILE")]
    timeline: Option<PathBuf>,
    /// Replace the timeline's file if it exists
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    emulator: EmulatorArgs,
}

pub fn run(Args { workload, timeline, force, mut emulator }: Args) -> Result<()> {
    let file = timeline.map(|path| Output::new(&path, force)).transpose()?;
    let (curve, header) = (workload.curve, Some(workload.curve.header(SetupId::UNKNOWN)));
    let config = emulator.config(header);
    let config = Config::named(&config).with_context(|| format!("unknown configuration {config:?}"))?;
    ensure!(emulator.table.len() <= 1, "a workload takes one table");
    let task = workload.task()?;
    let pack =
        scotopic_packs::find(curve.name(), Purpose::Decryption).context("the workload's curve has no microcode")?;
    let projects = matches!(&task, Task::Decrypt(inputs) if inputs.set.projection.is_some());
    ensure!(!projects, "the profiler follows one pack, and a projection runs on a second");
    ensure!(!matches!(task, Task::Compute(_)), NOT_ON_A_CURVE);
    let table = match (emulator.table.pop(), workload.table_bits) {
        (Some(path), _) => Some(tables::read(curve, &path)?),
        (None, bits) => bits.map(|bits| tables::obtain(curve, bits)).transpose()?,
    };

    let measured = match emulator.engine {
        Engine::Rtl => Some(measure(&emulator.start(None, header)?, &task, table.as_ref())?),
        _ => None,
    };
    let (jobs, simulated) = simulate(config, &task, table)?;
    output::note(format_args!("the first request of {workload}, in the simulator"));
    output::print(Breakdown::new(&pack, config.cores, &jobs))?;
    let marks = measured.unwrap_or(simulated);
    file.map_or(Ok(()), |file| file.write(scotopic_profile::timeline(&pack, config.cores, &jobs, &marks).as_bytes()))
}

/// The first request's jobs, and its counts at the start of each and at its end.
fn simulate(config: Config, task: &Task, table: Option<Table>) -> Result<(Vec<Job>, Vec<Counts>)> {
    let mut device = Local::new(Accelerator::new(Recorder::new(config), scotopic_packs::BUILT_IN)?, |_| 0);
    table.map(|table| device.accelerator.install_table(table)).transpose()?;
    if let Task::Decrypt(inputs) = task {
        device.load_keys(&inputs.set)?;
    }
    device.accelerator.fabric_mut().start();
    let start = device.accelerator.counts();
    match task {
        Task::Decrypt(inputs) => drop(device.decrypt(&inputs.cases[0].0)?),
        Task::Pairings(inputs) => drop(device.pairings(&inputs.file)?),
        Task::Table([(bits, _), _]) => drop(device.build_table(*bits)?),
        Task::Compute(_) => bail!(NOT_ON_A_CURVE),
    }
    let accelerator = &mut device.accelerator;
    let marks = accelerator.timeline().iter().copied().chain([accelerator.counts()]).map(|mark| mark - start).collect();
    Ok((accelerator.fabric_mut().stop(), marks))
}

/// The same counts from the firmware itself, which schedules the same jobs.
fn measure(session: &Session, task: &Task, table: Option<&Table>) -> Result<Vec<Counts>> {
    table.map(|table| tables::upload(session, table)).transpose()?;
    let (timeline, total) = session.call(|client| -> Result<_> {
        let client = client.with_timeline();
        Ok(match task {
            Task::Decrypt(inputs) => {
                let names: Vec<_> = (0..inputs.set.keys.len()).map(|index| format!("key-{index}")).collect();
                names
                    .iter()
                    .zip(&inputs.set.keys)
                    .try_for_each(|(name, key)| client.put_key(name, key.as_bytes()).map(drop))?;
                let keys: Vec<_> = names.iter().map(|name| Key::Stored(name)).collect();
                let reply = client.decrypt(&keys, inputs.cases[0].0.as_bytes())?;
                (reply.timeline, reply.stats)
            }
            Task::Pairings(inputs) => client.pairings(&inputs.file).map(|reply| (reply.timeline, reply.stats))?,
            Task::Compute(_) => bail!(NOT_ON_A_CURVE),
            Task::Table([(bits, _), _]) => {
                let reply = client.build_table(Curve::default().name(), *bits, MAX_FINGERPRINT_BITS)?;
                (reply.timeline, reply.stats)
            }
        })
    })?;
    Ok(timeline.context("the appliance sent no timeline")?.iter().chain([&total]).map(Stats::counts).collect())
}
