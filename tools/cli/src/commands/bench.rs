//! `scotopic bench`.

use anyhow::{Result, ensure};
use scotopic_bench::figures::{count, figure};
use scotopic_bench::{Outcome, Remote, Task, Workload};
use scotopic_protocol::{DEFAULT_CHIP, SetupId};

use crate::appliance::ApplianceArgs;
use crate::costs::Summary;
use crate::{arguments, costs, output, tables};

#[derive(clap::Args)]
pub struct Args {
    #[arg(value_parser = arguments::workload())]
    workload: Workload,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    appliance: ApplianceArgs,
}

#[derive(serde::Serialize)]
struct Report<'a> {
    workload: &'a str,
    /// Unknown for an appliance that this command did not start.
    config: Option<String>,
    correct: bool,
    #[serde(flatten)]
    summary: Summary<f64>,
    /// The steady rate for four clients, where the workload has a target for it.
    per_second: Option<f64>,
}

pub fn run(Args { workload, json, mut appliance }: Args) -> Result<()> {
    // A private appliance holds nothing but the workload's seeded inputs.
    appliance.consent.insecure = true;
    appliance.emulator.prefer(workload.config());
    let task = workload.task()?;
    let (curve, header) = (workload.curve, Some(workload.curve.header(SetupId::UNKNOWN)));
    let session = appliance.connect_for(header)?;
    output::note(format_args!("{workload}: {}", workload.work));
    let _loan = match task.decryptions().zip(workload.table_bits) {
        Some((inputs, bits)) => {
            let (bits, loan) = tables::provide(&session, curve, bits)?;
            output::note(format_args!(
                "table of 2^{bits} entries; mean score size 2^{:.1}",
                inputs.mean_result().log2()
            ));
            loan
        }
        _ if matches!(task, Task::Table(_)) => {
            ensure!(
                tables::present(&session, curve)?.is_none(),
                "this workload would replace the appliance's own table"
            );
            Some(tables::Loan(&session, curve))
        }
        _ => None,
    };
    let outcome = session.call(|client| task.run(&mut Remote::new(client)?))?;

    if let Some(instructions) = outcome.network_instructions {
        output::note(format_args!("left out of device_ms: {} instructions of TCP and TLS", count(instructions)));
    }
    if let (true, Some(ms)) = (task.has_keys(), outcome.key_loading.device_ms_on(outcome.chip)) {
        output::note(format_args!("left out: {} ms to load the keys, once", figure(ms)));
    }
    if let Some(ms) = outcome.wait_ms {
        output::note(format_args!(
            "left out of device_ms: {} ms of waiting for the constant-time deadline",
            figure(ms)
        ));
    }
    output::note("times are derived from the counts, or simulated; no board was timed");
    if json {
        let config = appliance.appliance.is_none().then(|| appliance.emulator.config());
        let Outcome { correct, stats, request_ms, per_second, constant_time, .. } = outcome.clone();
        let curve = (!matches!(task, Task::Compute(_))).then(|| curve.name().into());
        let summary = Summary { stats, request_ms, curve, constant_time };
        let report = Report { workload: workload.name, config, correct, summary, per_second };
        output::print(serde_json::to_string(&report)?)?;
    } else {
        let is_elsewhere = appliance.emulator.config() != workload.config();
        let target_ms = if is_elsewhere { workload.default_target_ms } else { workload.target_ms };
        output::print(describe(workload, target_ms.filter(|_| outcome.chip == DEFAULT_CHIP), &outcome))?;
    }
    ensure!(outcome.correct, "a result differs from the expected one");
    Ok(())
}

fn describe(workload: Workload, target_ms: Option<f64>, outcome: &Outcome) -> String {
    let results = if outcome.correct { "correct" } else { "WRONG" };
    let mut lines = vec![costs::line("results", results, "")];
    lines.extend(costs::lines(&outcome.stats, outcome.chip, workload.paper_ms_on(outcome.chip)));
    lines.extend(target_ms.map(|ms| costs::line("target", &format!("{} ms", figure(ms)), "")));
    let target = workload.request_target;
    let beside =
        |target: Option<f64>| target.map(|target| format!("; the target is {}", figure(target))).unwrap_or_default();
    lines.extend(outcome.request_ms.map(|ms| costs::request(ms) + &beside(target.map(|target| target.request_ms))));
    lines.extend(outcome.per_second.map(|rate| {
        costs::line("requests a second", &figure(rate), "from four clients")
            + &beside(target.map(|target| target.per_second))
    }));
    lines.join("\n")
}
