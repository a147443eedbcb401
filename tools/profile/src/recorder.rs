//! A fabric that keeps what each job did.

use std::collections::HashMap;
use std::ops::Range;

use scotopic_appliance::fabric::{Completion, Fabric, Geometry};
use scotopic_check::Pack;
use scotopic_emulator::Simulated;
use scotopic_isa::{Beat, Call, Config, Destination, Instruction, Source};
use scotopic_model::{Activity, Span};

/// One job, with its spans in the order of its commands.
pub struct Job {
    pub cycles: u64,
    pub spans: Vec<Span>,
    /// By span, the list of calls that a run started.
    lists: HashMap<usize, Vec<u64>>,
}

impl Job {
    /// The name of what the run in this span called.
    pub(crate) fn name(&self, pack: &Pack, span: usize, call: Call) -> String {
        let routine = |target: u16| pack.routine_at(target.into()).map_or("unknown", |routine| &routine.name);
        match self.list(span).first().and_then(|&bits| Instruction::decode(bits)) {
            // A chain adds and subtracts, and may start with either.
            Some(Instruction::Call(first)) => {
                format!("list: {}", routine(first.target).trim_end_matches("_conjugate").replace("subtract", "add"))
            }
            _ => routine(call.target).into(),
        }
    }

    pub(crate) fn list(&self, span: usize) -> &[u64] {
        self.lists.get(&span).map_or(&[], Vec::as_slice)
    }
}

pub struct Recorder {
    fabric: Simulated,
    /// `None` until recording starts.
    jobs: Option<Vec<Job>>,
}

impl Recorder {
    pub fn new(config: Config) -> Recorder {
        Recorder { fabric: Simulated::new(config), jobs: None }
    }

    pub fn start(&mut self) {
        self.jobs = Some(Vec::new());
    }

    /// The jobs since the start.
    pub fn stop(&mut self) -> Vec<Job> {
        self.jobs.take().unwrap_or_default()
    }
}

impl Fabric for Recorder {
    const ENGINE: &'static str = Simulated::ENGINE;

    fn geometry(&self) -> Geometry {
        self.fabric.geometry()
    }

    fn write<T>(&mut self, range: Range<usize>, fill: impl FnOnce(&mut [Beat]) -> T) -> T {
        self.fabric.write(range, fill)
    }

    fn read(&mut self, range: Range<usize>) -> &[Beat] {
        self.fabric.read(range)
    }

    fn run(&mut self, commands: Range<usize>, cycle_limit: u32) -> Completion {
        let completion = self.fabric.run(commands, cycle_limit);
        let (Some(jobs), machine) = (&mut self.jobs, self.fabric.machine()) else { return completion };
        // A list is loaded behind the pack by the command before its run.
        let list = |(index, span): (usize, &Span)| match span.activity {
            Activity::Copy { from: Source::Ddr(first), to: Destination::Program { address: 1.., .. }, length } => {
                Some((index + 1, machine.window()[first as usize..][..length.into()].as_flattened().to_vec()))
            }
            _ => None,
        };
        let lists = machine.spans().iter().enumerate().filter_map(list).collect();
        jobs.push(Job { cycles: completion.cycles, spans: machine.spans().to_vec(), lists });
        completion
    }

    fn instructions(&self) -> Option<u64> {
        None
    }
}
