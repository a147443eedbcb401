//! Fills or tests a table with the cores' fingerprints of g^0, g^1 and so on.

use scotopic_check::Kernel;
use scotopic_check::words::WINDOW;
use scotopic_compute::SLICE_CYCLES;
use scotopic_http::Share;

use super::Powers;
use super::steps::{RADIUS, SPAN, Steps, Walk, Window};
use crate::table::{self, Table};
use crate::{Error, Job};

/// What an entry's insertion takes of a slice, in the fabric's cycles.
const ENTRY_CYCLES: u64 = 54;
/// The buckets that a slice clears. Each is a cache line, which takes as long as a probe.
const SLICE_BUCKETS: usize = SLICE_CYCLES as usize / 32;

/// A walk over the indices below a count, which can pause.
struct BabySteps {
    steps: Steps,
    count: i64,
    next_window: i64,
}

impl BabySteps {
    fn new(job: &mut Job, powers: &Powers, count: i64) -> Result<Self, Error> {
        Ok(Self { steps: Steps::compute(job, powers, 1)?, count, next_window: 0 })
    }

    /// Calls `visit`, which returns its probes, with each index and its fingerprint. It runs one
    /// job, of about a slice, and says whether that reached the end.
    fn advance(
        &mut self,
        job: &mut Job,
        powers: &Powers,
        mut visit: impl FnMut(u32, u64) -> Result<u32, table::Error>,
    ) -> Result<bool, Error> {
        self.steps.load(job)?;
        let (start, count) = (job.memory.stage(job.microcode.identity())?, self.count);
        let total = (count + SPAN - 1) / SPAN;
        let shared_cycles = job.microcode.profile(Kernel::Fingerprints).cycles() / job.schedule.cores() as u64;
        let window_cycles = shared_cycles + SPAN as u64 * ENTRY_CYCLES;
        let (mark, first) = (job.memory.mark(), self.next_window);
        let size = (SLICE_CYCLES / window_cycles).min((total - first) as u64) as usize;
        let (windows, share) = (first..first + size as i64, size.div_ceil(job.schedule.cores()));
        let output = self.steps.walk(job, powers, Walk { start, offset: RADIUS, windows, share })?;
        job.run()?;
        let mut probes = 0;
        for (number, window) in (first..).zip(Window::split(job.microcode, job.memory.read(output, size * WINDOW))) {
            for (offset, fingerprint) in window.steps() {
                let index = number * SPAN + RADIUS + offset;
                if index < count {
                    probes += u64::from(visit(index as u32, fingerprint)?);
                }
            }
        }
        job.count_probes(probes);
        job.memory.release(mark);
        self.next_window += size as i64;
        Ok(self.next_window == total)
    }
}

/// A table that the cores are filling, a slice at a time. Several requests may take turns at it.
pub struct TableBuild {
    table: Table,
    memory: Share,
    steps: Option<BabySteps>,
}

impl TableBuild {
    /// For a reserved table, and the memory that it was given.
    pub fn new(table: Table, memory: Share) -> TableBuild {
        TableBuild { table, memory, steps: None }
    }

    /// Works for a slice, and says whether the table is full.
    pub fn fill(&mut self, job: &mut Job, powers: &Powers) -> Result<bool, Error> {
        let cleared = self.table.clear_next(SLICE_BUCKETS);
        job.count_probes(cleared as u64);
        if cleared > SLICE_BUCKETS / 4 {
            return Ok(false);
        }
        let steps = match &mut self.steps {
            Some(steps) => steps,
            none => none.insert(BabySteps::new(job, powers, 1 << self.table.bits())?),
        };
        steps.advance(job, powers, |index, fingerprint| self.table.insert(index, fingerprint))
    }

    /// The table's bits, and the entries that it has so far.
    pub fn progress(&self) -> (u32, u64) {
        (self.table.bits(), self.steps.as_ref().map_or(0, |steps| steps.next_window * SPAN) as u64)
    }

    pub fn into_table(self) -> (Table, Share) {
        (self.table, self.memory)
    }
}

/// Refuses a table that lacks the first powers of this curve's g, whatever its header says.
pub fn spot_check(job: &mut Job, powers: &Powers, table: &Table) -> Result<(), Error> {
    let check = |index, fingerprint| {
        let mut found = false;
        let probes = table.lookup(fingerprint, |candidate| found |= candidate == index);
        if found { Ok(probes) } else { Err(table::Error::Contents(table.curve().into())) }
    };
    BabySteps::new(job, powers, SPAN)?.advance(job, powers, check).map(drop)
}
