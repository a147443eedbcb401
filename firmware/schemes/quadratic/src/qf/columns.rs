//! The columns of a ciphertext that is to be projected, from its file to the cores. Nothing here is secret.

use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

use scotopic_check::Kernel;
use scotopic_check::words::{AFFINE, COLUMN};
use scotopic_compute::Place;
use scotopic_isa::{Destination, LANES, Source};
use scotopic_protocol::{CiphertextView, Coordinate};

use super::buckets::{SPARE, TERM_WORDS, TERMS, Terms, pieces};
use crate::points::{INFINITY, Stager, says_zero};
use crate::{Error, Job, PointFault, PointName};

/// The columns that are prepared together. It is about a piece of a request's body.
pub const BLOCK: usize = 4 * LANES;
/// One call prepares two columns.
const PAIR: usize = 2 * AFFINE;
/// It pads an odd number of columns.
const NO_COLUMN: Coordinate = Coordinate { a: [INFINITY; 2], b: [INFINITY; 2] };

pub struct Columns {
    staged: Place,
    /// Where each block stands once it is prepared: in global memory, while there is room.
    blocks: Vec<Place>,
    /// For each chunk of columns, whether none of its points is infinity.
    is_finite: Vec<bool>,
    /// A word from each core.
    verdicts: Place,
}

fn name(column: usize, point: usize) -> PointName {
    if point < 2 { PointName::A(column, point) } else { PointName::B(column, point - 2) }
}

/// Says whether every point is finite. The generators stand in for those that are not.
fn stage_affine(stager: &mut Stager, column: usize, Coordinate { a, b }: Coordinate) -> Result<bool, Error> {
    let finite = [stager.affine_g1(a[0]), stager.affine_g1(a[1]), stager.affine_g2(b[0]), stager.affine_g2(b[1])];
    finite
        .into_iter()
        .enumerate()
        .try_fold(true, |all, (point, finite)| Ok(all & finite.map_err(|fault| fault.at(name(column, point)))?))
}

fn clear_verdicts(job: &mut Job) {
    job.schedule.copy(Source::Zero, Destination::Data { cores: job.schedule.all_cores(), address: SPARE as u32 }, 1);
}

impl Columns {
    pub fn new(job: &mut Job, n: usize) -> Result<Columns, Error> {
        let (staged, verdicts) = (job.memory.public(n.div_ceil(2) * PAIR)?, job.memory.public(job.schedule.cores())?);
        let place = |block: Range<usize>| {
            job.memory.global(block.len().div_ceil(2) * PAIR).unwrap_or(staged + block.start * AFFINE)
        };
        let blocks = pieces(0..n, BLOCK).map(place).collect();
        clear_verdicts(job);
        Ok(Columns { staged, blocks, is_finite: vec![true; n.div_ceil(LANES)], verdicts })
    }

    /// Stages a block, and has the cores check that its points are on their curves.
    pub fn prepare(&mut self, job: &mut Job, view: &CiphertextView, block: Range<usize>) -> Result<(), Error> {
        let (staged, pairs) = (self.staged + block.start * AFFINE, block.len().div_ceil(2));
        let mut stager = Stager::new(job.microcode, job.memory.fill(staged, pairs * PAIR));
        for (column, coordinate) in block.clone().zip(view.coordinates_from(block.start)) {
            self.is_finite[column / LANES] &= stage_affine(&mut stager, column, coordinate)?;
        }
        if block.len() % 2 == 1 {
            stage_affine(&mut stager, block.end, NO_COLUMN)?;
        }
        for share in pieces(0..pairs, pairs.div_ceil(job.schedule.cores()).min(TERM_WORDS / PAIR)) {
            let mut task = job.schedule.task();
            task.load(staged + share.start * PAIR, TERMS, share.len() * PAIR);
            task.repeat(share.len(), Kernel::Prepare, [TERMS, 0, SPARE]);
            task.store(TERMS, self.blocks[block.start / BLOCK] + share.start * PAIR, share.len() * PAIR);
        }
        job.schedule.barrier();
        for core in (0..job.schedule.cores()).filter(|_| block.end == view.n()) {
            job.schedule.copy(
                Source::Data { core: core as u8, address: SPARE as u32 },
                (self.verdicts + core).into(),
                1,
            );
        }
        Ok(())
    }

    /// A chunk with a point at infinity, which no encryption gives, takes the slower projective form.
    pub fn terms(&self, job: &mut Job, view: &CiphertextView, chunk: Range<usize>) -> Result<Terms, Error> {
        if self.is_finite[chunk.start / LANES] {
            let place = self.blocks[chunk.start / BLOCK] + chunk.start % BLOCK * AFFINE;
            return Ok(Terms { place, words: AFFINE, add: Kernel::ColumnAddAffine });
        }
        let place = job.memory.public(chunk.len() * COLUMN)?;
        let mut stager = Stager::new(job.microcode, job.memory.fill(place, chunk.len() * COLUMN));
        for (column, Coordinate { a, b }) in chunk.clone().zip(view.coordinates_from(chunk.start)) {
            let staged = [stager.g1(a[0]), stager.g1(a[1]), stager.projective_g2(b[0]), stager.projective_g2(b[1])];
            staged
                .into_iter()
                .enumerate()
                .try_for_each(|(point, staged)| staged.map_err(|fault| fault.at(name(column, point))))?;
        }
        Ok(Terms { place, words: COLUMN, add: Kernel::ColumnAdd })
    }

    /// Reads the verdicts, once every block has run. Only if there is a fault does it look for its point.
    pub fn check(&self, job: &mut Job, view: &CiphertextView) -> Result<(), Error> {
        if says_zero(job.memory.read(self.verdicts, job.schedule.cores())) {
            return Ok(());
        }
        let columns: Vec<_> = view.coordinates().collect();
        let column = first_off_curve(job, &columns)?;
        let alone = [0, 1, 2, 3].map(|point| {
            let mut points = [INFINITY; 4];
            points[point] = [columns[column].a, columns[column].b][point / 2][point % 2];
            Coordinate { a: [points[0], points[1]], b: [points[2], points[3]] }
        });
        Err(PointFault::OffCurve.at(name(column, first_off_curve(job, &alone)?)))
    }
}

fn first_off_curve(job: &mut Job, columns: &[Coordinate]) -> Result<usize, Error> {
    // Each has a pair to itself, and then a verdict of zero.
    const TRIAL: usize = PAIR + 1;
    let (staged, limbs) = job.memory.zeroed(columns.len() * TRIAL)?;
    for (column, limbs) in columns.iter().zip(limbs.chunks_exact_mut(TRIAL * job.microcode.width.limbs())) {
        let mut stager = Stager::new(job.microcode, limbs);
        [*column, NO_COLUMN].into_iter().try_for_each(|column| stage_affine(&mut stager, 0, column).map(drop))?;
    }
    let verdicts = job.memory.output(columns.len())?;
    for index in 0..columns.len() {
        let mut task = job.schedule.task();
        task.load(staged + index * TRIAL, TERMS, TRIAL);
        task.run(Kernel::Prepare, [TERMS, 0, TERMS + PAIR]);
        task.store(TERMS + PAIR, verdicts + index, 1);
    }
    let verdicts = job.fetch(verdicts, columns.len())?;
    let first =
        verdicts.iter().position(|&limb| limb != 0).ok_or_else(|| Error::SelfTest(job.microcode.curve.clone()))?;
    Ok(first / job.microcode.width.limbs())
}
