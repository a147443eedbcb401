//! The commands that a task gives its team of cores.

use core::ops::Range;

use scotopic_compute::Place;
use scotopic_isa::sequencer::{CORE_FINISH, CORE_START, LOAD, ON_CHIP, RUN, STORE};
use scotopic_isa::{Call, Command, Destination, MODULUS_ROWS, Operand, Source};
use scotopic_ntt_kernels::words::LANE;

use crate::queue::{Needs, Queue, Turn};

/// A turn of copies ends once it is this long, so that other teams can use what it leaves of the mover.
const TURN_CYCLES: u64 = 100;

/// A list of calls behind the library.
#[derive(Clone, Copy)]
pub struct Routine {
    pub entry: u16,
    pub cycles: u64,
}

/// What a member holds from task to task.
#[derive(Clone, Copy)]
pub struct Context {
    /// The modulus, then words for [`LANE`], then words for `address`.
    pub place: Place,
    pub lane_words: usize,
    pub address: usize,
    pub words: usize,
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

/// The members of a task that are on cores now.
pub struct Team<'q> {
    pub queue: &'q mut Queue,
    pub first_core: usize,
    pub members: Range<usize>,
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
        self.call(Call { target: routine.entry, bases: [Operand::at(0); 3], count: 1 }, routine.cycles);
    }

    #[inline]
    pub fn call(&mut self, call: Call, cycles: u64) {
        self.queue.end_turn();
        self.queue.commands.push(Command::Run { cores: self.cores(), call }.encode());
        self.queue.open = Turn { transfers: RUN, computing: CORE_START + cycles + CORE_FINISH, ..Turn::default() };
        self.queue.end_turn();
    }

    pub fn switch_context(&mut self, member: usize, number: usize, contexts: &[Context]) {
        if self.queue.contexts[member - self.members.start].replace(number) == Some(number) {
            return;
        }
        let Context { place, lane_words, address, words } = contexts[number];
        self.copy(place.into(), Destination::Modulus { cores: 1 << self.core(member), address: 0 }, MODULUS_ROWS);
        if lane_words > 0 {
            self.load(member, place + MODULUS_ROWS, LANE, lane_words);
        }
        self.load(member, place + (MODULUS_ROWS + lane_words), address, words);
    }

    /// No other team's copies come between those of a swap, so all teams can swap through one place.
    pub fn exchange(&mut self, Exchange { address, words, receivers }: Exchange, swap: Place) {
        let (part, members) = (|index: usize| address + index * words, self.members.end);
        for (low, high) in (0..receivers).flat_map(|low| (low + 1..members).map(move |high| (low, high))) {
            self.queue.end_turn();
            if high < receivers {
                self.push(self.source(low, part(high)), swap.into(), words, Needs::Both);
            }
            self.push(self.source(high, part(low)), self.destination(low, part(high)), words, Needs::Both);
            if high < receivers {
                self.push(swap.into(), self.destination(high, part(low)), words, Needs::Both);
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
        let needs = match (from, to) {
            (Source::Ddr(_), _) => Needs::Load,
            (_, Destination::Ddr(_)) => Needs::Store,
            _ => Needs::Both,
        };
        if self.queue.open.needs != needs || self.queue.open.transfers >= TURN_CYCLES {
            self.queue.end_turn();
        }
        self.push(from, to, words, needs);
    }

    #[inline(always)]
    fn push(&mut self, from: Source, to: Destination, words: usize, needs: Needs) {
        self.queue.commands.push(Command::Copy { from, to, length: words as u16 }.encode());
        let overhead = match needs {
            Needs::Load => LOAD,
            Needs::Store => STORE,
            _ => ON_CHIP,
        };
        let turn = &mut self.queue.open;
        (turn.needs, turn.last) = (needs, overhead + words as u64);
        turn.transfers += turn.last;
    }
}
