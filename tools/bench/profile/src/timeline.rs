//! A request over derived time, in the JSON trace format that Perfetto opens.

use scotopic_isa::{Config, Destination};
use scotopic_protocol::Counts;
use scotopic_simulator::Activity;
use serde_json::{Value, json};

use crate::Job;

const FIRMWARE: usize = 1;
/// A copy to DDR overlaps one from it, so it has the next track.
const DMA: usize = 2;
const FIRST_CORE: usize = 4;

fn slice(track: usize, name: &str, start: f64, length: f64, details: Value) -> Value {
    json!({"ph": "X", "pid": 1, "tid": track, "name": name, "ts": start, "dur": length, "args": details})
}

/// `marks` has the request's counts at the start of each job, then at its end. Where instructions
/// were not counted, the firmware's track shows only its probes.
pub fn timeline(Config { chip, cores, .. }: Config, jobs: &[Job], marks: &[Counts]) -> String {
    let microseconds = |counts: Counts| {
        let counts = Counts { firmware_instructions: counts.firmware_instructions.or(Some(0)), ..counts };
        1e3 * counts.device_ms_on(chip).unwrap_or_default()
    };
    let cycles = |fabric_cycles| microseconds(Counts { fabric_cycles, ..Counts::ZERO });
    let tracks = ["firmware", "DMA", "DMA to DDR"]
        .map(String::from)
        .into_iter()
        .chain((0..cores).map(|core| format!("core {core}")));
    let label =
        |(track, name)| json!({"ph": "M", "pid": 1, "tid": track, "name": "thread_name", "args": {"name": name}});
    let mut events: Vec<_> = (FIRMWARE..).zip(tracks).map(label).collect();

    let (mut now, mut previous) = (0.0, Counts::ZERO);
    for (number, &mark) in marks.iter().enumerate() {
        let work = mark - previous;
        let probes = Counts { table_probes: work.table_probes, ..Counts::ZERO };
        let instructions = Counts { firmware_instructions: work.firmware_instructions, ..Counts::ZERO };
        let parts = [
            ("probes", probes, work.table_probes),
            ("instructions", instructions, work.firmware_instructions.unwrap_or(0)),
        ];
        for (name, counts, count) in parts.into_iter().filter(|&(.., count)| count > 0) {
            events.push(slice(FIRMWARE, name, now, microseconds(counts), json!({"count": count})));
            now += microseconds(counts);
        }
        previous = mark;

        let Some(job) = jobs.get(number) else { continue };
        for (name, span) in &job.spans {
            let length = span.cycles.end - span.cycles.start;
            let (track, details) = match span.activity {
                Activity::Copy { to, length: rows, .. } => {
                    (DMA + usize::from(matches!(to, Destination::Ddr(_))), json!({"cycles": length, "rows": rows}))
                }
                Activity::Run { core, call, profile } => {
                    let details =
                        json!({"cycles": length, "calls": call.count, "multiplier_slots": profile.multiplier_slots()});
                    (FIRST_CORE + core, details)
                }
            };
            events.push(slice(track, name, now + cycles(span.cycles.start), cycles(length), details));
        }
        now += cycles(job.cycles);
    }
    json!({"displayTimeUnit": "ns", "traceEvents": events}).to_string()
}
