//! Counts and times as `--stats`, `bench` and the demo print them.

use std::fmt;

use scotopic_bench::figures::{count, figure};
use scotopic_protocol::{Chip, Stats};

/// What `--stats` prints. It must end standard error.
#[derive(serde::Serialize)]
pub struct Summary<N = u64> {
    #[serde(flatten)]
    pub stats: Stats<N>,
    /// From the first byte on the wire to the last, on the rtl engine's clock.
    pub request_ms: Option<f64>,
    pub curve: Option<String>,
    pub constant_time: bool,
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let json = serde_json::to_string(self).map_err(|_| fmt::Error)?;
        write!(f, "device_ms is derived from the counts, and request_ms is simulated; no board was timed\n{json}")
    }
}

pub fn line(name: &str, value: &str, remark: &str) -> String {
    format!("{name:<22}{value:>15}  {remark}").trim_end().into()
}

/// The counts, and the time that follows from them beside the paper's.
pub fn lines(stats: &Stats<f64>, chip: &Chip, paper_ms: Option<f64>) -> Vec<String> {
    let instructions = "firmware instructions";
    let processor = match chip.processor_megahertz {
        rate @ ..1000 => format!("at {rate} MHz"),
        rate => format!("at {} GHz", f64::from(rate) / 1e3),
    };
    let mut lines = vec![
        line("fabric cycles", &count(stats.fabric_cycles), &format!("at {} MHz", chip.megahertz)),
        match stats.firmware_instructions {
            Some(retired) => line(instructions, &count(retired), &processor),
            None => line(instructions, "-", "only --engine rtl counts them"),
        },
        line("table probes", &count(stats.table_probes), &format!("at {} ns", chip.probe_nanos)),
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

pub fn request(ms: f64) -> String {
    line("whole request", &format!("{} ms", figure(ms)), "with the wire, TLS and any wait")
}
