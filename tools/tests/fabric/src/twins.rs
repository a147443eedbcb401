//! One fabric twice: as RTL and as the simulator.

use std::ops::Range;
use std::os::unix::fs::FileExt;

use scotopic_isa::{
    Beat, Command, Config, DATA_WORDS, Destination, Instruction, MODULUS_ROWS, PROGRAM_ROWS, Profile, Source, Status,
};
use scotopic_simulator::{Activity, Machine};
use scotopic_verilated::Process;
use tempfile::NamedTempFile;

use crate::{built, spawn};

/// The window holds a job's data, and then its commands.
pub const PAYLOAD_BEATS: u32 = 1 << 16;
pub const COMMANDS_AT: u32 = PAYLOAD_BEATS;
pub const WINDOW_BEATS: u32 = COMMANDS_AT + (1 << 13);

/// A cycle limit that no sound job of these tests reaches.
pub const LIMIT: u32 = 2_000_000;

const BEAT_BYTES: usize = size_of::<Beat>();

/// DDR on each side of the window, which must stay zero. It leaves the window off every 4 KiB boundary.
const GUARD_BYTES: usize = 4096 + 3 * BEAT_BYTES;

/// The completion registers.
#[derive(Clone, Copy, Debug)]
pub struct Completion {
    pub status: Status,
    pub cycles: u64,
    pub command: u32,
}

/// A job on which the twins agreed.
#[derive(Clone, Copy, Debug)]
pub struct Outcome {
    pub rtl: Completion,
    pub model_cycles: u64,
    /// Summed over the job's runs.
    pub profile: Profile,
}

impl Outcome {
    #[track_caller]
    pub fn assert_within_two_percent(self) {
        let (rtl, model) = (self.rtl.cycles, self.model_cycles);
        assert!(rtl.abs_diff(model) * 50 <= rtl, "the RTL took {rtl} cycles and the simulator {model}");
    }
}

pub struct Twins {
    pub config: Config,
    pub rtl: Process,
    pub model: Machine,
    ddr: NamedTempFile,
}

impl Twins {
    /// With a seed, AXI stalls at random and the RTL powers up in a random state.
    pub fn new(config: &str, stall_seed: Option<u64>) -> Twins {
        let ddr = NamedTempFile::new().unwrap();
        ddr.as_file().set_len((2 * GUARD_BYTES + WINDOW_BEATS as usize * BEAT_BYTES) as u64).unwrap();
        let mut command = std::process::Command::new(built(&format!("{config}/fabric")));
        command.arg("--ddr").arg(ddr.path());
        if let Some(seed) = stall_seed {
            command.args(["--stall-seed", &seed.to_string()]);
        }
        let mut rtl = spawn(&mut command);
        rtl.write("window_base_low", GUARD_BYTES as u32).unwrap();
        rtl.write("window_beats", WINDOW_BEATS).unwrap();
        rtl.write("interrupt_enable", 1).unwrap();

        let config = Config::named(config).unwrap();
        let mut twins = Twins { config, rtl, model: Machine::new(config, WINDOW_BEATS as usize), ddr };
        twins.wipe();
        twins
    }

    pub fn all_cores(&self) -> u32 {
        u32::MAX >> (32 - self.config.cores)
    }

    /// The byte address in DDR of a beat of the window.
    pub fn address(beat: u32) -> u64 {
        (GUARD_BYTES + beat as usize * BEAT_BYTES) as u64
    }

    /// Zeroes every memory on the chip.
    pub fn wipe(&mut self) {
        let (cores, address) = (self.all_cores(), 0);
        let memories = [
            (Destination::Global(0), self.config.global_words),
            (Destination::Data { cores, address }, DATA_WORDS),
            (Destination::Program { cores, address }, PROGRAM_ROWS),
            (Destination::Modulus { cores, address }, MODULUS_ROWS),
        ];
        self.run(&memories.map(|(to, rows)| Command::Copy { from: Source::Zero, to, length: rows as u16 }));
    }

    pub fn write(&mut self, first: u32, beats: &[Beat]) {
        self.model.window_mut()[first as usize..][..beats.len()].copy_from_slice(beats);
        self.ddr.as_file().write_all_at(&bytes(beats), Twins::address(first)).unwrap();
    }

    /// Copies words to the chip, by way of the start of the window.
    pub fn load_words(&mut self, to: Destination, words: &[Vec<u64>]) {
        self.write(0, words.concat().as_chunks().0);
        self.run(&[Command::Copy { from: Source::Ddr(0), to, length: words.len() as u16 }]);
    }

