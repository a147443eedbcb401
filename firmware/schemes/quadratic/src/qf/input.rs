//! The points of a decryption's Miller loops, and their checks.

use scotopic_check::Kernel;
use scotopic_check::words::{FP12, G1, G1_VERDICT, G2, G2_VERDICT};
use scotopic_compute::Place;
use scotopic_protocol::CiphertextView;

use super::layout::{REST, TOTAL};
use crate::points::{INFINITY, Stager};
use crate::{Error, Job, PointName, Task, points};

/// A task checks at most this many pairs of G1 points, and fewer if they would take more than these cycles.
const CHECK_BATCH: usize = 8;
const CHECK_CYCLES: u64 = 1000;

pub struct Input {
    pub n: usize,
    /// Two points for each coordinate.
    pub a: Place,
    b: Place,
    /// g1_gamma, then two points at infinity.
    pub gamma: Place,
    g1_test: Kernel,
    /// On each point of `a` that is tested, then on g1_gamma and on infinity.
    g1_verdicts: Place,
    origin: Origin,
}

#[derive(Clone, Copy)]
pub enum Origin {
    Request {
        g2_verdicts: Place,
    },
    /// With the identity of Fp12. Clearing the cofactor has multiplied `b` by a constant, and no point may be tested.
    Projection {
        one: Place,
    },
}

impl Input {
    /// With `reused`, every column will load all the G1 points, so they go to global memory if they fit.
    pub fn stage(job: &mut Job, view: &CiphertextView, g1_test: Kernel, reused: bool) -> Result<Input, Error> {
        let (n, a_words) = (view.n(), (2 * view.n() + 3) * G1);
        let staged = job.memory.public(a_words + 2 * n * G2)?;
        let mut stager = Stager::new(job.microcode, job.memory.fill(staged, a_words + 2 * n * G2));
        for (i, point) in view.coordinates().flat_map(|coordinate| coordinate.a).enumerate() {
            stager.g1(point).map_err(|fault| fault.at(PointName::A(i / 2, i % 2)))?;
        }
        stage_gamma(&mut stager, view)?;
        for (i, point) in view.coordinates().flat_map(|coordinate| coordinate.b).enumerate() {
            stager.g2(point).map_err(|fault| fault.at(PointName::B(i / 2, i % 2)))?;
        }
        let a = reused.then(|| job.memory.global(a_words)).flatten().map_or(staged, |global| {
            job.schedule.copy(staged.into(), global.into(), a_words);
            global
        });
        let g1_verdicts = job.memory.public((2 * n + 2) * G1_VERDICT)?;
        let origin = Origin::Request { g2_verdicts: job.memory.public(2 * n * G2_VERDICT)? };
        Ok(Input { n, a, b: staged + a_words, gamma: a + 2 * n * G1, g1_test, g1_verdicts, origin })
    }

    /// The `n` coordinates that a projection of this ciphertext has left.
    pub fn projected(job: &mut Job, view: &CiphertextView, n: usize, [a, b]: [Place; 2]) -> Result<Input, Error> {
        let (gamma, g1_verdicts) = (job.memory.public(3 * G1)?, job.memory.public(2 * G1_VERDICT)?);
        stage_gamma(&mut Stager::new(job.microcode, job.memory.fill(gamma, 3 * G1)), view)?;
        let origin = Origin::Projection { one: job.memory.stage_public(job.microcode.identity())? };
        Ok(Input { n, a, b, gamma, g1_test: Kernel::G1OnCurve, g1_verdicts, origin })
    }

    pub fn origin(&self) -> Origin {
        self.origin
    }

    pub fn infinities(&self) -> Place {
        self.gamma + G1
    }

    /// The coordinates whose points came with the request.
    fn tested(&self) -> usize {
        if matches!(self.origin, Origin::Request { .. }) { self.n } else { 0 }
    }

    /// Stores the Miller function of the core's two points and this column's two, at the column's
    /// index in `functions`. With `verdicts`, it also keeps what the loop found out about them.
    pub fn miller_loop(&self, task: &mut Task, column: usize, functions: Place, verdicts: bool) {
        const RESULT: usize = REST + 2 * G2;
        task.load(self.b + 2 * column * G2, REST, 2 * G2);
        task.run(Kernel::MillerLoop, [TOTAL, REST, RESULT]);
        task.store(RESULT, functions + column * FP12, FP12);
        if let (true, Origin::Request { g2_verdicts }) = (verdicts, self.origin) {
            task.store(RESULT + FP12, g2_verdicts + 2 * column * G2_VERDICT, 2 * G2_VERDICT);
        }
    }

    pub fn schedule_g1_checks(&self, job: &mut Job) {
        const RESULTS: usize = REST + 2 * CHECK_BATCH * G1;
        let batch = ((CHECK_CYCLES / job.microcode.profile(self.g1_test).cycles()) as usize).clamp(1, CHECK_BATCH);
        // Where there are any such coordinates, g1_gamma follows them.
        let points = if self.tested() > 0 { self.a } else { self.gamma };
        for first in (0..=self.tested()).step_by(batch) {
            let size = batch.min(self.tested() + 1 - first);
            let mut task = job.schedule.task();
            task.load(points + 2 * first * G1, REST, 2 * size * G1);
            task.repeat(size, self.g1_test, [REST, 0, RESULTS]);
            task.store(RESULTS, self.g1_verdicts + 2 * first * G1_VERDICT, 2 * size * G1_VERDICT);
        }
    }

    /// Reads the verdicts, once the G1 checks and a loop for every column have run.
    pub fn check(&self, job: &mut Job) -> Result<(), Error> {
        let name = |i| if i == 2 * self.tested() { PointName::Gamma } else { PointName::A(i / 2, i % 2) };
        let verdicts = job.memory.read(self.g1_verdicts, (2 * self.tested() + 1) * G1_VERDICT);
        points::check_g1(job.microcode, verdicts, |i, fault| Err(fault.at(name(i))))?;
        let Origin::Request { g2_verdicts } = self.origin else { return Ok(()) };
        let verdicts = job.memory.read(g2_verdicts, 2 * self.n * G2_VERDICT);
        points::check_g2(job.microcode, verdicts, |i, fault| Err(fault.at(PointName::B(i / 2, i % 2))))
    }
}

fn stage_gamma(stager: &mut Stager, view: &CiphertextView) -> Result<(), Error> {
    let points = [view.g1_gamma(), INFINITY, INFINITY];
    points.into_iter().try_for_each(|point| stager.g1(point).map_err(|fault| fault.at(PointName::Gamma)))
}
