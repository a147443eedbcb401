//! Cycles, multiplier occupancy and stalls, by kernel and by block.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};

use scotopic_isa::Profile;
use scotopic_simulator::Activity;

use crate::Job;

#[derive(Clone, Debug, Default)]
pub struct Row {
    pub name: String,
    pub calls: u64,
    pub profile: Profile,
}

/// Cycles are summed over the cores, and rows are sorted by them.
pub struct Breakdown {
    /// What the firmware started.
    pub kernels: Vec<Row>,
    /// The straight-line code that those called. A stall belongs to the instruction that waited.
    pub blocks: Vec<Row>,
    cores: u64,
    job_cycles: u64,
    copy_cycles: u64,
}

impl Breakdown {
    pub fn new(cores: usize, jobs: &[Job]) -> Breakdown {
        let (mut kernels, mut blocks, mut copy_cycles) = (Vec::new(), Vec::new(), 0);
        for job in jobs {
            for (name, span) in &job.spans {
                match span.activity {
                    Activity::Run { call, profile, .. } => kernels.push((&**name, call.count.into(), profile)),
                    Activity::Copy { .. } => copy_cycles += span.cycles.end - span.cycles.start,
                }
            }
            blocks.extend(job.blocks.iter().map(|(&name, &(calls, profile))| (name, calls, profile)));
        }
        let job_cycles = jobs.iter().map(|job| job.cycles).sum();
        Breakdown { kernels: summed(kernels), blocks: summed(blocks), cores: cores as u64, job_cycles, copy_cycles }
    }
}

fn summed(costs: Vec<(&str, u64, Profile)>) -> Vec<Row> {
    let mut rows = BTreeMap::new();
    for (name, calls, profile) in costs {
        let row = rows.entry(name).or_insert_with(|| Row { name: name.into(), ..Row::default() });
        row.calls += calls;
        row.profile += profile;
    }
    let mut rows: Vec<_> = rows.into_values().filter(|row| row.profile.cycles() > 0).collect();
    rows.sort_by_key(|row| Reverse(row.profile.cycles()));
    rows
}

fn percent(part: u64, whole: u64) -> String {
    format!("{:.1}%", 100.0 * part as f64 / whole.max(1) as f64)
}

/// Each row's cycles, then the shares of them in which the multiplier worked or idled.
pub fn table(heading: &str, rows: &[Row]) -> String {
    let line = |name: &str, cells: &[String]| {
        cells.iter().fold(format!("{name:<30}"), |line, cell| format!("{line}{cell:>10}")) + "\n"
    };
    let titles = ["calls", "cycles", "busy", "operands", "slots", "adder", "fetch"].map(String::from);
    let row = |Row { name, calls, profile: p }: &Row| {
        let shares = [p.multiplier_slots(), p.operand_stalls, p.slot_stalls, p.adder_stalls, p.fetch_stalls];
        let counts = [*calls, p.cycles()].map(|count| count.to_string());
        line(name, &[&counts[..], &shares.map(|share| percent(share, p.cycles()))].concat())
    };
    rows.iter().map(row).fold(line(heading, &titles), |table, row| table + &row)
}

impl Display for Breakdown {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let total = |part: fn(&Profile) -> u64| self.kernels.iter().map(|row| part(&row.profile)).sum();
        let share = |part| percent(total(part), self.cores * self.job_cycles);
        writeln!(f, "{}\n{}", table("kernel", &self.kernels), table("block", &self.blocks))?;
        write!(
            f,
            "Of {} fabric cycles, the {} cores ran for {}, their multipliers worked for {}, and copies took {}.",
            self.job_cycles,
            self.cores,
            share(Profile::cycles),
            share(Profile::multiplier_slots),
            percent(self.copy_cycles, self.job_cycles),
        )
    }
}
