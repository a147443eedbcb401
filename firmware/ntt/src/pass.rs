//! One pass over DDR, by teams of cores that take turns at the sequencer.
//!
//! A core cannot compute while a copy names it, and there is one copy at a time. So the buffers of double buffering
//! are whole teams: while one loads or stores, the others compute. The members of a team share what they load, by
//! broadcast. If a task has more members than the fabric has cores, they take their turns in waves.

use alloc::vec::Vec;
use core::ops::Range;

use scotopic_check::Microcode;
use scotopic_compute::{Error, Place};
use scotopic_isa::sequencer::{CORE_FINISH, CORE_START, DDR_READ, DDR_WRITE, ON_CHIP, RUN};
use scotopic_isa::{Beat, Call, Command, Destination, Instruction, MODULUS_ROWS, Operand, Source};
use scotopic_ntt_kernels::words::LANE;

use crate::{Prime, Transform};

/// So many cycles of waiting weigh as much as one of copying.
const PATIENCE: u64 = 4;

/// A kernel's number, how often it repeats, and its arguments.
pub type Invocation = (usize, usize, [usize; 3]);

/// A list of calls behind the library.
#[derive(Clone, Copy)]
pub struct Routine {
    entry: u16,
    cycles: u64,
}

/// What a member holds from task to task.
#[derive(Clone, Copy)]
struct Kit {
    /// The modulus, then words for [`LANE`], then words for `address`.
    place: Place,
    lane_words: usize,
    address: usize,
    words: usize,
}

/// A transposition: member j's part i becomes what member i had as its part j.
#[derive(Clone, Copy)]
pub struct Exchange {
    pub address: usize,
    /// Of a part.
    pub words: usize,
    /// The first so many members receive.
    pub receivers: usize,
}

/// Commands that no other team's come between.
#[derive(Clone, Copy)]
struct Turn {
    end: usize,
    /// The cycles for which it holds the sequencer, and those for which the team then computes.
    transfers: u64,
    computing: u64,
    /// The transfers from its start until the team next computes.
    delay: u64,
}

/// The commands of one team.
#[derive(Default)]
struct Queue {
    commands: Vec<Beat>,
    turns: Vec<Turn>,
    /// Of the turn that is being written.
    transfers: u64,
    /// The kit that each core holds.
    kits: Vec<Option<usize>>,
    /// The turns that have been merged, and when they leave the team idle.
    taken: usize,
    idle: u64,
}

impl Queue {
    fn end_turn(&mut self, computing: u64) {
        let transfers = core::mem::take(&mut self.transfers);
        self.turns.iter_mut().rev().take_while(|turn| turn.computing == 0).for_each(|turn| turn.delay += transfers);
        self.turns.push(Turn { end: self.commands.len(), transfers, computing, delay: transfers });
    }

    fn is_waiting(&self) -> bool {
        self.taken < self.turns.len()
    }

    /// Of the idle teams, the one goes first that will be computing soonest. Its wait so far counts too, or one team
    /// could fall behind and end the pass alone.
    fn rank(&self, now: u64) -> (u64, u64) {
        (self.idle.max(now), self.turns[self.taken].delay + self.idle / PATIENCE)
    }
}

pub struct Pass<'t> {
    pub transform: &'t mut Transform,
    /// Cores in a team.
    size: usize,
    queues: Vec<Queue>,
    tasks: usize,
    kits: Vec<Kit>,
    lists: Vec<u64>,
    routines: Vec<(Vec<Invocation>, Routine)>,
    /// For each team, where an exchange between waves waits.
    between_waves: Vec<Place>,
}

