//! When each instruction issues: the timing rules of `docs/microcode.md`.

use core::ops::{AddAssign, Range};

use crate::{Arithmetic, DATA_WORDS, Event, Finish, ISSUE_QUEUE, Operation, Width};

/// A core's delays in cycles, which `isa.toml` explains.
#[derive(Clone, Copy, Debug)]
pub struct Timing {
    pub mac_latency: u64,
    pub add_latency: u64,
    pub index_latency: u64,
    pub quotient_slot: u64,
    pub product_slot: u64,
    pub control_cycles: u64,
    pub decode_to_issue: u64,
    pub issue_to_refill: u64,
}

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
}

/// Which coming cycles are closed to each unit. Bit k of a mask stands for cycle `next + k`.
#[derive(Clone, Copy, Debug)]
pub struct Slots {
    timing: Timing,
    next: u64,
    multiplier: u64,
    adder: u64,
    /// Those in which the multiplier works on a reduction.
    passes: u64,
}

impl Slots {
    #[inline]
    pub const fn new(width: Width) -> Slots {
        Slots { timing: width.timing(), next: 0, multiplier: 0, adder: 0, passes: 0 }
    }

    /// Cycles from issue until a reader of the result may issue.
    #[inline]
    pub const fn latency(&self, unit: Unit) -> u64 {
        match unit {
            Unit::Multiplier(_) => self.timing.mac_latency,
            Unit::Adder => self.timing.add_latency,
        }
    }

    /// The cycle after the last issue.
    pub const fn next(&self) -> u64 {
        self.next
    }

    /// The first cycle, from `ready` on, in which `unit` is free.
    #[inline]
    pub fn earliest(&self, unit: Unit, ready: u64) -> u64 {
        let closed = match unit {
            Unit::Multiplier(Finish::Reduce) => self.multiplier | self.multiplier >> self.timing.quotient_slot,
            Unit::Multiplier(_) => self.multiplier,
            Unit::Adder => self.adder,
        };
        let wait = ready.saturating_sub(self.next);
        self.next + wait + u64::from(after(closed, wait).trailing_ones())
    }

    /// How many of these coming cycles no reduction uses.
    #[inline]
    fn idle(&self, cycles: Range<u64>) -> u64 {
        if cycles.is_empty() {
            return 0;
        }
        let from = |cycle: u64| u64::from(after(self.passes, cycle - self.next).count_ones());
        cycles.end - cycles.start - (from(cycles.start) - from(cycles.end))
    }

    /// Records an issue in `cycle`, which [`Slots::earliest`] allowed.
    #[inline]
    pub fn issue(&mut self, unit: Unit, cycle: u64) {
        let elapsed = cycle + 1 - self.next;
        self.next = cycle + 1;
        self.multiplier = after(self.multiplier, elapsed);
        self.adder = after(self.adder, elapsed);
        self.passes = after(self.passes, elapsed);
        let Unit::Multiplier(finish) = unit else { return };
        self.passes |= u64::from(finish == Finish::Reduce)
            * (1 << (self.timing.quotient_slot - 1) | 1 << (self.timing.product_slot - 1));
        self.multiplier |= self.passes | u64::from(finish == Finish::Shift);
        self.adder |= u64::from(finish != Finish::Keep) << (self.timing.mac_latency - self.timing.add_latency - 1);
    }
}

#[inline]
fn after(mask: u64, cycles: u64) -> u64 {
    if cycles < 64 { mask >> cycles } else { 0 }
}

/// Where a run's cycles went. In each, the multiplier either works or idles for one reason.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Profile {
    pub products: u64,
    /// Each takes two more multiplier slots.
    pub reductions: u64,
    pub additions: u64,
    /// Cycles in which an addition issued instead.
    pub adder_stalls: u64,
    /// Cycles that waited for the front end.
    pub fetch_stalls: u64,
    /// Cycles that waited for a result, the last ones of the run included.
    pub operand_stalls: u64,
    /// Cycles that waited for a free quotient slot or write port, or for a shift.
    pub slot_stalls: u64,
}

