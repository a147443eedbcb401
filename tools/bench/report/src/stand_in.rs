//! The instruction-set simulator behind the Verilator process's protocol, so that the real firmware can run work that
//! would take Verilator hours. It has only the registers that the firmware uses, and runs one job at a time.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::ops::Range;
use std::os::fd::AsFd;
use std::os::unix::fs::FileExt;

use anyhow::{Context, Result, bail};
use scotopic_isa::{Beat, Command, Config, Destination, Source};
use scotopic_simulator::Machine;

/// The first argument that makes this program the stand-in.
pub const FLAG: &str = "--fabric";

const BEAT_BYTES: usize = size_of::<Beat>();
const SVD: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../build/verilog/scotopic.svd");
/// As the RTL takes them.
const ACCESS_CYCLES: u64 = 4;
const COMPLETED: u32 = 4;

struct StandIn {
    config: Config,
    machine: Machine,
    ddr: File,
    registers: HashMap<String, u32>,
    cycles: u64,
    /// Of the job that has not been popped.
    job_ends: Option<u64>,
}

/// `arguments` are a configuration's name, and then the Verilator process's own.
pub fn serve(arguments: &[String]) -> Result<()> {
    let [config, _, ddr, _, megahertz] = arguments else { bail!("usage: {FLAG} CONFIG --ddr FILE --megahertz N") };
    let config = Config::named(config).context("there is no such configuration")?;
    let registers = [
        ("id", scotopic_isa::fabric::ID),
        ("geometry", (config.cores << 16 | config.width.bits()) as u32),
        ("global_words", config.global_words as u32),
        ("megahertz", megahertz.parse()?),
    ];
    let mut fabric = StandIn {
        config,
        machine: Machine::new(config, config.chip.window_beats()),
        ddr: File::options().read(true).write(true).open(ddr)?,
        registers: registers.map(|(name, value)| (name.into(), value)).into(),
        cycles: 0,
        job_ends: None,
    };
    // A reply must be one write, and standard output would cut it at a byte that looks like a line's end.
    let mut replies = File::from(io::stdout().as_fd().try_clone_to_owned()?);
    let (names, mut request) = (register_names()?, [0; 16]);
    loop {
        match io::stdin().read_exact(&mut request) {
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => return Ok(()),
            read => read?,
        }
        let request = u128::from_le_bytes(request);
        let name = names.get(&((request >> 32) as u32)).context("there is no such register")?;
        let data = fabric.answer(request as u32, name, (request >> 64) as u64)?;
        let flags = fabric.job_ends.map_or(0, |end| if end <= fabric.cycles { 1 } else { 2 });
        replies.write_all(&(u128::from(data) | flags << 32 | u128::from(fabric.cycles) << 64).to_le_bytes())?;
    }
}

fn register_names() -> Result<HashMap<u32, String>> {
    let entry = |text: &str| {
        let between = |start, end| Some(text.split_once(start)?.1.split_once(end)?.0);
        Some((u32::from_str_radix(between("<addressOffset>0x", "<")?, 16).ok()?, between("<name>", "<")?.into()))
    };
    fs::read_to_string(SVD)?.split("<register>").skip(1).map(entry).collect::<Option<_>>().context("the SVD is broken")
}

impl StandIn {
    fn register(&self, name: &str) -> u32 {
        self.registers.get(name).copied().unwrap_or(0)
    }

    /// The operations are a read, a write and a wait.
    fn answer(&mut self, operation: u32, name: &str, value: u64) -> Result<u32> {
        self.cycles += if operation < 2 { ACCESS_CYCLES } else { 0 };
        match (operation, name) {
            (0, "queue") => return Ok(COMPLETED * u32::from(self.job_ends.is_some_and(|end| end <= self.cycles))),
            (0, _) => return Ok(self.register(name)),
            (1, "job_submit") => self.run()?,
            (1, "completion_pop") => self.job_ends = None,
            (1, _) => _ = self.registers.insert(name.into(), value as u32),
            (2, _) => self.cycles += self.job_ends.unwrap_or(0).saturating_sub(self.cycles).min(value),
            _ => bail!("a job has failed"),
        }
        Ok(0)
    }

    fn run(&mut self) -> Result<()> {
        let first = self.register("job_first") as usize;
        let commands = first..first + self.register("job_commands") as usize;
        self.fetch(commands.clone())?;
        let transfers: Vec<_> = self.machine.window()[commands.clone()]
            .iter()
            .filter_map(|&beat| Command::decode(beat)?.transfer())
            .collect();
        let width = self.config.width;
        let beats = |first: u32, to, rows: u16| {
            let row = if let Destination::Program { .. } = to { 1 } else { width.beats() };
            first as usize..first as usize + row * usize::from(rows)
        };
        for &(from, to, rows) in &transfers {
            if let Source::Ddr(first) = from {
                self.fetch(beats(first, to, rows))?;
            }
        }
        let (status, cycles) = self.machine.run(commands, self.register("job_cycle_limit"));
        for &(_, to, rows) in &transfers {
            if let Destination::Ddr(first) = to {
                self.store(beats(first, to, rows))?;
            }
        }
        self.registers
            .extend([("completion_status".into(), status as u32), ("completion_cycles".into(), cycles as u32)]);
        self.job_ends = Some(self.cycles + cycles);
        Ok(())
    }

    fn fetch(&mut self, beats: Range<usize>) -> Result<()> {
        let mut bytes = vec![0; beats.len() * BEAT_BYTES];
        self.ddr.read_exact_at(&mut bytes, self.address(&beats))?;
        let limbs = self.machine.window_mut()[beats].as_flattened_mut();
        limbs.iter_mut().zip(bytes.as_chunks().0).for_each(|(limb, &bytes)| *limb = u64::from_le_bytes(bytes));
        Ok(())
    }

    fn store(&self, beats: Range<usize>) -> Result<()> {
        let bytes =
            Vec::from_iter(self.machine.window()[beats.clone()].as_flattened().iter().map(|limb| limb.to_le_bytes()));
        Ok(self.ddr.write_all_at(bytes.as_flattened(), self.address(&beats))?)
    }

    fn address(&self, beats: &Range<usize>) -> u64 {
        (self.config.chip.window.start + beats.start * BEAT_BYTES) as u64
    }
}