    /// Loads encoded instructions from an even address on.
    pub fn load_encoded(&mut self, cores: u32, address: usize, encoded: &[u64]) {
        let rows: Vec<Beat> = encoded.chunks(2).map(|pair| [pair[0], *pair.get(1).unwrap_or(&0)]).collect();
        self.write(0, &rows);
        let to = Destination::Program { cores, address: address as u32 / 2 };
        self.run(&[Command::Copy { from: Source::Ddr(0), to, length: rows.len() as u16 }]);
    }

    pub fn load_program(&mut self, cores: u32, address: usize, program: &[Instruction]) {
        self.load_encoded(cores, address, &program.iter().map(|instruction| instruction.encode()).collect::<Vec<_>>());
    }

    /// Puts commands in their place in the window.
    pub fn stage(&mut self, commands: &[Command]) -> Range<u32> {
        self.write(COMMANDS_AT, &commands.iter().map(|command| command.encode()).collect::<Vec<_>>());
        COMMANDS_AT..COMMANDS_AT + commands.len() as u32
    }

    /// Queues a job on the RTL alone.
    pub fn submit(&mut self, commands: Range<u32>, cycle_limit: u32) {
        self.rtl.submit(commands.start, commands.len() as u32, cycle_limit).unwrap();
    }

    /// Waits for the RTL's oldest job.
    pub fn complete(&mut self) -> Completion {
        assert!(self.rtl.wait(2 * u64::from(LIMIT)).unwrap().interrupt, "the job hangs");
        let status = Status::from_code(self.rtl.read("completion_status").unwrap().into()).unwrap();
        let (cycles, command) =
            (self.rtl.read("completion_cycles").unwrap().into(), self.rtl.read("completion_command").unwrap());
        self.rtl.write("completion_pop", 1).unwrap();
        Completion { status, cycles, command }
    }

    /// Runs a job on both. They must agree on its status and, if it is done, exactly on the cores' work and cycles.
    pub fn attempt(&mut self, commands: Range<u32>, cycle_limit: u32) -> Outcome {
        const COUNTERS: [&str; 3] = ["core_cycles", "multiplier_slots", "instructions"];
        let before = COUNTERS.map(|name| self.rtl.counter(name).unwrap());
        self.submit(commands.clone(), cycle_limit);
        let rtl = self.complete();
        let after = COUNTERS.map(|name| self.rtl.counter(name).unwrap());

        let (status, model_cycles) = self.model.run(commands.start as usize..commands.end as usize, cycle_limit);
        let mut profile = Profile::default();
        for span in self.model.spans() {
            if let Activity::Run { profile: run, .. } = span.activity {
                profile += run;
            }
        }
        assert_eq!(rtl.status, status, "the RTL (left) at command {}, and the simulator", rtl.command);
        if status == Status::Done {
            assert_eq!(rtl.command as usize, commands.len());
            let expected = [profile.cycles(), profile.multiplier_slots(), profile.products + profile.additions];
            assert_eq!([0, 1, 2].map(|index| after[index] - before[index]), expected, "{COUNTERS:?}");
        }
        Outcome { rtl, model_cycles, profile }
    }

    /// Runs a job that must succeed.
    pub fn run(&mut self, commands: &[Command]) -> Outcome {
        let commands = self.stage(commands);
        let outcome = self.attempt(commands, LIMIT);
        assert_eq!(outcome.rtl.status, Status::Done);
        outcome
    }

    pub fn assert_same_ddr(&self) {
        let ddr = std::fs::read(self.ddr.path()).unwrap();
        let (below, rest) = ddr.split_at(GUARD_BYTES);
        let (window, above) = rest.split_at(rest.len() - GUARD_BYTES);
        assert!(below.iter().chain(above).all(|&byte| byte == 0), "the RTL wrote outside its window");
        let expected = bytes(self.model.window());
        if window != expected {
            let beat = window.iter().zip(&expected).position(|(rtl, model)| rtl != model).unwrap() / BEAT_BYTES;
            panic!("the RTL and the simulator differ at beat {beat} of the window");
        }
    }

    /// Compares DDR, and then the data and global memories by copying them there.
    pub fn assert_same_memories(&mut self) {
        self.assert_same_ddr();
        let data = (0..self.config.cores as u8).map(|core| (Source::Data { core, address: 0 }, DATA_WORDS));
        let mut next = 0;
        let copies = data.chain([(Source::Global(0), self.config.global_words)]).map(|(from, rows)| {
            let to = Destination::Ddr(next);
            next += (rows * self.config.width.beats()) as u32;
            Command::Copy { from, to, length: rows as u16 }
        });
        self.run(&copies.collect::<Vec<_>>());
        self.assert_same_ddr();
    }
}

fn bytes(beats: &[Beat]) -> Vec<u8> {
    beats.as_flattened().iter().map(|limb| limb.to_le_bytes()).collect::<Vec<_>>().into_flattened()
}