impl Profile {
    pub const fn cycles(&self) -> u64 {
        self.multiplier_slots() + self.adder_stalls + self.fetch_stalls + self.operand_stalls + self.slot_stalls
    }

    pub const fn multiplier_slots(&self) -> u64 {
        self.products + 2 * self.reductions
    }
}

impl AddAssign for Profile {
    #[inline]
    fn add_assign(&mut self, other: Profile) {
        self.products += other.products;
        self.reductions += other.reductions;
        self.additions += other.additions;
        self.adder_stalls += other.adder_stalls;
        self.fetch_stalls += other.fetch_stalls;
        self.operand_stalls += other.operand_stalls;
        self.slot_stalls += other.slot_stalls;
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
    /// When the last index's offset may be used.
    indexed: u64,
    drained: u64,
    profile: Profile,
}

impl Clock {
    #[inline]
    pub fn new(width: Width) -> Clock {
        Clock {
            slots: Slots::new(width),
            decode: 0,
            vacant: [0; ISSUE_QUEUE],
            queued: 0,
            ready: [0; DATA_WORDS],
            indexed: 0,
            drained: 0,
            profile: Profile::default(),
        }
    }

    /// Returns the event's share of the profile.
    #[inline]
    pub fn advance(&mut self, event: &Event) -> Profile {
        match event {
            Event::Control => {
                self.decode += self.slots.timing.control_cycles;
                Profile::default()
            }
            Event::Arithmetic(arithmetic) | Event::Indexed(arithmetic, _) => {
                self.issue(arithmetic, arithmetic.writes())
            }
            // It takes the adder's slot, and writes nothing.
            &Event::Index { a, .. } => {
                let cost = self.issue(&Arithmetic { operation: Operation::Add, dst: a, a, b: a }, false);
                self.indexed = self.slots.next() - 1 + self.slots.timing.index_latency;
                cost
            }
        }
    }

    #[inline]
    fn issue(&mut self, arithmetic: &Arithmetic<usize>, writes: bool) -> Profile {
        let unit = Unit::of(arithmetic.operation);
        let place = &mut self.vacant[self.queued % ISSUE_QUEUE];
        let decoded = self.decode.max(*place);
        let fetched = self.slots.next().max(decoded + self.slots.timing.decode_to_issue);
        let mut ready = fetched.max(self.indexed).max(self.ready[arithmetic.a]).max(self.ready[arithmetic.b]);
        if unit == Unit::Adder {
            ready = ready.max(self.ready[arithmetic.dst]);
        }
        let cycle = self.slots.earliest(unit, ready);

        let cost = Profile {
            products: u64::from(unit != Unit::Adder),
            reductions: u64::from(unit == Unit::Multiplier(Finish::Reduce)),
            additions: u64::from(unit == Unit::Adder),
            adder_stalls: if unit == Unit::Adder { self.slots.idle(cycle..cycle + 1) } else { 0 },
            fetch_stalls: self.slots.idle(self.slots.next()..fetched),
            operand_stalls: self.slots.idle(fetched..ready),
            slot_stalls: self.slots.idle(ready..cycle),
        };
        self.profile += cost;

        self.slots.issue(unit, cycle);
        self.decode = decoded + 1;
        *place = cycle + self.slots.timing.issue_to_refill;
        self.queued += 1;
        if writes {
            self.ready[arithmetic.dst] = cycle + self.slots.latency(unit);
            self.drained = self.drained.max(cycle + self.slots.latency(unit));
        }
        cost
    }

    /// The cycle in which the last result for this word is written.
    #[inline]
    pub fn written(&self, address: usize) -> u64 {
        self.ready[address].saturating_sub(1)
    }

    /// The cycles so far, until the last result is written and the last instruction decoded.
    #[inline]
    pub fn cycles(&self) -> u64 {
        self.drained.max(self.decode).max(self.slots.next())
    }

    pub fn profile(&self) -> Profile {
        let mut profile = self.profile;
        profile += self.drain();
        profile
    }

    /// The share of the profile that follows the last issue.
    pub fn drain(&self) -> Profile {
        Profile { operand_stalls: self.slots.idle(self.slots.next()..self.cycles()), ..Profile::default() }
    }
}
