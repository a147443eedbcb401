//! `scotopic profile`.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use scotopic_bench::{Device, Local, Remote, Task, Workload};
use scotopic_emulator::Engine;
use scotopic_isa::Config;
use scotopic_profile::{Breakdown, Recorder};
use scotopic_protocol::{Counts, SetupId};

use crate::appliance::EmulatorArgs;
use crate::files::Output;
use crate::{arguments, output, tables};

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
    emulator.prefer(workload.config());
    let config = emulator.config();
    let config = Config::named(&config).with_context(|| format!("unknown configuration {config:?}"))?;
    ensure!(emulator.table.len() <= 1, "a workload takes one table");
    let task = workload.task()?;
    let table = match (emulator.table.pop(), workload.table_bits) {
        (Some(path), _) => Some(tables::read(curve, &path)?),
        (None, bits) => bits.map(|bits| tables::obtain(curve, bits)).transpose()?,
    };

    let mut simulator = Local::new(Recorder::new(config), scotopic_packs::BUILT_IN, |_| 0)?;
    let session =
        (file.is_some() && emulator.engine == Engine::Rtl).then(|| emulator.start(None, header)).transpose()?;
    if let Some(table) = table {
        session.iter().try_for_each(|session| tables::upload(session, &table).map(drop))?;
        simulator.install_table(table)?;
    }
    let mut marks = first_request(&mut simulator, &task, |simulator| simulator.fabric(|recorder| recorder.start()))?;
    let jobs = simulator.fabric(|recorder| recorder.stop());
    // A scheme's key was loaded before them.
    let jobs = &jobs[jobs.len() + 1 - marks.len()..];
    output::note(format_args!("the first request of {workload}, in the simulator"));
    output::print(Breakdown::new(config.cores, jobs))?;

    let Some(file) = file else { return Ok(()) };
    if let Some(session) = session {
        // The firmware itself schedules the same jobs.
        match session.call(|client| first_request(&mut Remote::new(&client.with_timeline())?, &task, |_| ()))? {
            measured if measured.len() == marks.len() => marks = measured,
            _ => output::note(
                "the appliance gives no counts between this request's jobs, so the timeline is the simulator's",
            ),
        }
    }
    file.write(scotopic_profile::timeline(config, jobs, &marks).as_bytes())
}

/// Gives its timeline. `ready` runs once the keys are loaded.
fn first_request<D: Device>(device: &mut D, task: &Task, ready: fn(&D)) -> Result<Vec<Counts>> {
    if let Some(inputs) = task.decryptions() {
        device.load_keys(&inputs.set, inputs.output)?;
    }
    ready(device);
    match task {
        Task::Decrypt(inputs) => drop(device.decrypt(&inputs.cases[0].0)?),
        Task::Logarithm(_, sizes) => drop(device.decrypt(&sizes[0].1.cases[0].0)?),
        Task::Pairings(inputs) => drop(device.pairings(&inputs.file)?),
        Task::Table([(bits, _), _]) => drop(device.build_table(*bits)?),
        Task::Compute(computation) => drop(device.prepare_and_compute(computation)?),
    }
    Ok(device.timeline().into())
}
