//! What operations cost, as measured and as predicted from their schedules.

use alloc::vec::Vec;

use scotopic_compute::SLICE_CYCLES;
use scotopic_protocol::Counts;

/// The most jobs that a timeline shows.
pub const TIMELINE_JOBS: usize = 256;
/// The fabric cycles that pass during a probe.
const PROBE_CYCLES: u64 = 32;

/// Firmware instructions for a request, and for each of its commands, beats of the window and
/// probes. Deadlines leave half as much again, so these need only be roughly right.
const REQUEST_INSTRUCTIONS: u64 = 30_000;
const COMMAND_INSTRUCTIONS: u64 = 130;
const BEAT_INSTRUCTIONS: u64 = 2;
const PROBE_INSTRUCTIONS: u64 = 60;

pub struct Meter {
    /// Jobs that have failed, each of which reset the fabric.
    pub resets: u64,
    /// Whether the next operation goes on with the last one's timeline.
    pub keep_timeline: bool,
    cycles: u64,
    probes: u64,
    timeline: Vec<Counts>,
    expected: Expected,
}

/// For the current operation.
#[derive(Default)]
struct Expected {
    cycles: u64,
    instructions: u64,
    probes: u64,
}

impl Default for Meter {
    fn default() -> Self {
        // A timeline that grew would make one request longer than the next.
        let timeline = Vec::with_capacity(TIMELINE_JOBS);
        Meter { resets: 0, keep_timeline: false, cycles: 0, probes: 0, timeline, expected: Expected::default() }
    }
}

impl Meter {
    /// Running totals.
    #[inline]
    pub fn counts(&self, firmware_instructions: Option<u64>) -> Counts {
        Counts { fabric_cycles: self.cycles, firmware_instructions, table_probes: self.probes }
    }

    pub fn timeline(&self) -> &[Counts] {
        &self.timeline
    }

    /// The last operation's counts, from its schedule and no measurement.
    pub fn estimate(&self) -> Counts {
        let Expected { cycles, instructions, probes } = self.expected;
        let instructions = REQUEST_INSTRUCTIONS + instructions + probes * PROBE_INSTRUCTIONS;
        Counts { fabric_cycles: cycles, firmware_instructions: Some(instructions), table_probes: probes }
    }

    pub(super) fn is_due(&self) -> bool {
        self.expected.cycles + self.expected.probes * PROBE_CYCLES >= SLICE_CYCLES
    }

    pub(super) fn begin(&mut self) {
        if !self.keep_timeline {
            self.timeline.clear();
        }
        self.expected = Expected::default();
    }

    pub(super) fn start_job(&mut self, instructions: Option<u64>, commands: usize, expected_cycles: u64) {
        if self.timeline.len() < TIMELINE_JOBS {
            self.timeline.push(self.counts(instructions));
        }
        self.expected.cycles += expected_cycles;
        self.expected.instructions += commands as u64 * COMMAND_INSTRUCTIONS;
    }

    pub fn end_job(&mut self, cycles: u64) {
        self.cycles += cycles;
    }

    pub(super) fn add_probes(&mut self, probes: u64) {
        self.probes += probes;
        self.expected.probes += probes;
    }

    pub(super) fn expect_moves(&mut self, beats: u64) {
        self.expected.instructions += beats * BEAT_INSTRUCTIONS;
    }
}
