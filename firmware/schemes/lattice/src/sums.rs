//! Sums modulo q. They are bound by DDR, so one core's results leave between the loads of a later one.

use alloc::vec::Vec;

use scotopic_check::Microcode;
use scotopic_compute::{Error, Job, Place};
use scotopic_isa::{Command, Destination, Source};
use scotopic_lattice_kernels::{Domain, Kernel, SUMMANDS};
use scotopic_ntt_kernels::words::{DATA, SHARED};

use crate::ring::Ring;

impl Ring {
    /// Adds the second of each two polynomials to the first. They are in planes.
    pub fn add(&self, job: &mut Job<'static>, pairs: &[[Place; 2]]) -> Result<(), Error> {
        let (padded, tasks) = (self.matrix.padded(), self.matrix.padded() / SUMMANDS);
        let part =
            |task: usize, word| pairs[task / tasks].map(|place| place + (word * padded + task % tasks * SUMMANDS));
        self.add_parts(job, Kernel::Add, tasks * pairs.len(), part)
    }

    /// The same for two arrays of so many times [`SUMMANDS`] coefficients, each with its words together.
    pub fn add_factors(&self, job: &mut Job<'static>, pair: [Place; 2], tasks: usize) -> Result<(), Error> {
        let part = |task, word| pair.map(|place| place + (task * self.shape.words + word) * SUMMANDS);
        self.add_parts(job, Kernel::AddFactors, tasks, part)
    }

    /// A task has a part of [`SUMMANDS`] words for each word of a coefficient.
    fn add_parts(
        &self,
        job: &mut Job<'static>,
        kernel: Kernel,
        tasks: usize,
        part: impl Fn(usize, usize) -> [Place; 2],
    ) -> Result<(), Error> {
        job.broadcast(&self.shared[..self.shape.layout().negated.end * self.width.limbs()], SHARED)?;
        let (words, cores) = (self.shape.words, job.schedule.cores());
        let (behind, address) = (cores / 2, |index: usize| DATA + index * SUMMANDS);
        let copy = |from, to| Command::Copy { from, to, length: SUMMANDS as u16 }.encode();
        let store = |task: usize, word| {
            copy(Source::Data { core: (task % cores) as u8, address: address(word) as u32 }, part(task, word)[0].into())
        };
        let call = job.microcode.call(kernel.number(Domain::Blocks), [DATA, address(words), 0]);
        let mut commands = Vec::with_capacity((3 * words + 1) * tasks);
        for task in 0..tasks {
            let cores = 1 << (task % cores);
            let load =
                |from: Place, index| copy(from.into(), Destination::Data { cores, address: address(index) as u32 });
            for word in 0..words {
                let [sum, term] = part(task, word);
                commands.push(load(sum, word));
                commands.extend(task.checked_sub(behind).filter(|_| behind > 0).map(|earlier| store(earlier, word)));
                commands.push(load(term, words + word));
            }
            commands.push(Command::Run { cores, call }.encode());
            commands.extend((0..words).filter(|_| behind == 0).map(|word| store(task, word)));
        }
        let last = tasks.saturating_sub(behind)..tasks;
        commands.extend(last.flat_map(|task| (0..words).map(move |word| store(task, word))));
        let computing = job.microcode.cycles(kernel.number(Domain::Blocks)) * tasks.div_ceil(behind.max(1)) as u64;
        job.schedule.append(&commands, computing.max((3 * words * tasks * SUMMANDS) as u64));
        Ok(())
    }
}
