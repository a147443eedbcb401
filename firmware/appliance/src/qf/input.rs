//! A ciphertext in the DMA window, and the checks of its points.

use scotopic_check::Kernel;
use scotopic_check::words::{FP12, G1, G2, G2_VERDICT};
use scotopic_protocol::CiphertextView;

use super::layout::{REST, TOTAL};
use crate::fabric::Fabric;
use crate::job::{Job, Place, Task};
use crate::{Error, PointName, points};

/// G1 points that one task checks.
const CHECK_BATCH: usize = 16;

pub struct Input {
    pub n: usize,
    /// Two points for each coordinate, then g1_gamma, then two points at infinity.
    pub a: Place,
    b: Place,
    residuals: Place,
    verdicts: Place,
}

impl Input {
    /// With `reused`, every column will load all the G1 points, so they go to global memory if they fit.
    pub fn stage<F: Fabric>(job: &mut Job<F>, view: &CiphertextView, reused: bool) -> Result<Input, Error> {
        let (pack, n) = (job.pack, view.n());
        let a_words = (2 * n + 3) * G1;
        let staged = job.memory.stage_with(a_words + 2 * n * G2, |words| {
            let (a, b) = words.split_at_mut(a_words);
            let (a, b) = (a.as_chunks_mut::<G1>().0, b.as_chunks_mut::<G2>().0);
            points::stage_g1(pack, view.g1_gamma(), &mut a[2 * n]).map_err(|fault| fault.at(PointName::Gamma))?;
            a[2 * n + 1..].fill(points::G1_INFINITY);
            let slots = a.as_chunks_mut::<2>().0.iter_mut().zip(b.as_chunks_mut::<2>().0);
            for (i, (coordinate, (a, b))) in view.coordinates().zip(slots).enumerate() {
                for k in 0..2 {
                    points::stage_g1(pack, coordinate.a[k], &mut a[k]).map_err(|fault| fault.at(PointName::A(i, k)))?;
                    points::stage_g2(pack, coordinate.b[k], &mut b[k]).map_err(|fault| fault.at(PointName::B(i, k)))?;
                }
            }
            Ok(())
        })?;
        let a = reused.then(|| job.memory.global(a_words)).flatten().map_or(staged, |global| {
            job.schedule.copy(staged.into(), global.into(), a_words);
            global
        });
        let (residuals, verdicts) = (job.memory.output(2 * n + 1)?, job.memory.output(2 * n * G2_VERDICT)?);
        Ok(Input { n, a, b: staged + a_words, residuals, verdicts })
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

    pub fn schedule_g1_checks<F: Fabric>(&self, job: &mut Job<F>) {
        const RESULTS: usize = REST + CHECK_BATCH * G1;
        let count = 2 * self.n + 1;
        for first in (0..count).step_by(CHECK_BATCH) {
            let size = CHECK_BATCH.min(count - first);
            let mut task = job.schedule.task();
            task.load(self.a + first * G1, REST, size * G1);
            task.repeat(size, Kernel::G1Check, [REST, 0, RESULTS]);
            task.store(RESULTS, self.residuals + first, size);
        }
    }

    /// Reads the verdicts, once the G1 checks and a loop for every column have run.
    pub fn check<F: Fabric>(&self, job: &mut Job<F>) -> Result<(), Error> {
        for (i, residual) in job.memory.read(self.residuals, 2 * self.n + 1).iter().enumerate() {
            let name = || if i == 2 * self.n { PointName::Gamma } else { PointName::A(i / 2, i % 2) };
            points::check_g1(residual).map_err(|fault| fault.at(name()))?;
        }
        let verdicts = job.memory.read(self.verdicts, 2 * self.n * G2_VERDICT);
        for (i, verdict) in verdicts.as_chunks::<G2_VERDICT>().0.iter().enumerate() {
            points::check_g2(verdict).map_err(|fault| fault.at(PointName::B(i / 2, i % 2)))?;
        }
        Ok(())
    }
}
