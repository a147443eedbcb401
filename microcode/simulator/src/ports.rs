//! The time of the DMA ports and of the DDR behind them, a cycle at a time. No data passes through here.

use std::collections::VecDeque;

use scotopic_isa::boards::ddr::{BEATS_PER_CYCLE, READ_LATENCY, WRITE_RESPONSE_LATENCY};
use scotopic_isa::dma::{DATA_PORTS, PORT_STRIPES, STRIPE_ROWS};

// The registers on a stripe's way, in cycles: from taking a slot to its address, from its last beat to its first row,
// from its last row's read to its first beat, and from DDR's response to the free slot.
const TO_ADDRESS: u64 = 2;
const TO_ROWS: u64 = 2;
const TO_BEATS: u64 = 10;
const TO_RETIRED: u64 = 2;
/// What a funnel adds to a stripe's way there: its grant and its register.
const THROUGH_FUNNEL: u64 = 2;

#[derive(Clone, Copy)]
struct Stripe {
    rows: usize,
    /// Those that DDR is yet to move.
    beats: usize,
    /// The first cycle of its next stage.
    due: u64,
    ends_transfer: bool,
}

/// One direction of some ports, which take stripes in turn.
pub struct Ports {
    slots: Vec<VecDeque<Stripe>>,
    taking: usize,
    giving: usize,
    /// The cycles from a stripe's last beat to its next stage.
    tail: u64,
}

impl Ports {
    fn new(count: usize, tail: u64) -> Ports {
        Ports { slots: vec![VecDeque::new(); count], taking: 0, giving: 0, tail }
    }

    fn has_room(&self) -> bool {
        self.slots[self.taking].len() < PORT_STRIPES
    }

    fn take(&mut self, stripe: Stripe) {
        self.slots[self.taking].push_back(stripe);
        self.taking = (self.taking + 1) % self.slots.len();
    }

    /// The oldest stripe, once DDR is done with it.
    fn finished(&mut self, now: u64) -> Option<&mut Stripe> {
        self.slots[self.giving].front_mut().filter(|stripe| stripe.beats == 0 && stripe.due <= now)
    }

    fn free(&mut self) {
        self.slots[self.giving].pop_front();
        self.giving = (self.giving + 1) % self.slots.len();
    }

    fn move_beats(&mut self, now: u64, budget: &mut u64) {
        let next = self.slots.iter_mut().filter_map(|slots| slots.iter_mut().find(|stripe| stripe.beats > 0));
        for stripe in next.filter(|stripe| stripe.due <= now).take(*budget as usize) {
            *budget -= 1;
            stripe.beats -= 1;
            if stripe.beats == 0 {
                stripe.due = now + self.tail;
            }
        }
    }

    /// Whether no stripe will change by itself.
    fn is_at_rest(&self, now: u64) -> bool {
        self.slots.iter().flatten().all(|stripe| stripe.beats == 0 && stripe.due < now)
    }
}

/// One direction of a narrow port that all others share. It serves the oldest stripe first.
struct Funnel {
    beat_cycles: u64,
    free: u64,
}

impl Funnel {
    fn move_beat<const N: usize>(&mut self, now: u64, all: [&mut Ports; N]) {
        let stripes = all.into_iter().flat_map(|Ports { slots, tail, .. }| {
            slots.iter_mut().flatten().filter(|stripe| stripe.beats > 0).map(|stripe| (stripe, *tail))
        });
        let oldest = stripes.min_by_key(|(stripe, _)| stripe.due);
        if let Some((stripe, tail)) = oldest.filter(|(stripe, _)| (stripe.due + THROUGH_FUNNEL).max(self.free) <= now) {
            (stripe.beats, self.free) = (stripe.beats - 1, now + self.beat_cycles);
            if stripe.beats == 0 {
                stripe.due = self.free - 1 + tail;
            }
        }
    }
}

pub struct Reader {
    ports: Ports,
    /// The rows that it is yet to ask for, and the beats of each.
    rest: (usize, usize),
}

