//! `scotopic selftest`: known answers, and then the benchmarks.

mod benchmarks;
mod known_answers;

use anyhow::{Context, Result, bail, ensure};
use benchmarks::Verdict;
use scotopic_bench::Workload;
use scotopic_protocol::api::State;
use scotopic_quadratic::table::{MAX_BITS, MIN_BITS};
use scotopic_schemes::Curve;

use crate::appliance::{ApplianceArgs, Session};
use crate::{arguments, output};

#[derive(clap::Args)]
pub struct Args {
    /// Stop after the known answers
    #[arg(long, conflicts_with_all = ["workload", "table_bits"])]
    quick: bool,
    /// Run this benchmark; may be repeated [default: all but the longest]
    #[arg(long, value_name = "NAME", value_parser = arguments::workload())]
    workload: Vec<Workload>,
    /// Lend tables of 2^N entries, where the appliance has none [default: each benchmark's own size]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(i64::from(MIN_BITS)..=MAX_BITS.into()))]
    table_bits: Option<u32>,
    #[command(flatten)]
    appliance: ApplianceArgs,
}

/// Counters that a sound appliance does not advance.
const MISHAPS: [(&str, &str); 2] =
    [("scotopic_fabric_resets_total", "fabric resets"), ("scotopic_overruns_total", "missed deadlines")];

#[derive(Default)]
struct Tally {
    passed: usize,
    skipped: usize,
    failed: Vec<String>,
}

impl Tally {
    /// Prints a line. It gives up only on an appliance that no longer answers.
    fn record(&mut self, name: &str, outcome: Result<Verdict>) -> Result<()> {
        let (word, remark) = match &outcome {
            Ok(Verdict::Passed(remark)) => ("ok", remark.clone()),
            Ok(Verdict::Skipped(reason)) => ("skipped", reason.clone()),
            Err(error) => ("FAILED", format!("{error:#}")),
        };
        output::print(format!("{word:<8} {name:<40} {}", output::printable(&remark)).trim_end())?;
        match outcome {
            Ok(Verdict::Passed(_)) => self.passed += 1,
            Ok(Verdict::Skipped(_)) => self.skipped += 1,
            Err(error) if is_silence(&error) => return Err(error.context(format!("the self-test ended at {name}"))),
            Err(_) => self.failed.push(name.into()),
        }
        Ok(())
    }
}

fn is_silence(error: &anyhow::Error) -> bool {
    use scotopic_client::Error::{Connection, Timeout};
    matches!(error.downcast_ref(), Some(Connection { .. } | Timeout { .. }))
}

fn mishaps(session: &Session) -> Result<Vec<u64>> {
    let page = session.call(|client| client.metrics())?;
    let count = |name: &str| page.lines().find_map(|line| line.strip_prefix(name)?.trim().parse().ok());
    MISHAPS
        .iter()
        .map(|(name, _)| count(name).with_context(|| format!("the appliance's metrics lack {name}")))
        .collect()
}

pub fn run(Args { quick, workload, table_bits, mut appliance }: Args) -> Result<()> {
    // A private appliance holds nothing but seeded inputs.
    appliance.consent.insecure = true;
    let session = appliance.connect()?;
    let health = session.call(|client| client.health())?;
    if health.state != State::Operational {
        bail!(output::printable(&health.error.map_or("the appliance is not operational".into(), |it| it.message)));
    }
    let curves: Vec<_> = Curve::all().filter(|curve| health.curves.iter().any(|name| name == curve.name())).collect();
    ensure!(!curves.is_empty(), "the appliance has none of this command's curves");
    // The checks would only repeat this refusal.
    session.call(|client| client.settings()).context("the self-test needs an administrator's token")?;
    let (before, mut tally) = (mishaps(&session)?, Tally::default());

    for &curve in &curves {
        for (name, check) in known_answers::CHECKS {
            let outcome = check(&session, curve, health.cores).map(|()| Verdict::Passed(String::new()));
            tally.record(&format!("{name} on {curve}"), outcome)?;
        }
    }
    if !quick && tally.failed.is_empty() {
        output::note("derived times come from the counts; the clock's include the network and loading keys");
        let mut runner = benchmarks::Runner::new(&session, &curves, table_bits);
        for workload in
            if workload.is_empty() { Workload::all().filter(|workload| !workload.is_long).collect() } else { workload }
        {
            tally.record(workload.name, runner.run(workload))?;
        }
    }
    for (((_, name), before), after) in MISHAPS.iter().zip(before).zip(mishaps(&session)?) {
        let outcome = match after.abs_diff(before) {
            0 => Ok(Verdict::Passed("none".into())),
            count => Err(anyhow::anyhow!("{count} during the self-test")),
        };
        tally.record(name, outcome)?;
    }

    ensure!(tally.failed.is_empty(), "the appliance failed: {}", tally.failed.join(", "));
    output::print(format_args!("{} checks passed, and {} were skipped", tally.passed, tally.skipped))
}
