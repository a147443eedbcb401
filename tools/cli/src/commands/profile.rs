//! `scotopic profile`.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use scotopic_bench::{Device, Local, Remote, Task, Workload};
use scotopic_check::Purpose;
use scotopic_emulator::Engine;
use scotopic_isa::Config;
use scotopic_profile::{Breakdown, Recorder};
use scotopic_protocol::{Counts, SetupId};

use crate::appliance::EmulatorArgs;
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
    emulator.prefer(workload.config());
    let config = emulator.config();
    let config = Config::named(&config).with_context(|| format!("unknown configuration {config:?}"))?;
    ensure!(emulator.table.len() <= 1, "a workload takes one table");
    let task = workload.task()?;
    let pack =
        scotopic_packs::find(curve.name(), Purpose::Decryption).context("the workload's curve has no microcode")?;
    let projects = matches!(&task, Task::Decrypt(inputs) if inputs.set.projection.is_some());
    ensure!(!projects, "the profiler follows one pack, and a projection runs on a second");
    let gives_labels = matches!(&task, Task::Decrypt(inputs) if inputs.output == scotopic_protocol::api::Output::Label);
    ensure!(
        !gives_labels || emulator.engine != Engine::Rtl,
        "a set that gives a label gives no timeline, so only the model engine can profile it"
    );
    ensure!(!matches!(task, Task::Compute(_)), NOT_ON_A_CURVE);
    let table = match (emulator.table.pop(), workload.table_bits) {
        (Some(path), _) => Some(tables::read(curve, &path)?),
        (None, bits) => bits.map(|bits| tables::obtain(curve, bits)).transpose()?,
    };

    let mut simulator = Local::new(Recorder::new(config), scotopic_packs::BUILT_IN, |_| 0)?;
    let mut measured = None;
    if emulator.engine == Engine::Rtl {
        // The firmware itself schedules the same jobs.
        let session = emulator.start(None, header)?;
        table.as_ref().map(|table| tables::upload(&session, table)).transpose()?;
        measured =
            Some(session.call(|client| first_request(&mut Remote::new(&client.with_timeline())?, &task, |_| ()))?);
    }
    table.map(|table| simulator.install_table(table)).transpose()?;
    let simulated = first_request(&mut simulator, &task, |simulator| simulator.fabric(|recorder| recorder.start()))?;
    let jobs = simulator.fabric(|recorder| recorder.stop());
    output::note(format_args!("the first request of {workload}, in the simulator"));
    output::print(Breakdown::new(&pack, config.cores, &jobs))?;
    let marks = measured.unwrap_or(simulated);
    file.map_or(Ok(()), |file| file.write(scotopic_profile::timeline(&pack, config.cores, &jobs, &marks).as_bytes()))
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
        Task::Compute(_) => bail!(NOT_ON_A_CURVE),
    }
    Ok(device.timeline().into())
}