impl Reader {
    fn new(ports: usize) -> Reader {
        Reader { ports: Ports::new(ports, TO_ROWS), rest: (0, 0) }
    }

    pub fn is_ready(&self) -> bool {
        self.rest.0 == 0
    }

    pub fn start(&mut self, rows: usize, row_beats: usize) {
        self.rest = (rows, row_beats);
    }

    /// Whether the next row ends its transfer, if it is there.
    pub fn pop(&mut self, now: u64) -> Option<bool> {
        let stripe = self.ports.finished(now)?;
        stripe.rows -= 1;
        let Stripe { rows, ends_transfer, .. } = *stripe;
        if rows == 0 {
            self.ports.free();
        }
        Some(rows == 0 && ends_transfer)
    }

    fn can_ask(&self) -> bool {
        !self.is_ready() && self.ports.has_room()
    }

    fn ask(&mut self, now: u64) {
        if self.can_ask() {
            let rows = self.rest.0.min(STRIPE_ROWS);
            self.rest.0 -= rows;
            let (beats, due) = (rows * self.rest.1, now + TO_ADDRESS + READ_LATENCY);
            self.ports.take(Stripe { rows, beats, due, ends_transfer: self.is_ready() });
        }
    }
}

pub struct Writer {
    ports: Ports,
    row_beats: usize,
    /// Of the stripe that is being reserved.
    rows: usize,
}

impl Writer {
    /// Takes a row, if there is room.
    pub fn reserve(&mut self, now: u64, ends_transfer: bool) -> bool {
        if !self.ports.has_room() {
            return false;
        }
        self.rows += 1;
        if ends_transfer || self.rows == STRIPE_ROWS {
            let rows = std::mem::take(&mut self.rows);
            self.ports.take(Stripe { rows, beats: rows * self.row_beats, due: now + TO_BEATS, ends_transfer });
        }
        true
    }

    /// Whether the oldest transfer is now in DDR.
    pub fn retire(&mut self, now: u64) -> bool {
        let ends_transfer = self.ports.finished(now).map(|stripe| stripe.ends_transfer);
        ends_transfer.inspect(|_| self.ports.free()) == Some(true)
    }

    pub fn is_empty(&self) -> bool {
        self.ports.slots.iter().all(VecDeque::is_empty)
    }
}

pub struct Ddr {
    pub commands: Reader,
    pub reader: Reader,
    pub writer: Writer,
    /// For reads, and for writes.
    funnels: Option<[Funnel; 2]>,
}

impl Ddr {
    pub fn new(row_beats: usize, funnel_cycles: Option<u64>) -> Ddr {
        let ports = Ports::new(DATA_PORTS, WRITE_RESPONSE_LATENCY + TO_RETIRED);
        let funnels = funnel_cycles.map(|beat_cycles| [(); 2].map(|()| Funnel { beat_cycles, free: 0 }));
        let writer = Writer { ports, row_beats, rows: 0 };
        Ddr { commands: Reader::new(1), reader: Reader::new(DATA_PORTS), writer, funnels }
    }

    /// Reads go first, and writes take what is left.
    pub fn advance(&mut self, now: u64) {
        self.commands.ask(now);
        self.reader.ask(now);
        if let Some([reads, writes]) = &mut self.funnels {
            reads.move_beat(now, [&mut self.commands.ports, &mut self.reader.ports]);
            return writes.move_beat(now, [&mut self.writer.ports]);
        }
        let mut budget = BEATS_PER_CYCLE;
        for ports in [&mut self.commands.ports, &mut self.reader.ports, &mut self.writer.ports] {
            ports.move_beats(now, &mut budget);
        }
    }

    /// Whether nothing happens until a row is taken.
    pub fn is_at_rest(&self, now: u64) -> bool {
        self.writer.is_empty()
            && [&self.commands, &self.reader].iter().all(|reader| !reader.can_ask() && reader.ports.is_at_rest(now))
    }
}
