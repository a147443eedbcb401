//! The pass over rows. A team takes one row of every polynomial, and each member a slot of it.

use alloc::vec::Vec;
use core::ops::Range;

use scotopic_compute::{Error, Place};
use scotopic_ntt_kernels::words::{FOLD, FORWARD, INVERSE, POWERS, SEED_WORDS, SEEDS, UNFOLD, slot};
use scotopic_ntt_kernels::{Kernel, MEMBERS, ROW, SLOT, TILE};

use crate::pass::{Invocation, Pass};
use crate::team::{Exchange, Routine, Team};
use crate::{Rows, Tiles, Transform};

/// What each member does with its seven slots. A spectrum is a polynomial that is transformed down to blocks.
#[derive(Clone, Copy)]
pub enum Step<'a> {
    /// Puts the spectrum in a slot. It overwrites the next three.
    Take(&'a Rows, usize),
    /// Loads what [`Step::Store`] stored from as many slots.
    Load {
        from: Place,
        slot: usize,
        count: usize,
    },
    /// The spectra take the degree times `count` words.
    Store {
        slot: usize,
        count: usize,
        to: Place,
    },
    /// The slot `to` is neither `a` nor `b`.
    Multiply {
        to: usize,
        a: usize,
        b: usize,
    },
    Accumulate {
        to: usize,
        a: usize,
        b: usize,
    },
    /// Another kernel of the library, on these addresses.
    Run(usize, [usize; 3]),
}

/// Work modulo one prime.
pub struct Sweep<'a> {
    pub prime: usize,
    pub steps: Vec<Step<'a>>,
    /// The slots that are then transformed back: at most four, from one of the first four on.
    pub results: Range<usize>,
}

/// A step's transfer, and the routine that runs before the next transfer.
type Stage<'a> = (Step<'a>, Option<Routine>);

impl Transform {
    /// Returns the results of each sweep.
    pub fn rows(&mut self, sweeps: &[Sweep]) -> Result<Vec<Vec<Tiles>>, Error> {
        let (matrix, limbs, primes) = (self.matrix, self.library.width.limbs(), self.tables.primes);
        let (mut pass, mut all) = (Pass::new(self, MEMBERS), Vec::new());
        for (index, sweep) in sweeps.iter().enumerate() {
            let prime = &primes[sweep.prime];
            let powers = prime.powers.map(|powers| &powers[..(SEEDS - POWERS) / 2 * limbs]).concat();
            for member in prime.members.chunks(prime.members.len() / MEMBERS) {
                pass.context(prime, member, POWERS, &powers)?;
            }
            let seeds = matrix.rows() * SEED_WORDS * limbs;
            let seeds = pass.transform.job.memory.stage(&prime.rows[seeds..2 * seeds])?;
            let results = sweep.results.clone().map(|_| pass.transform.places(matrix.tiles(), TILE).map(Tiles));
            let results: Vec<_> = results.collect::<Result<_, _>>()?;
            let (stages, address) = (stages(&mut pass, sweep), slot(sweep.results.start));
            let unfold = pass.routine(&[(Kernel::Unfold.index(), 1, [address, UNFOLD, 0])]);
            let spans = Vec::from_iter((0..matrix.tiles()).map(|tile| matrix.columns_of(tile)));
            for row in 0..matrix.rows() {
                let contexts = index * MEMBERS..(index + 1) * MEMBERS;
                let seed = |team: &mut Team| team.broadcast(seeds + row * SEED_WORDS, SEEDS, SEED_WORDS);
                let work = |team: &mut Team| {
                    seed(team);
                    stages.iter().for_each(|stage| perform(team, stage, row));
                };
                if results.is_empty() {
                    pass.task(contexts, work);
                    continue;
                }
                let exchange = Exchange { address, words: SLOT, receivers: results.len() };
                pass.exchanging_task(contexts, work, exchange, |team, seeded| {
                    if !seeded {
                        seed(team);
                    }
                    team.run(unfold);
                    let offset = row * matrix.columns();
                    for member in team.members() {
                        for (&to, &(column, width)) in results[member].0.iter().zip(&spans) {
                            team.store(member, address + column, to + offset, width);
                        }
                    }
                })?;
            }
            all.push(results);
        }
        pass.end().map(|()| all)
    }
}

/// The first step must be a transfer.
fn stages<'a>(pass: &mut Pass, sweep: &Sweep<'a>) -> Vec<Stage<'a>> {
    let call = |kernel: Kernel, arguments| (kernel.index(), 1, arguments);
    let mut stages: Vec<(Step, Vec<Invocation>)> = Vec::new();
    for &step in &sweep.steps {
        if matches!(step, Step::Take(..) | Step::Load { .. } | Step::Store { .. }) {
            stages.push((step, Vec::from_iter(stages.is_empty().then(|| call(Kernel::Twiddles, [0, 0, FOLD])))));
        }
        let Some((_, calls)) = stages.last_mut() else { continue };
        match step {
            Step::Take(_, to) => {
                calls.extend([Kernel::Fold, Kernel::Split].map(|kernel| call(kernel, [slot(to), FORWARD, 0])))
            }
            Step::Multiply { to, a, b } => calls.push(call(Kernel::Multiply, [a, b, to].map(slot))),
            Step::Accumulate { to, a, b } => calls.push(call(Kernel::Accumulate, [a, b, to].map(slot))),
            Step::Run(kernel, arguments) => calls.push((kernel, 1, arguments)),
            Step::Load { .. } | Step::Store { .. } => {}
        }
    }
    if let Some((_, calls)) = stages.last_mut() {
        calls.extend(sweep.results.clone().map(|result| call(Kernel::Merge, [slot(result), INVERSE, 0])));
    }
    stages.into_iter().map(|(step, calls)| (step, (!calls.is_empty()).then(|| pass.routine(&calls)))).collect()
}

fn perform(team: &mut Team, &(step, routine): &Stage, row: usize) {
    let offset = |member: usize, count: usize| (row * MEMBERS + member) * count * SLOT;
    match step {
        Step::Take(rows, to) => team.broadcast(rows.0[row], slot(to), ROW),
        Step::Load { from, slot: to, count } => {
            team.members().for_each(|member| team.load(member, from + offset(member, count), slot(to), count * SLOT));
        }
        Step::Store { slot: from, count, to } => {
            team.members().for_each(|member| team.store(member, slot(from), to + offset(member, count), count * SLOT));
        }
        Step::Multiply { .. } | Step::Accumulate { .. } | Step::Run(..) => {}
    }
    routine.into_iter().for_each(|routine| team.run(routine));
}