impl<'t> Pass<'t> {
    /// For tasks of at most so many members.
    pub fn new(transform: &'t mut Transform, members: usize) -> Pass<'t> {
        let cores = transform.batch.schedule.cores();
        let size = members.clamp(1, cores);
        let queues = (0..cores / size).map(|_| Queue { kits: alloc::vec![None; size], ..Queue::default() }).collect();
        let (kits, lists, routines, between_waves) = Default::default();
        Pass { transform, size, queues, tasks: 0, kits, lists, routines, between_waves }
    }

    /// Returns the kit's number. They count up from zero.
    pub fn kit(&mut self, prime: &Prime, lane: &[u64], address: usize, words: &[u64]) -> Result<usize, Error> {
        let place = self.transform.batch.stage(&[prime.modulus, lane, words].concat())?;
        let limbs = self.transform.library.width.limbs();
        self.kits.push(Kit { place, lane_words: lane.len() / limbs, address, words: words.len() / limbs });
        Ok(self.kits.len() - 1)
    }

    pub fn routine(&mut self, calls: &[Invocation]) -> Routine {
        if let Some(&(_, routine)) = self.routines.iter().find(|(known, _)| known == calls) {
            return routine;
        }
        let library = self.transform.library;
        let mut routine = Routine { entry: (2 * library.first_free_row() + self.lists.len()) as u16, cycles: 0 };
        for &(kernel, count, arguments) in calls {
            self.lists.push(Instruction::Call(library.call(kernel, arguments).times(count)).encode());
            routine.cycles += count as u64 * library.cycles(kernel);
        }
        self.lists.push(Instruction::Ret { strides: [0; 3] }.encode());
        self.routines.push((calls.into(), routine));
        routine
    }

    /// A task for members with these kits.
    pub fn task(&mut self, kits: Range<usize>, mut work: impl FnMut(&mut Team)) {
        self.waves(&kits, kits.len(), &mut work);
        self.tasks += 1;
    }

    /// A task whose members exchange words between `before` and `after`. Only the receivers do the latter, and they
    /// are told whether they still hold all else that `before` left.
    pub fn exchanging_task(
        &mut self,
        kits: Range<usize>,
        mut before: impl FnMut(&mut Team),
        exchange: Exchange,
        mut after: impl FnMut(&mut Team, bool),
    ) -> Result<(), Error> {
        let (Exchange { address, words, receivers }, members) = (exchange, kits.len());
        if members <= self.size {
            let swap = self.transform.swap;
            self.task(kits, |team| {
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
        self.waves(&kits, members, &mut |team| {
            before(team);
            for (from, to) in team.members().flat_map(|from| (0..receivers).map(move |to| (from, to))) {
                team.store(from, address + to * words, waiting + (to * members + from) * words, words);
            }
        });
        self.waves(&kits, receivers, &mut |team| {
            team.members().for_each(|to| team.load(to, waiting + to * members * words, address, members * words));
            after(team, false);
        });
        self.tasks += 1;
        Ok(())
    }

    fn waves(&mut self, kits: &Range<usize>, members: usize, work: &mut impl FnMut(&mut Team)) {
        let index = self.tasks % self.queues.len();
        let beats = self.transform.library.width.beats() as u64;
        for first in (0..members).step_by(self.size) {
            let members = first..members.min(first + self.size);
            let mut team = Team { queue: &mut self.queues[index], first_core: index * self.size, members, beats };
            team.members().for_each(|member| team.equip(member, kits.start + member, &self.kits));
            work(&mut team);
        }
    }

    /// Merges the teams' turns, by the cycles that their copies and kernels are known to take.
    pub fn end(mut self) -> Result<(), Error> {
        let Transform { batch, library, .. } = self.transform;
        if !self.lists.is_empty() {
            let rows = self.lists.len().div_ceil(2);
            self.lists.resize(self.lists.len().next_multiple_of(library.width.limbs()), 0);
            let (lists, cores) = (batch.stage(&self.lists)?, batch.schedule.all_cores());
            batch.schedule.copy(
                lists.into(),
                Destination::Program { cores, address: library.first_free_row() as u32 },
                rows,
            );
        }
        self.queues.iter_mut().for_each(|queue| queue.end_turn(0));
        let mut now = 0;
        while let Some(queue) =
            self.queues.iter_mut().filter(|queue| queue.is_waiting()).min_by_key(|queue| queue.rank(now))
        {
            let Turn { end, transfers, computing, .. } = queue.turns[queue.taken];
            let start = queue.taken.checked_sub(1).map_or(0, |last| queue.turns[last].end);
            let done = now.max(queue.idle) + transfers;
            batch.schedule.append(&queue.commands[start..end], done - now);
            (now, queue.idle, queue.taken) = (done, done + computing, queue.taken + 1);
        }
        Ok(())
    }
}

/// The members of a task that are on cores now.
pub struct Team<'q> {
    queue: &'q mut Queue,
    first_core: usize,
    members: Range<usize>,
    /// Of a word.
    beats: u64,
}

impl Team<'_> {
    pub fn members(&self) -> Range<usize> {
        self.members.clone()
    }

    pub fn broadcast(&mut self, from: Place, address: usize, words: usize) {
        self.copy(from.into(), Destination::Data { cores: self.cores(), address: address as u32 }, words);
    }

    pub fn load(&mut self, member: usize, from: Place, address: usize, words: usize) {
        self.copy(from.into(), self.destination(member, address), words);
    }

    #[inline(always)]
    pub fn store(&mut self, member: usize, address: usize, to: Place, words: usize) {
        self.copy(self.source(member, address), to.into(), words);
    }

    pub fn run(&mut self, routine: Routine) {
        let call = Call { target: routine.entry, bases: [Operand::at(0); 3], count: 1 };
        self.queue.commands.push(Command::Run { cores: self.cores(), call }.encode());
        self.queue.transfers += RUN;
        self.queue.end_turn(CORE_START + routine.cycles + CORE_FINISH);
    }

    /// Lets a team that needs only a short transfer go before the rest of this one's.
    pub fn give_way(&mut self) {
        self.queue.end_turn(0);
    }

    fn equip(&mut self, member: usize, number: usize, kits: &[Kit]) {
        if self.queue.kits[member - self.members.start].replace(number) == Some(number) {
            return;
        }
        let Kit { place, lane_words, address, words } = kits[number];
        self.copy(place.into(), Destination::Modulus { cores: 1 << self.core(member), address: 0 }, MODULUS_ROWS);
        if lane_words > 0 {
            self.load(member, place + MODULUS_ROWS, LANE, lane_words);
        }
        self.load(member, place + (MODULUS_ROWS + lane_words), address, words);
    }

    /// No other team's copies come between those of a swap, so all teams can swap through one place.
    fn exchange(&mut self, Exchange { address, words, receivers }: Exchange, swap: Place) {
        let (part, members) = (|index: usize| address + index * words, self.members.end);
        for (low, high) in (0..receivers).flat_map(|low| (low + 1..members).map(move |high| (low, high))) {
            if high < receivers {
                self.store(low, part(high), swap, words);
            }
            self.copy(self.source(high, part(low)), self.destination(low, part(high)), words);
            if high < receivers {
                self.load(high, swap, part(low), words);
                self.give_way();
            }
        }
    }

    #[inline]
    fn core(&self, member: usize) -> usize {
        self.first_core + member - self.members.start
    }

    fn cores(&self) -> u32 {
        (((1u64 << self.members.len()) - 1) << self.first_core) as u32
    }

    #[inline]
    fn source(&self, member: usize, address: usize) -> Source {
        Source::Data { core: self.core(member) as u8, address: address as u32 }
    }

    fn destination(&self, member: usize, address: usize) -> Destination {
        Destination::Data { cores: 1 << self.core(member), address: address as u32 }
    }

    #[inline(always)]
    fn copy(&mut self, from: Source, to: Destination, words: usize) {
        self.queue.commands.push(Command::Copy { from, to, length: words as u16 }.encode());
        self.queue.transfers += match (from, to) {
            (Source::Ddr(_), _) => DDR_READ + words as u64 * self.beats,
            (_, Destination::Ddr(_)) => DDR_WRITE + words as u64 * self.beats,
            _ => ON_CHIP + words as u64,
        };
    }
}
