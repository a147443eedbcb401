//! When each command of a job starts and ends. It follows the RTL's sequencer a cycle at a time, and skips the cycles
//! in which only cores work.

use std::collections::VecDeque;
use std::ops::Range;

use scotopic_isa::boards::Chip;
use scotopic_isa::dma::{LOOKAHEAD, PENDING_WRITES};
use scotopic_isa::sequencer::{CORE_FINISH, CORE_START, LOAD, ON_CHIP, RUN, STORE};
use scotopic_isa::{Call, Destination, Profile, Source, Width};

use crate::core::Writes;
use crate::ports::Ddr;

/// Something that took time in a job.
#[derive(Clone, Copy, Debug)]
pub enum Activity {
    Copy { from: Source, to: Destination, length: u16 },
    Run { core: usize, call: Call, profile: Profile },
}

/// An activity and its cycles, counted from the start of its job.
#[derive(Clone, Debug)]
pub struct Span {
    pub cycles: Range<u64>,
    pub activity: Activity,
}

pub(crate) fn members(cores: u32) -> impl Iterator<Item = usize> {
    let rest = std::iter::successors(Some(cores), |rest| Some(rest & rest.wrapping_sub(1)));
    rest.take_while(|&rest| rest != 0).map(|rest| rest.trailing_zeros() as usize)
}

// In cycles: before the first fetch, from a fetched command to its check, from the queue's entry to its exit, after the
// last command's end, and from taking a row to writing it in a core.
const OPENING: u64 = 2;
const DECODING: u64 = 3;
const QUEUEING: u64 = 2;
const CLOSING: u64 = 2;
const TO_CORE: u64 = 3;
/// From a dispatch to the free place in the queue, and from a write's end to the commands that waited for it.
const RELEASING: u64 = 2;
/// The commands that the decoder holds.
const DECODER: usize = 3;

/// What a core did for a run command.
pub struct Run {
    pub core: usize,
    pub profile: Profile,
    pub writes: Writes,
}

pub enum Step {
    Copy { from: Source, to: Destination, length: u16, is_fill: bool },
    Run { cores: u32, call: Call, runs: Vec<Run> },
}

/// The memories that a half of the mover uses: a bit for each core, and this one.
const GLOBAL: u64 = 1 << 32;

fn memories(from: Source, to: Destination) -> [u64; 2] {
    let read = match from {
        Source::Data { core, .. } => 1 << core,
        Source::Global(_) => GLOBAL,
        Source::Zero | Source::Ddr(_) => 0,
    };
    [read, if let Destination::Global(_) = to { GLOBAL } else { to.parts().1.into() }]
}

/// The beats of DDR that a step reads or writes.
fn beats(step: &Step, width: Width) -> Range<usize> {
    let Step::Copy { from, to, length, .. } = *step else { return 0..0 };
    let ((Source::Ddr(first), _) | (_, Destination::Ddr(first))) = (from, to) else { return 0..0 };
    let row_beats = if let Destination::Program { .. } = to { 1 } else { width.beats() };
    first as usize..first as usize + usize::from(length) * row_beats
}

fn overlap(one: &Range<usize>, other: &Range<usize>) -> bool {
    one.start < other.end && other.start < one.end
}

/// One half of the mover.
#[derive(Default)]
struct Half {
    memories: u64,
    /// The first cycle in which it is idle, or none while it waits for DDR.
    idle: Option<u64>,
    /// Of its transfer: the first cycle, the rows that are left, and its place among the spans.
    start: u64,
    rows: u16,
    span: usize,
}

impl Half {
    fn is_idle(&self, now: u64) -> bool {
        self.idle.is_some_and(|idle| idle <= now)
    }
}

