//! Fills or tests a table with the cores' fingerprints of g^0, g^1 and so on.

use scotopic_check::words::WINDOW;

use super::Powers;
use super::steps::{JOB_WINDOWS, RADIUS, SPAN, Steps, Walk, Window};
use crate::Error;
use crate::fabric::Fabric;
use crate::job::Job;
use crate::table::{self, Table};

/// A walk over the indices below a count, which can pause.
pub struct BabySteps {
    steps: Steps,
    count: i64,
    next_window: i64,
}

impl BabySteps {
    fn new<F: Fabric>(job: &mut Job<F>, powers: &Powers, count: i64) -> Result<Self, Error> {
        Ok(Self { steps: Steps::compute(job, powers, 1)?, count, next_window: 0 })
    }

    /// For an empty table.
    pub fn for_table<F: Fabric>(job: &mut Job<F>, powers: &Powers, table: &Table) -> Result<Self, Error> {
        // Clearing the table wrote each of its lines.
        job.count_probes(table.buckets() as u64);
        Self::new(job, powers, 1 << table.bits())
    }

    /// Goes on filling the table, and says whether it is full.
    pub fn fill<F: Fabric>(&mut self, job: &mut Job<F>, powers: &Powers, table: &mut Table) -> Result<bool, Error> {
        self.advance(job, powers, |index, fingerprint| table.insert(index, fingerprint))
    }

    /// Calls `visit`, which returns its probes, with each index and its fingerprint. It runs at least
    /// one job, and says whether it reached the end before it was due to pause.
    fn advance<F: Fabric>(
        &mut self,
        job: &mut Job<F>,
        powers: &Powers,
        mut visit: impl FnMut(u32, u64) -> Result<u32, table::Error>,
    ) -> Result<bool, Error> {
        self.steps.load(job)?;
        let (start, count) = (job.memory.stage(job.pack.identity())?, self.count);
        let total = (count + SPAN - 1) / SPAN;
        loop {
            let (mark, first) = (job.memory.mark(), self.next_window);
            let size = JOB_WINDOWS.min((total - first) as usize);
            let (windows, share) = (first..first + size as i64, size.div_ceil(job.schedule.cores()));
            let output = self.steps.walk(job, powers, Walk { start, offset: RADIUS, windows, share })?;
            job.run()?;
            let mut probes = 0;
            for (number, window) in (first..).zip(Window::split(job.pack, job.memory.read(output, size * WINDOW))) {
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
            if self.next_window == total || job.is_due() {
                return Ok(self.next_window == total);
            }
        }
    }
}

/// Refuses a table that lacks the first powers of this curve's g, whatever its header says.
pub fn spot_check<F: Fabric>(job: &mut Job<F>, powers: &Powers, table: &Table) -> Result<(), Error> {
    let check = |index, fingerprint| {
        let mut found = false;
        let probes = table.lookup(fingerprint, |candidate| found |= candidate == index);
        if found { Ok(probes) } else { Err(table::Error::Contents(table.curve().into())) }
    };
    BabySteps::new(job, powers, SPAN)?.advance(job, powers, check).map(drop)
}
