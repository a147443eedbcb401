//! When each instruction issues: the timing rules of `docs/microcode.md`.

use core::ops::AddAssign;

use crate::timing::*;
use crate::{Arithmetic, DATA_WORDS, Event, Finish, ISSUE_QUEUE, Operation};

/// The part of the datapath that an instruction occupies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Multiplier(Finish),
    Adder,
}

impl Unit {
    #[inline]
    pub const fn of(operation: Operation) -> Unit {
        match operation {
            Operation::Mac { finish, .. } => Unit::Multiplier(finish),
            Operation::Add | Operation::Sub => Unit::Adder,
        }
    }

    /// Cycles from issue until a reader of the result may issue.
    #[inline]
    pub const fn latency(self) -> u64 {
        match self {
            Unit::Multiplier(_) => MAC_LATENCY,
            Unit::Adder => ADD_LATENCY,
        }
    }
}

/// Which coming cycles are closed to each unit. Bit k of a mask stands for cycle `next + k`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Slots {
    next: u64,
    multiplier: u64,
    adder: u64,
}

impl Slots {
    /// The cycle after the last issue.
    pub const fn next(&self) -> u64 {
        self.next
    }

    /// The first cycle, from `ready` on, in which `unit` is free.
    #[inline]
    pub fn earliest(&self, unit: Unit, ready: u64) -> u64 {
        let closed = match unit {
            Unit::Multiplier(Finish::Reduce) => self.multiplier | self.multiplier >> QUOTIENT_SLOT,
            Unit::Multiplier(_) => self.multiplier,
            Unit::Adder => self.adder,
        };
        let wait = ready.saturating_sub(self.next);
        self.next + wait + u64::from(after(closed, wait).trailing_ones())
    }

    /// Records an issue in `cycle`, which [`Slots::earliest`] allowed.
    #[inline]
    pub fn issue(&mut self, unit: Unit, cycle: u64) {
        let elapsed = cycle + 1 - self.next;
        self.next = cycle + 1;
        self.multiplier = after(self.multiplier, elapsed);
        self.adder = after(self.adder, elapsed);
        let Unit::Multiplier(finish) = unit else { return };
        self.multiplier |= match finish {
            Finish::Reduce => 1 << (QUOTIENT_SLOT - 1) | 1 << (PRODUCT_SLOT - 1),
            Finish::Shift => 1,
            Finish::Keep | Finish::Flush => 0,
        };
        self.adder |= u64::from(finish != Finish::Keep) << (MAC_LATENCY - ADD_LATENCY - 1);
    }
}

#[inline]
fn after(mask: u64, cycles: u64) -> u64 {
    if cycles < 64 { mask >> cycles } else { 0 }
}

/// Where a run's cycles went. Each cycle is one issue or one kind of wait.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Profile {
    pub products: u64,
    pub additions: u64,
    /// Each takes two more multiplier slots, which show as waits unless the adder or another wait fills them.
    pub reductions: u64,
    /// Cycles that waited for the front end.
    pub fetch_waits: u64,
    /// Cycles that waited for a result, the last ones of the run included.
    pub operand_waits: u64,
    /// Cycles that waited for the multiplier or the write port.
    pub slot_waits: u64,
}

impl Profile {
    pub const fn cycles(&self) -> u64 {
        self.products + self.additions + self.fetch_waits + self.operand_waits + self.slot_waits
    }

    pub const fn multiplier_slots(&self) -> u64 {
        self.products + 2 * self.reductions
    }
}

impl AddAssign for Profile {
    fn add_assign(&mut self, other: Profile) {
        self.products += other.products;
        self.additions += other.additions;
        self.reductions += other.reductions;
        self.fetch_waits += other.fetch_waits;
        self.operand_waits += other.operand_waits;
        self.slot_waits += other.slot_waits;
    }
}

/// Times one run of a core, from its first decode in cycle zero.
pub struct Clock {
    slots: Slots,
    /// The cycle of the next decode.
    decode: u64,
    /// When each place in the issue queue can take another instruction.
    vacant: [u64; ISSUE_QUEUE],
    queued: usize,
    /// When each word may be read.
    ready: [u64; DATA_WORDS],
    drained: u64,
    profile: Profile,
}

impl Default for Clock {
    fn default() -> Self {
        Clock {
            slots: Slots::default(),
            decode: 0,
            vacant: [0; ISSUE_QUEUE],
            queued: 0,
            ready: [0; DATA_WORDS],
            drained: 0,
            profile: Profile::default(),
        }
    }
}

impl Clock {
    #[inline]
    pub fn advance(&mut self, event: &Event) {
        match event {
            Event::Control => self.decode += CONTROL_CYCLES,
            Event::Arithmetic(arithmetic) => self.issue(arithmetic),
        }
    }

    #[inline]
    fn issue(&mut self, arithmetic: &Arithmetic<usize>) {
        let unit = Unit::of(arithmetic.operation);
        let place = &mut self.vacant[self.queued % ISSUE_QUEUE];
        let decoded = self.decode.max(*place);
        let fetched = self.slots.next().max(decoded + DECODE_TO_ISSUE);
        let mut ready = fetched.max(self.ready[arithmetic.a]).max(self.ready[arithmetic.b]);
        if unit == Unit::Adder {
            ready = ready.max(self.ready[arithmetic.dst]);
        }
        let cycle = self.slots.earliest(unit, ready);

        self.profile.fetch_waits += fetched - self.slots.next();
        self.profile.operand_waits += ready - fetched;
        self.profile.slot_waits += cycle - ready;
        self.profile.additions += u64::from(unit == Unit::Adder);
        self.profile.products += u64::from(unit != Unit::Adder);
        self.profile.reductions += u64::from(unit == Unit::Multiplier(Finish::Reduce));

        self.slots.issue(unit, cycle);
        self.decode = decoded + 1;
        *place = cycle + ISSUE_TO_REFILL;
        self.queued += 1;
        if arithmetic.writes() {
            self.ready[arithmetic.dst] = cycle + unit.latency();
            self.drained = self.drained.max(cycle + unit.latency());
        }
    }

    /// The cycles so far, until the last result is written and the last instruction decoded.
    #[inline]
    pub fn cycles(&self) -> u64 {
        self.drained.max(self.decode).max(self.slots.next())
    }

    pub fn profile(&self) -> Profile {
        let operand_waits = self.profile.operand_waits + self.cycles() - self.slots.next();
        Profile { operand_waits, ..self.profile }
    }
}
