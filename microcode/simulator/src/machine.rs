//! The whole fabric: its memories and its cores.
//!
//! Commands overlap only where that changes no result. So they are carried out one after another, and timed afterwards.

use std::ops::Range;

use scotopic_isa::boards::Chip;
use scotopic_isa::{
    Beat, Call, Command, Config, DATA_WORDS, Destination, Instruction, MODULUS_ROWS, PROGRAM_ROWS, Source, Space,
    Status, Width,
};

use crate::core::{Core, Writes};
use crate::sequencer::{self, Run, Span, Step, members};

pub struct Machine {
    window: Vec<Beat>,
    width: Width,
    chip: &'static Chip,
    global: Vec<u64>,
    cores: Vec<Core>,
    spans: Vec<Span>,
    multiplier_slots: u64,
}

impl Machine {
    /// A fabric whose memories and DMA window are zero.
    pub fn new(config: Config, window_beats: usize) -> Machine {
        Machine {
            window: vec![Beat::default(); window_beats],
            width: config.width,
            chip: config.chip,
            global: vec![0; config.global_words * config.width.limbs()],
            cores: vec![Core::new(config.width); config.cores],
            spans: Vec::new(),
            multiplier_slots: 0,
        }
    }

    pub fn window(&self) -> &[Beat] {
        &self.window
    }

    pub fn window_mut(&mut self) -> &mut [Beat] {
        &mut self.window
    }

    /// What the last job did, in the order of its commands.
    pub fn spans(&self) -> &[Span] {
        &self.spans
    }

    /// Multiplier slots used by all jobs so far.
    pub fn multiplier_slots(&self) -> u64 {
        self.multiplier_slots
    }

    /// Runs the job whose commands stand in this part of the window. Returns its status and cycles.
    pub fn run(&mut self, commands: Range<usize>, cycle_limit: u32) -> (Status, u64) {
        let (limit, mut steps) = (u64::from(cycle_limit), Vec::new());
        let outcome = self.run_commands(commands, limit, &mut steps);
        let cycles;
        (cycles, self.spans) = sequencer::time(&steps, self.width, self.chip, self.cores.len());
        match outcome {
            Ok(()) | Err(Status::Timeout) if cycles > limit => (Status::Timeout, limit),
            Ok(()) => (Status::Done, cycles),
            Err(status) => (status, cycles),
        }
    }

    fn run_commands(&mut self, commands: Range<usize>, limit: u64, steps: &mut Vec<Step>) -> Result<(), Status> {
        if commands.end > self.window.len() {
            return Err(Status::OutsideWindow);
        }
        // No core can work for longer than the job.
        let mut left = vec![limit; self.cores.len()];
        for index in commands {
            let command = Command::decode(self.window[index]).ok_or(Status::BadCommand)?;
            if let Some((from, to, length)) = command.transfer() {
                self.copy(from, to, length)?;
                steps.push(Step::Copy { from, to, length, is_fill: matches!(command, Command::Fill { .. }) });
            } else if let Command::Run { cores, call } = command {
                self.check(cores)?;
                let mut runs = Vec::new();
                let outcome = members(cores).try_for_each(|core| self.start(core, call, &mut left[core], &mut runs));
                steps.push(Step::Run { cores, call, runs });
                outcome?;
            }
        }
        Ok(())
    }

    fn check(&self, cores: u32) -> Result<(), Status> {
        if u64::from(cores) >> self.cores.len() == 0 { Ok(()) } else { Err(Status::BadCommand) }
    }

    fn start(&mut self, core: usize, call: Call, left: &mut u64, runs: &mut Vec<Run>) -> Result<(), Status> {
        let mut writes = Writes::default();
        let (status, profile) = self.cores[core].run(call, *left, &mut writes);
        *left = left.saturating_sub(profile.cycles());
        self.multiplier_slots += profile.multiplier_slots();
        runs.push(Run { core, profile, writes });
        if status == Status::Done { Ok(()) } else { Err(status) }
    }

    fn copy(&mut self, from: Source, to: Destination, length: u16) -> Result<(), Status> {
        let ((source, core, read_at), (destination, cores, write_at)) = (from.parts(), to.parts());
        let (read_at, write_at, rows) = (read_at as usize, write_at as usize, usize::from(length));
        let beats = if destination == Space::Program { rows } else { rows * self.width.beats() };
        self.check(cores | u32::from(source == Space::Data) << core)?;
        let ends = [(source, read_at), (destination, write_at)];
        if ends.iter().any(|&(space, at)| self.rows(space).is_some_and(|size| at + rows > size)) {
            return Err(Status::BadCommand);
        }
        if ends.iter().any(|&(space, at)| space == Space::Ddr && at + beats > self.window.len()) {
            return Err(Status::OutsideWindow);
        }

        let moved = match from {
            Source::Zero => vec![Beat::default(); beats],
            Source::Ddr(_) => self.window[read_at..][..beats].to_vec(),
            Source::Global(_) => self.beats(&self.global, read_at, rows),
            Source::Data { .. } => self.beats(&self.cores[usize::from(core)].data, read_at, rows),
        };
        self.write(to, &moved);

        Ok(())
    }

    fn beats(&self, memory: &[u64], first: usize, rows: usize) -> Vec<Beat> {
        memory.as_chunks().0[first * self.width.beats()..][..rows * self.width.beats()].to_vec()
    }

    /// The size of an on-chip memory.
    fn rows(&self, space: Space) -> Option<usize> {
        match space {
            Space::Zero | Space::Ddr => None,
            Space::Global => Some(self.global.len() / self.width.limbs()),
            Space::Data => Some(DATA_WORDS),
            Space::Program => Some(PROGRAM_ROWS),
            Space::Modulus => Some(MODULUS_ROWS),
        }
    }

    fn write(&mut self, to: Destination, beats: &[Beat]) {
        let (space, cores, at) = to.parts();
        let (at, limb) = (at as usize, at as usize * self.width.limbs());
        let fill = |memory: &mut [u64]| memory[limb..][..2 * beats.len()].copy_from_slice(beats.as_flattened());
        match space {
            Space::Zero => {}
            Space::Ddr => self.window[at..][..beats.len()].copy_from_slice(beats),
            Space::Global => fill(&mut self.global),
            Space::Data => members(cores).for_each(|core| fill(&mut self.cores[core].data)),
            Space::Modulus => members(cores).for_each(|core| fill(&mut self.cores[core].modulus)),
            Space::Program => {
                let decoded: Vec<_> = beats.as_flattened().iter().map(|&bits| Instruction::decode(bits)).collect();
                for core in members(cores) {
                    self.cores[core].program[2 * at..][..decoded.len()].copy_from_slice(&decoded);
                }
            }
        }
    }
}
