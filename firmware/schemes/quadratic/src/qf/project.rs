//! From a ciphertext of x and y to one of P x and P y, in constant time, and while it arrives.
//!
//! Its points need only be on their curves. Torsion in G1 vanishes in the pairing, and that in G2 is cleared after the
//! projection. No projected point is tested, since the outcome would tell the sender a weight modulo a small order.

use alloc::rc::Rc;
use alloc::vec::Vec;

use scotopic_check::words::{COLUMN, G1, G2, INVERTED};
use scotopic_check::{FIRST_ARGUMENT, Kernel};
use scotopic_compute::{Inflow, Place};
use scotopic_protocol::{CiphertextView, Shape};

use super::Projection;
use super::buckets::{Pass, Sums, pieces};
use super::columns::{BLOCK, Columns};
use super::group::Group;
use super::input::Input;
use crate::lists::List;
use crate::{Error, Job};

/// The rows whose points share a run of inversions.
const FINISHED_AT_ONCE: usize = INVERTED / 2;

/// The columns of one run, once they are prepared. The next run is staged meanwhile.
const RUN: usize = 3 * BLOCK;

fn with_view<T>(body: &Inflow, work: impl FnOnce(&CiphertextView) -> Result<T, Error>) -> Result<T, Error> {
    work(&CiphertextView::parse(&body.peek())?)
}

/// For a ciphertext that has been [admitted](Projection::admit). It gives `None` if it made way for another request,
/// rather than wait for the rest of this one.
pub async fn project(job: &mut Job<'_>, projection: &Projection, body: &Rc<Inflow>) -> Result<Option<Input>, Error> {
    let Shape { rows, columns: n, weight_bound, .. } = projection.shape();
    let (a, b) = (job.memory.shared(rows * 2 * G1)?, job.memory.shared(rows * 2 * G2)?);
    let (start, totals) = (job.memory.mark(), job.memory.shared(rows * COLUMN)?);
    let mut columns = Columns::new(job, n)?;
    let sums = Sums::new(job, Group::Column, projection.weights.chunks(n).collect(), weight_bound, totals)?;
    let mark = job.memory.mark();
    let mut prepared = 0;
    for mut pass in interleaved(sums.passes(job.schedule.cores()).collect(), n) {
        pass.begin(job);
        let mut next = pass.columns.start;
        while next < pass.columns.end {
            job.start().await?;
            let block =
                next..pass.columns.end.min(if next < prepared { prepared.min(next + RUN) } else { next + BLOCK });
            if next == prepared {
                let bytes = with_view(body, |view| Ok(body.length() - view.bytes_after(block.end)))?;
                if !job.has_received(body, bytes).await {
                    return Ok(None);
                }
                with_view(body, |view| columns.prepare(job, view, block.clone()))?;
                prepared = block.end;
            }
            next = block.end;
            with_view(body, |view| pass.add(job, block, |job, chunk| columns.terms(job, view, chunk)))?;
        }
        pass.end(job)?;
        // Until the last column is prepared, the cores hold the verdicts, which a pause would lose.
        if prepared == n {
            job.proceed(mark).await?;
        }
    }
    for round in pieces(0..rows, FINISHED_AT_ONCE * job.schedule.cores()) {
        for rows in pieces(round.clone(), round.len().div_ceil(job.schedule.cores())) {
            finish(job, totals + rows.start * COLUMN, rows.len(), [a + rows.start * 2 * G1, b + rows.start * 2 * G2])?;
        }
        job.proceed(mark).await?;
    }
    job.wait().await?;
    with_view(body, |view| {
        columns.check(job, view)?;
        job.memory.release(start);
        Input::projected(job, view, rows, [a, b]).map(Some)
    })
}

/// One pass is quicker than the wire, and two are not. So the first two that are independent take turns.
fn interleaved(mut passes: Vec<Pass<'_>>, n: usize) -> Vec<Pass<'_>> {
    let quarter = n / 4 / BLOCK * BLOCK;
    if let Some(other) = passes.iter().skip(1).position(Pass::is_first).filter(|_| quarter > 0) {
        let mut second = passes.remove(1 + other);
        let (first_rest, second_rest) = (passes[0].split_off(quarter), second.split_off(2 * quarter));
        passes.splice(1..1, [second, first_rest, second_rest]);
    }
    passes
}

/// Clears the cofactor of some rows' points of G2, and brings all four points into the form of a Miller loop.
fn finish(job: &mut Job, totals: Place, rows: usize, [a, b]: [Place; 2]) -> Result<(), Error> {
    const NORMS: usize = FIRST_ARGUMENT + FINISHED_AT_ONCE * COLUMN;
    const RESULTS: usize = NORMS + INVERTED;
    let (of_g1, norms) = (|row| FIRST_ARGUMENT + row * COLUMN, |row| NORMS + 2 * row);
    let clear = (0..rows).map(|row| (Kernel::ClearCofactor, [of_g1(row) + 2 * G1, 0, norms(row)]));
    let affine = (0..rows).map(|row| (Kernel::Affine, [of_g1(row) + 2 * G1, norms(row), RESULTS + row * 2 * G2]));
    let list = List::of(job.microcode, clear.chain([(Kernel::Invert, [0, 0, NORMS])]).chain(affine));
    let mut task = job.schedule.task();
    task.load(totals, FIRST_ARGUMENT, rows * COLUMN);
    list.stage(&mut job.memory)?.run(&mut task);
    (0..rows).for_each(|row| task.store(of_g1(row), a + row * 2 * G1, 2 * G1));
    task.store(RESULTS, b, rows * 2 * G2);
    Ok(())
}
