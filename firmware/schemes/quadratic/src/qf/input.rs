//! A ciphertext in the DMA window, and the checks of its points.

use scotopic_check::Kernel;
use scotopic_check::words::{FP12, G1, G1_VERDICT, G2, G2_VERDICT};
use scotopic_compute::Place;
use scotopic_protocol::CiphertextView;

use super::layout::{REST, TOTAL};
use crate::points::{INFINITY, Stager};
use crate::{Error, Job, PointFault, PointName, Task, points};

/// A task checks at most this many pairs of G1 points, and fewer if they would take more than these cycles.
const CHECK_BATCH: usize = 8;
const CHECK_CYCLES: u64 = 1000;

pub struct Input {
    pub n: usize,
    /// Two points for each coordinate, then g1_gamma, then two points at infinity.
    pub a: Place,
    b: Place,
    g1_verdicts: Place,
    verdicts: Place,
}

impl Input {
    /// With `reused`, every column will load all the G1 points, so they go to global memory if they fit.
    pub fn stage(job: &mut Job, view: &CiphertextView, reused: bool) -> Result<Input, Error> {
        let (pack, n) = (job.microcode, view.n());
        let a_words = (2 * n + 3) * G1;
        let (staged, words) = job.memory.input(a_words + 2 * n * G2)?;
        let mut stager = Stager::new(pack, words);
        stage_a(&mut stager, view)?;
        for point in [view.g1_gamma(), INFINITY, INFINITY] {
            stager.g1(point).map_err(|fault| fault.at(PointName::Gamma))?;
        }
        stage_b(view, |point| stager.g2(point))?;
        let a = reused.then(|| job.memory.global(a_words)).flatten().map_or(staged, |global| {
            job.schedule.copy(staged.into(), global.into(), a_words);
            global
        });
        let (g1_verdicts, verdicts) =
            (job.memory.output((2 * n + 2) * G1_VERDICT)?, job.memory.output(2 * n * G2_VERDICT)?);
        Ok(Input { n, a, b: staged + a_words, g1_verdicts, verdicts })
    }

    pub fn gamma(&self) -> Place {
        self.a + 2 * self.n * G1
    }

    pub fn infinities(&self) -> Place {
        self.gamma() + G1
    }

    /// Stores the Miller function of the core's two points and this column's two, at the column's
    /// index in `functions`. With `verdicts`, it also keeps what the loop found out about them.
    pub fn miller_loop(&self, task: &mut Task, column: usize, functions: Place, verdicts: bool) {
        const RESULT: usize = REST + 2 * G2;
        task.load(self.b + 2 * column * G2, REST, 2 * G2);
        task.run(Kernel::MillerLoop, [TOTAL, REST, RESULT]);
        task.store(RESULT, functions + column * FP12, FP12);
        if verdicts {
            task.store(RESULT + FP12, self.verdicts + 2 * column * G2_VERDICT, 2 * G2_VERDICT);
        }
    }

    pub fn schedule_g1_checks(&self, job: &mut Job) {
        const RESULTS: usize = REST + 2 * CHECK_BATCH * G1;
        let batch = ((CHECK_CYCLES / job.microcode.profile(Kernel::G1Check).cycles()) as usize).clamp(1, CHECK_BATCH);
        for first in (0..=self.n).step_by(batch) {
            let size = batch.min(self.n + 1 - first);
            let mut task = job.schedule.task();
            task.load(self.a + 2 * first * G1, REST, 2 * size * G1);
            task.repeat(size, Kernel::G1Check, [REST, 0, RESULTS]);
            task.store(RESULTS, self.g1_verdicts + 2 * first * G1_VERDICT, 2 * size * G1_VERDICT);
        }
    }

    /// Reads the verdicts, once the G1 checks and a loop for every column have run.
    pub fn check(&self, job: &mut Job) -> Result<(), Error> {
        let name = |i| if i == 2 * self.n { PointName::Gamma } else { PointName::A(i / 2, i % 2) };
        let verdicts = job.memory.read(self.g1_verdicts, (2 * self.n + 1) * G1_VERDICT);
        points::check_g1(job.microcode, verdicts, |i, fault| Err(fault.at(name(i))))?;
        let verdicts = job.memory.read(self.verdicts, 2 * self.n * G2_VERDICT);
        points::check_g2(job.microcode, verdicts, |i, fault| Err(fault.at(PointName::B(i / 2, i % 2))))
    }
}

pub fn stage_a(stager: &mut Stager, view: &CiphertextView) -> Result<(), Error> {
    let points = view.coordinates().flat_map(|coordinate| coordinate.a);
    points.enumerate().try_for_each(|(i, point)| stager.g1(point).map_err(|fault| fault.at(PointName::A(i / 2, i % 2))))
}

pub fn stage_b(view: &CiphertextView, mut stage: impl FnMut(&[u8]) -> Result<(), PointFault>) -> Result<(), Error> {
    let points = view.coordinates().flat_map(|coordinate| coordinate.b);
    points.enumerate().try_for_each(|(i, point)| stage(point).map_err(|fault| fault.at(PointName::B(i / 2, i % 2))))
}
