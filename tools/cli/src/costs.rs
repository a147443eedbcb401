//! Counts and times as `bench` and the demo print them.

use scotopic_bench::figures::{count, figure};
use scotopic_protocol::Stats;

pub fn line(name: &str, value: &str, remark: &str) -> String {
    format!("{name:<22}{value:>15}  {remark}").trim_end().into()
}

/// The counts, and the time that follows from them beside the paper's.
pub fn lines(stats: &Stats<f64>, paper_ms: Option<f64>) -> Vec<String> {
    let instructions = "firmware instructions";
    let mut lines = vec![
        line("fabric cycles", &count(stats.fabric_cycles), &format!("at {} MHz", scotopic_isa::boards::MEGAHERTZ)),
        match stats.firmware_instructions {
            Some(retired) => line(instructions, &count(retired), "at 1.2 GHz"),
            None => line(instructions, "-", "only --engine rtl counts them"),
        },
        line("table probes", &count(stats.table_probes), "at 150 ns"),
        match stats.device_ms {
            Some(ms) => {
                let speed =
                    paper_ms.map(|paper| format!("{} times the paper's speed", figure(paper / ms))).unwrap_or_default();
                line("derived time", &format!("{} ms", figure(ms)), &speed)
            }
            None => line("derived time", "-", "needs all three counts"),
        },
    ];
    lines.extend(paper_ms.map(|ms| line("the paper's time", &format!("{} ms", figure(ms)), "")));
    lines
}
