//! The table for the Zynq-7020, beside what two papers measured on that chip.

use anyhow::{Context, Result};
use scotopic_bench::figures::{count, figure};
use scotopic_bench::zynq7020::{CONFIG, FIGURES, Figure};
use scotopic_bench::{MAX_DRIFT, Workload};
use scotopic_isa::Config;

use crate::page;
use crate::results::Measured;
use crate::rig::Rig;

const START: &str = "<!-- make bench writes the Zynq-7020's table from here -->\n";

pub struct Row {
    paper: Figure,
    measured: Measured,
    /// The chip's usual clock, at which `measured` is derived.
    megahertz: u32,
}

pub fn measure(is_quick: bool) -> Result<Vec<Row>> {
    let megahertz = Config::named(CONFIG).context("there is no such configuration")?.chip.megahertz;
    let row = |&paper: &Figure| {
        let workload: Workload = paper.workload.parse()?;
        let mut rig = Rig::start(workload.curve, CONFIG, is_quick || workload.is_long || paper.target.is_none())?;
        let measured = rig.measure(format!("`{workload}` on `{CONFIG}`"), &workload.task()?, false)?;
        Ok(Row { paper, measured, megahertz })
    };
    FIGURES.iter().map(row).collect()
}

impl Row {
    /// At the paper's clock.
    fn ms(&self) -> f64 {
        let fabric_ms = |megahertz: u32| self.measured.cycles / f64::from(megahertz) / 1e3;
        self.measured.held_ms() - fabric_ms(self.megahertz) + fabric_ms(self.paper.megahertz)
    }

    fn speed(&self) -> f64 {
        self.paper.paper_ms / self.ms()
    }

    fn cells(&self) -> [String; 9] {
        let Row { paper, measured, .. } = self;
        [
            format!("`{}`", paper.workload),
            paper.megahertz.to_string(),
            format!("**{}**", figure(self.ms())),
            figure(paper.paper_ms),
            format!("{}×", figure(self.speed())),
            figure(measured.held_ms()),
            count(measured.cycles),
            count(measured.instructions),
            measured.simulator_cycles.map_or("it stood in".into(), |_| format!("{:+.2}%", measured.drift())),
        ]
    }
}

pub fn failures(rows: &[Row]) -> Vec<String> {
    let of = |row: &Row| {
        let rules = [
            (row.measured.correct, "a result is wrong".into()),
            (row.measured.drift().abs() <= MAX_DRIFT, "the simulator is too far from the RTL".into()),
            (
                row.paper.target < Some(row.speed()),
                format!("it is only {} times as fast as its paper", figure(row.speed())),
            ),
        ];
        let name = row.measured.name.clone();
        rules.into_iter().filter(|(holds, _)| !holds).map(move |(_, fault): (_, String)| format!("{name}: {fault}"))
    };
    rows.iter().flat_map(of).collect()
}

pub fn table(rows: &[Row]) -> String {
    let own = format!("At {} MHz, ms", rows.first().map_or(0, |row| row.megahertz));
    let (ours, ratio) = ("Scotopic, derived ms", "Paper / Scotopic");
    let heads = [
        "Workload",
        "Paper's MHz",
        ours,
        "Paper, ms",
        ratio,
        &own,
        "Fabric cycles",
        "Instructions",
        "Simulator's cycles",
    ];
    let failed = failures(rows).into_iter().map(|failure| format!("**Failed:** {failure}\n\n"));
    page::table(heads, rows.iter().map(Row::cells)) + "\n" + &String::from_iter(failed)
}

pub fn splice(page: &str, rows: &[Row]) -> Result<String> {
    page::splice_after(START, page, &table(rows))
}

#[test]
fn a_row_is_judged_at_its_papers_clock() {
    let row = |cycles: f64| {
        let measured = Measured { correct: true, cycles, device_ms: cycles / 1e5 + 0.1, ..Measured::default() };
        Row { paper: FIGURES[0], measured, megahertz: 100 }
    };
    assert!((row(42_000.0).ms() - 0.5).abs() < 1e-9);
    assert_eq!([46_000.0, 47_000.0].map(|cycles| failures(&[row(cycles)]).len()), [0, 1]);
}
