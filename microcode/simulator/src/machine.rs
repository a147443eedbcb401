//! The whole fabric: the sequencer, its memories and its cores.

use std::ops::Range;

use scotopic_isa::sequencer::*;
use scotopic_isa::{
    Beat, Call, Command, Config, DATA_WORDS, Destination, Instruction, MODULUS_ROWS, PROGRAM_ROWS, Profile, Source,
    Space, Status, Width,
};

use crate::core::Core;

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

pub struct Machine {
    window: Vec<Beat>,
    width: Width,
    global: Vec<u64>,
    cores: Vec<Core>,
    /// The sequencer's cycle in the running job.
    now: u64,
    /// When each core is idle again.
    idle: Vec<u64>,
    spans: Vec<Span>,
    multiplier_slots: u64,
}

fn members(cores: u32) -> impl Iterator<Item = usize> {
    (0..32).filter(move |core| cores >> core & 1 == 1)
}

impl Machine {
    /// A fabric whose memories and DMA window are zero.
    pub fn new(config: Config, window_beats: usize) -> Machine {
        Machine {
            window: vec![Beat::default(); window_beats],
            width: config.width,
            global: vec![0; config.global_words * config.width.limbs()],
            cores: vec![Core::new(config.width); config.cores],
            now: 0,
            idle: vec![0; config.cores],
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
        let limit = u64::from(cycle_limit);
        self.now = JOB;
        self.idle.fill(0);
        self.spans.clear();
        let outcome = self.run_commands(commands, limit);
        let cycles = self.idle.iter().fold(self.now, |end, &idle| end.max(idle));
        match outcome {
            Ok(()) if cycles > limit => (Status::Timeout, limit),
            Ok(()) => (Status::Done, cycles),
            Err(status) => (status, cycles),
        }
    }

    fn run_commands(&mut self, commands: Range<usize>, limit: u64) -> Result<(), Status> {
        if commands.end > self.window.len() {
            return Err(Status::OutsideWindow);
        }
        for index in commands {
            match Command::decode(self.window[index]).ok_or(Status::BadCommand)? {
                Command::Copy { from, to, length } => self.copy(from, to, length)?,
                Command::Run { cores, call } => self.start(cores, call, limit)?,
            }
            if self.now > limit {
                return Err(Status::Timeout);
            }
        }
        Ok(())
    }

    fn wait_for(&mut self, cores: u32) -> Result<(), Status> {
        for core in members(cores) {
            self.now = self.now.max(*self.idle.get(core).ok_or(Status::BadCommand)?);
        }
        Ok(())
    }

    fn start(&mut self, cores: u32, call: Call, limit: u64) -> Result<(), Status> {
        self.wait_for(cores)?;
        let start = self.now + CORE_START;
        self.now += RUN;
        for core in members(cores) {
            let (status, profile) = self.cores[core].run(call, limit.saturating_sub(start));
            let cycles = start..start + profile.cycles();
            self.idle[core] = cycles.end + CORE_FINISH;
            self.multiplier_slots += profile.multiplier_slots();
            self.spans.push(Span { cycles, activity: Activity::Run { core, call, profile } });
            if status != Status::Done {
                return Err(status);
            }
        }
        Ok(())
    }

    fn copy(&mut self, from: Source, to: Destination, length: u16) -> Result<(), Status> {
        let ((source, core, read_at), (destination, cores, write_at)) = (from.parts(), to.parts());
        let (read_at, write_at, rows) = (read_at as usize, write_at as usize, usize::from(length));
        let beats = if destination == Space::Program { rows } else { rows * self.width.beats() };
        self.wait_for(cores | u32::from(source == Space::Data) << core)?;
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

        let start = self.now;
        self.now += match (source, destination) {
            (Space::Ddr, _) => DDR_READ + beats as u64,
            (_, Space::Ddr) => DDR_WRITE + beats as u64,
            _ => ON_CHIP + rows as u64,
        };
        self.spans.push(Span { cycles: start..self.now, activity: Activity::Copy { from, to, length } });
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
