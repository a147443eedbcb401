//! From a ciphertext of x and y to one of P x and P y.
//!
//! Every point is checked first, whatever its weights. Each row is then summed in parts, and the sum
//! of its parts is made affine.

use alloc::vec::Vec;
use core::ops::Range;

use scotopic_check::Kernel;
use scotopic_check::words::{AFFINE, CHECKED_AT_ONCE, FP12, G1, G1_VERDICT, G2_VERDICT, PROJECTIVE_G2};
use scotopic_compute::{Place, limbs};
use scotopic_isa::DATA_WORDS;
use scotopic_protocol::{CiphertextView, Header, Kind, file};
use zeroize::Zeroizing;

use super::Timing;
use super::group::Group;
use super::input::{stage_a, stage_b};
use super::layout::{REST, TOTAL};
use super::masked::Terms;
use super::projection::{Part, Projection, parts};
use crate::lists::run_all;
use crate::points::{INFINITY, Stager};
use crate::{Error, Job, PointName, points};

/// A batch of rows has about this many weights, or in constant time this many of their bits.
const BATCH_TERMS: usize = 1 << 15;
/// Room for one part's sum, in either group.
const SUM: usize = FP12;

/// The ciphertext in the DMA window. Each array ends in points at infinity.
struct Staged {
    n: usize,
    a: Place,
    b: Place,
}

impl Staged {
    fn new(job: &mut Job, view: &CiphertextView) -> Result<Staged, Error> {
        let (pack, n) = (job.microcode, view.n());
        let a_words = (2 * n + 2) * G1;
        let (a, words) = job.memory.input(a_words + (2 * n + 2) * PROJECTIVE_G2)?;
        let mut stager = Stager::new(pack, words);
        stage_a(&mut stager, view)?;
        (0..2).try_for_each(|k| stager.g1(INFINITY).map_err(|fault| fault.at(PointName::A(n, k))))?;
        stage_b(view, |point| stager.projective_g2(point))?;
        (0..2).try_for_each(|k| stager.projective_g2(INFINITY).map_err(|fault| fault.at(PointName::B(n, k))))?;
        Ok(Staged { n, a, b: a + a_words })
    }

    /// The two points of a column. Column n is the identity.
    fn column(&self, group: Group, column: usize) -> Place {
        (if matches!(group, Group::G1Pair) { self.a } else { self.b }) + column * group.words()
    }

    fn check(&self, job: &mut Job, view: &CiphertextView) -> Result<(), Error> {
        let (mark, count) = (job.memory.mark(), 2 * self.n);
        let of_g2 = (CHECKED_AT_ONCE * PROJECTIVE_G2, CHECKED_AT_ONCE * G2_VERDICT);
        let verdicts = spread(job, Kernel::G2Check, self.b, count.div_ceil(CHECKED_AT_ONCE), of_g2)?;
        let g1_verdicts = spread(job, Kernel::G1Check, self.a, self.n, (2 * G1, 2 * G1_VERDICT))?;
        job.run()?;
        let g1_verdicts = job.memory.read(g1_verdicts, count * G1_VERDICT);
        points::check_g1(job.microcode, g1_verdicts, |i, fault| Err(fault.at(PointName::A(i / 2, i % 2))))?;
        points::check_g2(job.microcode, job.memory.read(verdicts, count * G2_VERDICT), |i, fault| {
            // The test has no meaning at infinity.
            let is_infinity = view.coordinates().nth(i / 2).is_some_and(|pair| INFINITY.starts_with(pair.b[i % 2]));
            if is_infinity { Ok(()) } else { Err(fault.at(PointName::B(i / 2, i % 2))) }
        })?;
        job.memory.release(mark);
        Ok(())
    }
}

/// Has the cores run a kernel on `count` inputs in equal shares. `words` are those of an input and a result.
fn spread(
    job: &mut Job,
    kernel: Kernel,
    inputs: Place,
    count: usize,
    (input, output): (usize, usize),
) -> Result<Place, Error> {
    let (results, most) = (job.memory.output(count * output)?, (DATA_WORDS - TOTAL) / (input + output));
    let shares = count.div_ceil(most).next_multiple_of(job.schedule.cores()).min(count);
    for share in 0..shares {
        let (first, end) = (share * count / shares, (share + 1) * count / shares);
        let mut task = job.schedule.task();
        task.load(inputs + first * input, TOTAL, (end - first) * input);
        task.repeat(end - first, kernel, [TOTAL, 0, TOTAL + most * input]);
        task.store(TOTAL + most * input, results + first * output, (end - first) * output);
    }
    Ok(results)
}

