//! Fills or tests a table with the cores' fingerprints of g^0, g^1 and so on.

use scotopic_check::words::WINDOW;

use super::Powers;
use super::steps::{JOB_WINDOWS, RADIUS, SPAN, Steps, Walk, offsets};
use crate::Error;
use crate::fabric::Fabric;
use crate::job::Job;
use crate::table::{self, Table};

/// Calls `visit` with each index below `count` and its fingerprint. It returns its probes.
fn for_each<F: Fabric>(
    job: &mut Job<F>,
    powers: &Powers,
    count: i64,
    mut visit: impl FnMut(u32, u64) -> Result<u32, table::Error>,
) -> Result<(), Error> {
    let steps = Steps::compute(job, powers, 1)?;
    steps.load(job)?;
    let start = job.memory.stage(&job.identity())?;
    let total = (count + SPAN - 1) / SPAN;
    for first in (0..total).step_by(JOB_WINDOWS) {
        let mark = job.memory.mark();
        let size = JOB_WINDOWS.min((total - first) as usize);
        let (windows, share) = (first..first + size as i64, size.div_ceil(job.schedule.cores()));
        let output = steps.walk(job, powers, Walk { start, offset: RADIUS, windows, share })?;
        job.run()?;
        let mut probes = 0;
        for (number, window) in (first..).zip(job.memory.read(output, size * WINDOW).as_chunks::<WINDOW>().0) {
            for (offset, fingerprint) in offsets(window) {
                let index = number * SPAN + RADIUS + offset;
                if index < count {
                    probes += u64::from(visit(index as u32, fingerprint)?);
                }
            }
        }
        job.count_probes(probes);
        job.memory.release(mark);
    }
    Ok(())
}

/// Fills an empty table.
pub fn fill<F: Fabric>(job: &mut Job<F>, powers: &Powers, table: &mut Table) -> Result<(), Error> {
    // Clearing the table wrote each of its lines.
    job.count_probes(table.buckets() as u64);
    for_each(job, powers, 1 << table.bits(), |index, fingerprint| table.insert(index, fingerprint))
}

/// Refuses a table that lacks the first powers of this curve's g, whatever its header says.
pub fn spot_check<F: Fabric>(job: &mut Job<F>, powers: &Powers, table: &Table) -> Result<(), Error> {
    for_each(job, powers, SPAN, |index, fingerprint| {
        let mut found = false;
        let probes = table.lookup(fingerprint, |candidate| found |= candidate == index);
        if found { Ok(probes) } else { Err(table::Error::Contents(table.curve().into())) }
    })
}