struct Sequencer<'a> {
    width: Width,
    now: u64,
    ddr: Ddr,
    unfetched: std::slice::Iter<'a, Step>,
    /// Each with the first cycle in which it may leave.
    decoder: VecDeque<(&'a Step, u64)>,
    queue: VecDeque<(&'a Step, u64)>,
    /// The first cycle in which the last dispatched command's place is free.
    released: u64,
    pending_writes: VecDeque<Range<usize>>,
    /// When the oldest of those stop being pending.
    retirements: VecDeque<u64>,
    /// The beats of the last copy from DDR.
    loading: Range<usize>,
    gather: Half,
    scatter: Half,
    /// For each core: when it is idle, and its last run's first cycle and writes.
    cores: Vec<(u64, u64, Option<&'a Writes>)>,
    spans: Vec<Span>,
}

/// A job's cycles, and what took them.
pub fn time(steps: &[Step], width: Width, chip: &Chip, cores: usize) -> (u64, Vec<Span>) {
    let idle = || Half { idle: Some(0), ..Half::default() };
    let mut sequencer = Sequencer {
        width,
        now: OPENING,
        ddr: Ddr::new(width.beats(), chip.funnel_cycles()),
        unfetched: steps.iter(),
        decoder: VecDeque::new(),
        queue: VecDeque::new(),
        released: 0,
        pending_writes: VecDeque::new(),
        retirements: VecDeque::new(),
        loading: 0..0,
        gather: idle(),
        scatter: idle(),
        cores: vec![(0, 0, None); cores],
        spans: Vec::new(),
    };
    sequencer.ddr.commands.start(steps.len(), 1);
    while !sequencer.is_done() {
        sequencer.advance();
    }
    (sequencer.cores.iter().fold(sequencer.now + 1, |end, core| end.max(core.0)) + CLOSING, sequencer.spans)
}

impl<'a> Sequencer<'a> {
    fn is_done(&self) -> bool {
        self.unfetched.len() + self.decoder.len() + self.queue.len() == 0
            && self.mover_is_idle()
            && self.ddr.writer.is_empty()
    }

    fn mover_is_idle(&self) -> bool {
        self.gather.is_idle(self.now) && self.scatter.is_idle(self.now)
    }

    fn advance(&mut self) {
        self.ddr.advance(self.now);
        self.move_rows();
        let awaited = self.dispatch();
        let has_changed = self.enqueue() | self.fetch();
        if self.retirements.pop_front_if(|due| *due <= self.now).is_some() {
            self.pending_writes.pop_front();
            return self.now += 1;
        }
        if self.ddr.writer.retire(self.now) {
            self.retirements.push_back(self.now + RELEASING);
        }
        let is_settled = self.decoder.front().is_none_or(|&(_, due)| due < self.now) && self.retirements.is_empty();
        let is_at_rest = awaited > self.now && !has_changed && is_settled && self.mover_is_idle();
        self.now = if is_at_rest && self.ddr.is_at_rest(self.now) { awaited } else { self.now + 1 };
    }

    fn fetch(&mut self) -> bool {
        let is_fetched = self.decoder.len() < DECODER && self.ddr.commands.pop(self.now).is_some();
        self.decoder.extend(self.unfetched.by_ref().take(is_fetched.into()).map(|step| (step, self.now + DECODING)));
        is_fetched
    }

    fn enqueue(&mut self) -> bool {
        let queued = self.queue.len() + usize::from(self.now < self.released);
        let Some(&(step, due)) = self.decoder.front().filter(|&&(_, due)| due <= self.now && queued < LOOKAHEAD) else {
            return false;
        };
        let beats = beats(step, self.width);
        if let Step::Copy { from, length, .. } = *step
            && !beats.is_empty()
        {
            let (reads, row_beats) = (matches!(from, Source::Ddr(_)), beats.len() / usize::from(length));
            let overlaps = self.pending_writes.iter().any(|write| overlap(write, &beats));
            let has_room = if reads { self.ddr.reader.is_ready() } else { self.pending_writes.len() < PENDING_WRITES };
            // The comparison takes a cycle.
            if due == self.now || overlaps || !has_room {
                return false;
            }
            if reads { self.ddr.reader.start(length.into(), row_beats) } else { self.pending_writes.push_back(beats) }
        }
        self.queue.push_back((step, self.now + QUEUEING));
        self.decoder.pop_front();
        self.decoder.front_mut().into_iter().for_each(|(_, due)| *due = (self.now + 2).max(*due));
        true
    }

    /// Returns the cycle in which the oldest command's cores are idle.
    fn dispatch(&mut self) -> u64 {
        let Some(&(step, due)) = self.queue.front().filter(|&&(_, due)| due <= self.now) else { return 0 };
        let (named, waits, halves) = match *step {
            Step::Run { cores, .. } => (cores.into(), true, [false; 2]),
            Step::Copy { from, to, is_fill, .. } => {
                let [read, written] = memories(from, to);
                (read | written, !is_fill, [!matches!(from, Source::Ddr(_)), !matches!(to, Destination::Ddr(_))])
            }
        };
        let awaited = members(named as u32).filter(|_| waits).map(|core| self.cores[core].0).fold(due, u64::max);
        let blocks =
            |(half, is_needed): (&Half, bool)| !half.is_idle(self.now) && (is_needed || half.memories & named != 0);
        let overtakes = self.scatter.idle.is_none() && overlap(&beats(step, self.width), &self.loading);
        if awaited <= self.now && !overtakes && ![&self.gather, &self.scatter].into_iter().zip(halves).any(blocks) {
            self.start(step);
            self.queue.pop_front();
            self.released = self.now + RELEASING;
            self.queue.front_mut().into_iter().for_each(|(_, due)| *due = (self.now + RUN).max(*due));
        }
        awaited
    }

    fn start(&mut self, step: &'a Step) {
        match *step {
            Step::Run { call, ref runs, .. } => {
                for &Run { core, profile, ref writes } in runs {
                    let cycles = self.now + CORE_START..self.now + CORE_START + profile.cycles();
                    self.cores[core] = (cycles.end + CORE_FINISH, cycles.start, Some(writes));
                    self.spans.push(Span { cycles, activity: Activity::Run { core, call, profile } });
                }
            }
            Step::Copy { from, to, length, .. } => {
                let ([read, written], span, end) = (memories(from, to), self.spans.len(), self.now + u64::from(length));
                let half = |memories, idle| Half { memories, idle, start: self.now + RUN, rows: length, span };
                match (from, to) {
                    (Source::Ddr(_), _) => {
                        (self.scatter, self.loading) = (half(written, None), beats(step, self.width))
                    }
                    (_, Destination::Ddr(_)) => self.gather = half(read, None),
                    _ => {
                        (self.gather, self.scatter) =
                            (half(read, Some(end + STORE)), half(written, Some(end + ON_CHIP)))
                    }
                }
                self.spans
                    .push(Span { cycles: self.now..end + ON_CHIP, activity: Activity::Copy { from, to, length } });
            }
        }
    }

    fn move_rows(&mut self) {
        let Sequencer { now, gather, scatter, ddr, cores, spans, .. } = self;
        let mut end = |half: &mut Half, overhead: u64| {
            spans[half.span].cycles.end = *now + overhead - 1;
            half.idle = Some(*now + overhead - 1);
        };
        if gather.idle.is_none() && gather.start <= *now && ddr.writer.reserve(*now, gather.rows == 1) {
            gather.rows -= 1;
            if gather.rows == 0 {
                end(gather, STORE);
            }
        }
        let is_written = |core: usize| {
            let (_, start, writes) = cores[core];
            writes.zip((*now + TO_CORE).checked_sub(start)).is_some_and(|(writes, cycle)| writes.contains(cycle))
        };
        if scatter.idle.is_none()
            && scatter.start <= *now
            && !members(scatter.memories as u32).any(is_written)
            && ddr.reader.pop(*now) == Some(true)
        {
            end(scatter, LOAD);
        }
    }
}