/// The projected ciphertext's file, for one that has been [admitted](Projection::admit).
pub async fn project(
    job: &mut Job<'_>,
    projection: &Projection,
    view: &CiphertextView<'_>,
    timing: Timing,
) -> Result<Zeroizing<Vec<u8>>, Error> {
    let (shape, row_bytes) = (projection.shape(), AFFINE * job.microcode.width.bytes());
    let passes = match timing {
        Timing::Variable if shape.constant_time => return Err(Error::Policy { key: 1 }),
        Timing::Variable => 1,
        Timing::Constant => projection.weights.bits(),
    };
    let (staged, parts) = (Staged::new(job, view)?, parts(shape.columns, timing));
    staged.check(job, view)?;
    let mut projected = Zeroizing::new(Vec::with_capacity(shape.rows * row_bytes));
    let batch = (BATCH_TERMS / (shape.columns * passes).max(1)).max(1);
    for first in (0..shape.rows).step_by(batch) {
        job.checkpoint().await?;
        let (mark, rows) = (job.memory.mark(), first..shape.rows.min(first + batch));
        let sums = sum_parts(job, projection, &staged, &parts, rows.clone(), timing)?;
        let points = finish_rows(job, &parts, sums, rows.len())?;
        limbs::append(&mut projected, job.memory.read(points, rows.len() * AFFINE), rows.len() * row_bytes);
        job.memory.release(mark);
    }
    let (header, count) = (Header { setup: shape.projected, ..view.header() }, file::count_block(shape.rows));
    Ok(file::write(Kind::Ciphertext, header, &[&count, view.g1_gamma(), &projected])?.into())
}

/// Every row loads every point, so the parts take turns in global memory, which is quicker than DDR.
fn sum_parts(
    job: &mut Job,
    projection: &Projection,
    staged: &Staged,
    parts: &[Part],
    rows: Range<usize>,
    timing: Timing,
) -> Result<Place, Error> {
    let (sums, mut done) = (job.memory.output(rows.len() * parts.len() * SUM)?, 0);
    while done < parts.len() {
        let mark = job.memory.mark();
        let mut cached = |group: Group, columns: Range<usize>| {
            let (from, words) = (staged.column(group, columns.start), columns.len() * group.words());
            job.memory.global(words).inspect(|&global| job.schedule.copy(from.into(), global.into(), words))
        };
        let [g1_identity, g2_identity] = [Group::G1Pair, Group::G2Pair]
            .map(|group| cached(group, staged.n..staged.n + 1).unwrap_or(staged.column(group, staged.n)));
        let mut places: Vec<_> =
            parts[done..].iter().map_while(|part| cached(part.group, part.columns.clone())).collect();
        if places.is_empty() {
            places.extend(parts[done..].iter().map(|part| staged.column(part.group, part.columns.start)));
        }
        for row in rows.clone() {
            for (index, &elements) in (done..).zip(&places) {
                let (group, columns, mut task) = (parts[index].group, &parts[index].columns, job.schedule.task());
                let identity = if matches!(group, Group::G1Pair) { g1_identity } else { g2_identity };
                task.load(identity, TOTAL, group.words());
                if timing == Timing::Variable {
                    task.load(elements, REST, columns.len() * group.words());
                    projection.chains[row][index].apply(&mut task, &mut job.memory, None)?;
                } else {
                    let weights = row * staged.n + columns.start..row * staged.n + columns.end;
                    projection.weights.apply(
                        weights,
                        &mut task,
                        &mut job.memory,
                        Terms { group, elements, identity },
                    )?;
                }
                task.store(TOTAL, sums + ((row - rows.start) * parts.len() + index) * SUM, group.words());
            }
        }
        job.run()?;
        job.memory.release(mark);
        done += places.len();
    }
    Ok(sums)
}

/// Adds up each row's parts, and gives its four points in affine form.
fn finish_rows(job: &mut Job, parts: &[Part], sums: Place, rows: usize) -> Result<Place, Error> {
    // Each group's first part takes its total.
    let (mut totals, mut loops) = ([None; 2], Vec::with_capacity(parts.len()));
    for (part, address) in parts.iter().zip((REST..).step_by(SUM)) {
        let total = *totals[usize::from(matches!(part.group, Group::G2Pair))].get_or_insert(address);
        loops.extend((total != address).then_some((1, part.group.add(), [total, address, total])));
    }
    let [of_g1, of_g2] = totals.map(Option::unwrap_or_default);
    loops.push((1, Kernel::Affine, [of_g1, of_g2, TOTAL]));

    let points = job.memory.output(rows * AFFINE)?;
    for row in 0..rows {
        let mut task = job.schedule.task();
        task.load(sums + row * parts.len() * SUM, REST, parts.len() * SUM);
        run_all(&mut task, &mut job.memory, &loops)?;
        task.store(TOTAL, points + row * AFFINE, AFFINE);
    }
    job.run()?;
    Ok(points)
}
