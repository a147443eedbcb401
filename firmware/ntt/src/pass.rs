//! One pass over DDR, by teams of cores that take turns at the sequencer.
//!
//! A tile fills a core's memory. So the buffers of double buffering are whole teams: while one loads and another
//! stores, the others compute. The members of a team share what they load, by
//! broadcast. If a task has more members than the fabric has cores, they take their turns in waves.

use alloc::vec::Vec;
use core::ops::Range;

use scotopic_check::Microcode;
use scotopic_compute::{Error, Place};
use scotopic_isa::{Destination, Instruction};

use crate::queue::{Queue, merge};
use crate::team::{Context, Exchange, Routine, Team};
use crate::{Prime, Transform};

/// A kernel's number, how often it repeats, and its arguments.
pub type Invocation = (usize, usize, [usize; 3]);

pub struct Pass<'t> {
    pub transform: &'t mut Transform,
    /// Cores in a team.
    size: usize,
    queues: Vec<Queue>,
    tasks: usize,
    contexts: Vec<Context>,
    lists: Vec<u64>,
    routines: Vec<(Vec<Invocation>, Routine)>,
    /// For each team, where an exchange between waves waits.
    between_waves: Vec<Place>,
}

impl<'t> Pass<'t> {
    /// For tasks of at most so many members.
    pub fn new(transform: &'t mut Transform, members: usize) -> Pass<'t> {
        let cores = transform.job.schedule.cores();
        let size = members.clamp(1, cores);
        let queues = (0..cores / size).map(|_| Queue::new(size)).collect();
        let (contexts, lists, routines, between_waves) = Default::default();
        Pass { transform, size, queues, tasks: 0, contexts, lists, routines, between_waves }
    }

    /// Returns the context's number. They count up from zero.
    pub fn context(&mut self, prime: &Prime, lane: &[u64], address: usize, words: &[u64]) -> Result<usize, Error> {
        let place = self.transform.job.memory.stage(&[prime.modulus, lane, words].concat())?;
        let limbs = self.transform.library.width.limbs();
        self.contexts.push(Context { place, lane_words: lane.len() / limbs, address, words: words.len() / limbs });
        Ok(self.contexts.len() - 1)
    }

    pub fn routine(&mut self, calls: &[Invocation]) -> Routine {
        if let Some(&(_, routine)) = self.routines.iter().find(|(known, _)| known == calls) {
            return routine;
        }
        let library = self.transform.library;
        let mut routine = Routine { entry: self.next_entry(), cycles: 0 };
        for &(kernel, count, arguments) in calls {
            self.lists.push(Instruction::Call(library.call(kernel, arguments).times(count)).encode());
            routine.cycles += count as u64 * library.cycles(kernel);
        }
        self.lists.push(Instruction::Ret { strides: [0; 3] }.encode());
        self.routines.push((calls.into(), routine));
        routine
    }

    fn next_entry(&self) -> u16 {
        (2 * self.transform.library.first_free_row() + self.lists.len()) as u16
    }

    /// Adds code of the caller's own to the lists, and gives its entry.
    pub fn list(&mut self, code: impl IntoIterator<Item = Instruction>) -> u16 {
        let entry = self.next_entry();
        self.lists.extend(code.into_iter().map(Instruction::encode));
        entry
    }

    /// A task for members with these contexts.
    pub fn task(&mut self, contexts: Range<usize>, mut work: impl FnMut(&mut Team)) {
        self.waves(&contexts, contexts.len(), &mut work);
        self.tasks += 1;
    }

    /// A task whose members exchange words between `before` and `after`. Only the receivers do the latter, and they
    /// are told whether they still hold all else that `before` left.
    pub fn exchanging_task(
        &mut self,
        contexts: Range<usize>,
        mut before: impl FnMut(&mut Team),
        exchange: Exchange,
        mut after: impl FnMut(&mut Team, bool),
    ) -> Result<(), Error> {
        let (Exchange { address, words, receivers }, members) = (exchange, contexts.len());
        if members <= self.size {
            let swap = self.transform.swap;
            self.task(contexts, |team| {
                before(team);
                team.exchange(exchange, swap);
                team.members.end = receivers;
                after(team, true);
            });
            return Ok(());
        }
        if self.between_waves.is_empty() {
            self.between_waves = self.transform.places(self.queues.len(), members * members * words)?;
        }
        let waiting = self.between_waves[self.tasks % self.queues.len()];
        self.waves(&contexts, members, &mut |team| {
            before(team);
            for (from, to) in team.members().flat_map(|from| (0..receivers).map(move |to| (from, to))) {
                team.store(from, address + to * words, waiting + (to * members + from) * words, words);
            }
        });
        self.waves(&contexts, receivers, &mut |team| {
            team.members().for_each(|to| team.load(to, waiting + to * members * words, address, members * words));
            after(team, false);
        });
        self.tasks += 1;
        Ok(())
    }

    fn waves(&mut self, contexts: &Range<usize>, members: usize, work: &mut impl FnMut(&mut Team)) {
        let index = self.tasks % self.queues.len();
        for first in (0..members).step_by(self.size) {
            let members = first..members.min(first + self.size);
            let mut team = Team { queue: &mut self.queues[index], first_core: index * self.size, members };
            team.members().for_each(|member| team.switch_context(member, contexts.start + member, &self.contexts));
            work(&mut team);
        }
    }

    /// Adds its commands to the job.
    pub fn end(mut self) -> Result<(), Error> {
        let Transform { job, library, .. } = self.transform;
        if !self.lists.is_empty() {
            let rows = self.lists.len().div_ceil(2);
            self.lists.resize(self.lists.len().next_multiple_of(library.width.limbs()), 0);
            let (lists, cores) = (job.memory.stage(&self.lists)?, job.schedule.all_cores());
            job.schedule.copy(
                lists.into(),
                Destination::Program { cores, address: library.first_free_row() as u32 },
                rows,
            );
        }
        merge(&mut self.queues, |commands, cycles| job.schedule.append(commands, cycles));
        Ok(())
    }
}
