//! Cycles, multiplier occupancy and stalls, by kernel and by block.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};

use scotopic_check::Pack;
use scotopic_isa::{Clock, Event, Instruction, Profile, Trace};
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
    pub fn new(pack: &Pack, cores: usize, jobs: &[Job]) -> Breakdown {
        let mut program: Vec<_> = pack.program.iter().map(|&bits| Instruction::decode(bits)).collect();
        let mut kernels = BTreeMap::<String, Row>::new();
        // By instruction: how often it ran, and what it cost.
        let mut costs = vec![(0, Profile::default()); pack.program.len()];
        let mut copy_cycles = 0;
        for (job, (index, span)) in
            jobs.iter().flat_map(|job| job.spans.iter().enumerate().map(move |span| (job, span)))
        {
            let Activity::Run { call, profile, .. } = span.activity else {
                copy_cycles += span.cycles.end - span.cycles.start;
                continue;
            };
            let row = kernels.entry(job.name(pack, index, call)).or_default();
            row.calls += u64::from(call.count);
            row.profile += profile;

            program.resize(pack.program.len().next_multiple_of(2), None);
            program.extend(job.list(index).iter().map(|&bits| Instruction::decode(bits)));
            let (mut trace, mut clock, mut last) = (Trace::new(&program, call), Clock::new(pack.width), 0);
            while let (address, Some(Ok(event))) = (trace.pc(), trace.next()) {
                let cost = clock.advance(&event);
                // A list's own `index` belongs to no block.
                if event != Event::Control && address < costs.len() {
                    costs[address].0 += 1;
                    costs[address].1 += cost;
                    last = address;
                }
            }
            costs[last].1 += clock.drain();
        }

        let mut blocks = BTreeMap::<String, Row>::new();
        for (address, &(calls, profile)) in costs.iter().enumerate().filter(|(_, (calls, _))| *calls > 0) {
            let row = blocks
                .entry(pack.routine_at(address).map_or_else(String::new, |block| block.name.clone()))
                .or_default();
            row.calls = calls;
            row.profile += profile;
        }
        let job_cycles = jobs.iter().map(|job| job.cycles).sum();
        Breakdown { kernels: sorted(kernels), blocks: sorted(blocks), cores: cores as u64, job_cycles, copy_cycles }
    }
}

fn sorted(rows: BTreeMap<String, Row>) -> Vec<Row> {
    let mut rows: Vec<_> = rows.into_iter().map(|(name, row)| Row { name, ..row }).collect();
    rows.sort_by_key(|row| Reverse(row.profile.cycles()));
    rows
}

fn percent(part: u64, whole: u64) -> String {
    format!("{:.1}%", 100.0 * part as f64 / whole.max(1) as f64)
}

/// Each row's cycles, then the shares of them in which the multiplier worked or idled.
pub fn table(heading: &str, rows: &[Row]) -> String {
    let line = |name: &str, cells: &[String]| {
        cells.iter().fold(format!("{name:<24}"), |line, cell| format!("{line}{cell:>10}")) + "\n"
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
