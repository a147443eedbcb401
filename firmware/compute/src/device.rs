//! The fabric, with what it has done, what the present slice is expected to cost, and what must be wiped.

use alloc::boxed::Box;
use alloc::format;
use alloc::vec::Vec;
use core::mem;
use core::ops::Range;

use scotopic_isa::boards::Chip;
use scotopic_isa::sequencer::{JOB, ON_CHIP};
use scotopic_isa::{Beat, Command, DATA_WORDS, Destination, Source, Status};
use scotopic_protocol::Counts;

use crate::fabric::Fabric;
use crate::resident::LINE_BEATS;
use crate::resident::Residents;
use crate::{Error, Plan, Timeline};

/// 10 ms at 210 MHz: more than a whole image needs, and too little for a waiting client to mind. An operation pauses once it
/// has had this many cycles, so one run of a job should not take many more.
pub const SLICE_CYCLES: u64 = 2_100_000;

/// Many times what a wipe takes.
const WIPE_CYCLES: u32 = 1_000_000;
/// What the firmware's own work adds to a slice, in the fabric's cycles.
const PROBE_CYCLES: u64 = 32;
const BEATS_PER_CYCLE: u64 = 2;
const INSTRUCTIONS_PER_CYCLE: u64 = 6;

/// Firmware instructions for a slice, and for each of its commands, beats of the window and probes. Deadlines leave
/// half as much again, so these need only be roughly right.
const SLICE_INSTRUCTIONS: u64 = 30_000;
const COMMAND_INSTRUCTIONS: u64 = 130;
const BEAT_INSTRUCTIONS: u64 = 2;
const PROBE_INSTRUCTIONS: u64 = 60;

/// A slice's work, from its schedules and no measurement. So in constant time it is public.
#[derive(Default)]
pub struct Expected {
    cycles: u64,
    commands: u64,
    pub beats: u64,
    probes: u64,
    /// Of work that has no job.
    pub instructions: u64,
    /// Of the window, that were cleaned or invalidated.
    pub lines: u64,
    /// The length of the slice before its deadline started.
    earlier: u64,
}

impl Expected {
    /// In the fabric's cycles.
    fn length(&self) -> u64 {
        let instructions = self.instructions + self.probes * PROBE_INSTRUCTIONS;
        self.cycles + self.probes * PROBE_CYCLES + self.beats / BEATS_PER_CYCLE + instructions / INSTRUCTIONS_PER_CYCLE
    }

    /// For the rest of the slice, from the start of a deadline.
    pub fn restart(&mut self) {
        *self = Expected { earlier: self.length(), ..Expected::default() };
    }

    pub fn counts(&self, chip: &Chip) -> Counts {
        let Expected { cycles, commands, beats, probes, .. } = *self;
        let own = commands * COMMAND_INSTRUCTIONS + beats * BEAT_INSTRUCTIONS + probes * PROBE_INSTRUCTIONS;
        let firmware_instructions = Some((SLICE_INSTRUCTIONS + own) * chip.instruction_ratio);
        Counts { fabric_cycles: cycles, firmware_instructions, table_probes: probes }
    }
}

/// Where in its slice a loop's last round began.
#[derive(Clone, Copy, Default)]
pub struct Pace(Option<u64>);

/// What may hold a secret, beside the cores' data memories.
#[derive(Default)]
pub struct Used {
    /// From the start of the window.
    pub secret_beats: usize,
    /// Other parts of it.
    pub brief: Vec<Range<usize>>,
    pub global_words: usize,
    /// The rows of program memory that have held lists, which show addresses and counts.
    pub list_rows: Option<Range<usize>>,
}

pub struct Device {
    pub fabric: Box<dyn Fabric>,
    pub expected: Expected,
    /// `None` while all is wiped.
    pub used: Option<Used>,
    pub residents: Residents,
    pub timeline: Option<Timeline>,
    /// Jobs that have failed, each of which reset the fabric.
    pub resets: u64,
    /// Whether the present slice is held to a deadline.
    pub has_deadline: bool,
    /// The commands and the cycle limit of a run that has not been waited for.
    running: Option<(Range<usize>, u32)>,
    cycles: u64,
    probes: u64,
}

impl Device {
    /// So far. A deadline makes work half as long again.
    pub fn slice_cycles(&self) -> u64 {
        let length = self.expected.length();
        self.expected.earlier + length + length / 2 * u64::from(self.has_deadline)
    }

    pub fn has_filled_a_slice(&self) -> bool {
        self.slice_cycles() >= SLICE_CYCLES
    }

