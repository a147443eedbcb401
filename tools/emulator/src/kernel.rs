//! One kernel on one core of the fabric, with no firmware.

use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::process;

use scotopic_isa::{Beat, Call, Command, Config, DATA_WORDS, Destination, Instruction, MODULUS_ROWS, Source, Status};
use scotopic_simulator::{Activity, Machine};
use scotopic_verilated::Process;

use crate::{Engine, Error, products};

/// What the core's memories hold, with words as their limbs, and the call that starts it.
pub struct KernelRun {
    pub config: Config,
    pub program: Vec<Instruction>,
    pub modulus: Vec<u64>,
    /// Every data word.
    pub data: Vec<u64>,
    pub call: Call,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Outcome {
    pub status: Status,
    /// Every data word, if the status is `Done`.
    pub data: Vec<u64>,
    pub core_cycles: u64,
    pub multiplier_slots: u64,
}

impl KernelRun {
    /// A longer run ends with [`Status::Timeout`].
    pub const MAX_CYCLES: u32 = 1 << 24;

    pub fn on(&self, engine: Engine, waveform: Option<&Path>) -> Result<Outcome, Error> {
        match engine {
            Engine::Model if waveform.is_some() => Err(Error::NeedsRtl("a waveform")),
            Engine::Model => Ok(self.simulated()),
            Engine::Rtl => {
                let mut command = process::Command::new(products::fabric(self.config.name, waveform.is_some())?);
                command.args(waveform.iter().flat_map(|path| [Path::new("--trace"), path]));
                let svd = products::find("verilog", "scotopic.svd", "verilog")?;
                self.verilated(command, &svd).map_err(Error::while_trying("run the RTL"))
            }
        }
    }

    /// The DMA window, which starts with the data words, and the beat from which it holds the job's commands.
    fn window(&self) -> (Vec<Beat>, usize) {
        let mut program: Vec<_> = self.program.iter().map(|instruction| instruction.encode()).collect();
        program.resize(scotopic_isa::PROGRAM_INSTRUCTIONS, 0);
        let (cores, address) = (1, 0);
        let loads = [
            (&self.data, Destination::Data { cores, address }, DATA_WORDS),
            (&self.modulus, Destination::Modulus { cores, address }, MODULUS_ROWS),
            (&program, Destination::Program { cores, address }, scotopic_isa::PROGRAM_ROWS),
        ];
        let (mut window, mut commands) = (Vec::new(), Vec::new());
        for (limbs, to, rows) in loads {
            commands.push(Command::Copy { from: Source::Ddr(window.len() as u32), to, length: rows as u16 });
            window.extend(limbs.as_chunks().0);
        }
        let results = Source::Data { core: 0, address };
        commands.push(Command::Run { cores, call: self.call });
        commands.push(Command::Copy { from: results, to: Destination::Ddr(0), length: DATA_WORDS as u16 });
        let first = window.len();
        window.extend(commands.into_iter().map(Command::encode));
        (window, first)
    }

    fn simulated(&self) -> Outcome {
        let (window, first) = self.window();
        let mut machine = Machine::new(self.config, window.len());
        machine.window_mut().copy_from_slice(&window);
        let (status, _) = machine.run(first..window.len(), Self::MAX_CYCLES);
        let cycles = machine.spans().iter().map(|span| match span.activity {
            Activity::Run { profile, .. } => profile.cycles(),
            Activity::Copy { .. } => 0,
        });
        let data = machine.window().as_flattened()[..self.data.len()].to_vec();
        Outcome { status, data, core_cycles: cycles.sum(), multiplier_slots: machine.multiplier_slots() }
    }

    fn verilated(&self, mut command: process::Command, svd: &Path) -> io::Result<Outcome> {
        let ((window, first), mut ddr) = (self.window(), tempfile::NamedTempFile::new()?);
        ddr.write_all(Vec::from_iter(window.as_flattened().iter().map(|limb| limb.to_le_bytes())).as_flattened())?;
        let mut fabric = Process::spawn(command.arg("--ddr").arg(ddr.path()), &fs::read_to_string(svd)?)?;
        fabric.write("window_beats", window.len() as u32)?;
        fabric.submit(first as u32, (window.len() - first) as u32, Self::MAX_CYCLES)?;
        fabric.wait(0)?;
        let status = Status::from_code(fabric.read("completion_status")?.into()).ok_or(io::ErrorKind::InvalidData)?;
        let bytes = fs::read(ddr.path())?;
        Ok(Outcome {
            status,
            data: bytes.as_chunks().0.iter().take(self.data.len()).map(|&limb| u64::from_le_bytes(limb)).collect(),
            core_cycles: fabric.counter("core_cycles")?,
            multiplier_slots: fabric.counter("multiplier_slots")?,
        })
    }
}