    /// For a loop, before each of its rounds: whether one as long as the last would overfill the slice.
    pub fn lacks_room(&self, Pace(began): Pace) -> bool {
        let now = self.slice_cycles();
        now + began.map_or(0, |began| now.saturating_sub(began)) >= SLICE_CYCLES
    }

    pub fn pace(&self) -> Pace {
        Pace(Some(self.slice_cycles()))
    }

    pub fn new(fabric: Box<dyn Fabric>) -> Device {
        let (expected, used, residents, timeline, running) = Default::default();
        Device {
            fabric,
            expected,
            used,
            residents,
            timeline,
            resets: 0,
            has_deadline: false,
            running,
            cycles: 0,
            probes: 0,
        }
    }

    /// Running totals.
    #[inline]
    pub fn counts(&self) -> Counts {
        let firmware_instructions = self.fabric.instructions();
        Counts { fabric_cycles: self.cycles, firmware_instructions, table_probes: self.probes }
    }

    pub fn count_probes(&mut self, probes: u64) {
        self.probes += probes;
        self.expected.probes += probes;
        self.fabric.probed(probes);
    }

    #[inline]
    fn count_lines(&mut self, beats: &Range<usize>) {
        self.expected.lines += (beats.end.div_ceil(LINE_BEATS) - beats.start / LINE_BEATS) as u64;
    }

    #[inline]
    pub fn flush(&mut self, beats: Range<usize>) {
        self.count_lines(&beats);
        self.fabric.flush(beats);
    }

    #[inline]
    pub fn read(&mut self, beats: Range<usize>) -> &[Beat] {
        self.count_lines(&beats);
        self.fabric.read(beats)
    }

    pub fn erase(&mut self, beats: Range<usize>) {
        self.expected.beats += beats.len() as u64 / 2;
        self.fabric.window(beats.clone()).fill(Beat::default());
        self.flush(beats);
    }

    /// Puts the plan's commands in the window from the beat `first` on, and starts them.
    pub fn start(&mut self, first: usize, plan: &Plan) {
        let commands = first..first + plan.commands.len();
        self.fabric.window(commands.clone()).copy_from_slice(plan.commands);
        self.flush(commands.clone());
        self.timeline.iter().for_each(|timeline| timeline.mark(self.counts()));
        self.expected.cycles += plan.cycles;
        self.expected.commands += plan.commands.len() as u64;
        self.fabric.start(commands.clone(), plan.cycle_limit);
        self.running = Some((commands, plan.cycle_limit));
    }

    pub fn is_running(&self) -> bool {
        self.running.is_some()
    }

    /// Sleeps until what was started has ended.
    pub fn finish(&mut self) -> Result<(), Error> {
        let Some((commands, cycle_limit)) = self.running.take() else { return Ok(()) };
        let completion = self.fabric.run(commands, cycle_limit);
        self.cycles += completion.cycles;
        if completion.status == Status::Done {
            return Ok(());
        }
        self.fabric.reset();
        self.resets += 1;
        let status = completion.status.name();
        Err(Error::fault(format!("a job ended with the status {status}, and the fabric has been reset")))
    }

    /// Zeroes all that jobs have used since the last wipe.
    pub fn wipe(&mut self) -> Result<(), Error> {
        let Some(Used { secret_beats, brief, global_words, list_rows }) = mem::take(&mut self.used) else {
            return Ok(());
        };
        let (geometry, lists) = (self.fabric.geometry(), list_rows.unwrap_or_default());
        let cores = ((1u64 << geometry.cores) - 1) as u32;
        let areas = [
            (Destination::Data { cores, address: 0 }, DATA_WORDS),
            (Destination::Program { cores, address: lists.start as u32 }, lists.len()),
            (Destination::Global(0), global_words),
        ];
        let (mut commands, mut count, mut cycles) = ([Beat::default(); 3], 0, JOB);
        for (to, rows) in areas.into_iter().filter(|&(_, rows)| rows > 0) {
            commands[count] = Command::Copy { from: Source::Zero, to, length: rows as u16 }.encode();
            (count, cycles) = (count + 1, cycles + ON_CHIP + rows as u64);
        }
        let plan = Plan { commands: &commands[..count], cycles, cycle_limit: WIPE_CYCLES };
        let mut run = || {
            self.start(0, &plan);
            brief.iter().for_each(|beats| self.erase(beats.clone()));
            self.erase(LINE_BEATS..secret_beats.max(LINE_BEATS));
            self.finish()
        };
        // A wipe that fails has reset the fabric, so a second may succeed.
        let wiped = run().or_else(|_| run());
        self.erase(0..LINE_BEATS);
        wiped.map_err(|_| Error::fault("the fabric runs no job, even after a reset"))
    }
}
