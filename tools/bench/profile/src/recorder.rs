//! A fabric that keeps what each job did.

use std::collections::HashMap;
use std::ops::Range;

use scotopic_check::Pack;
use scotopic_compute::fabric::{Completion, Fabric};
use scotopic_isa::{Call, Destination, Instruction, Source};
use scotopic_simulated::{Simulated, Tap, Tapped};
use scotopic_simulator::{Activity, Span};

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

pub type Recorder = Tapped<Recording>;

#[derive(Default)]
pub struct Recording {
    /// `None` until it starts.
    jobs: Option<Vec<Job>>,
}

impl Recording {
    pub fn start(&mut self) {
        self.jobs = Some(Vec::new());
    }

    /// The jobs since the start.
    pub fn stop(&mut self) -> Vec<Job> {
        self.jobs.take().unwrap_or_default()
    }
}

impl Tap for Recording {
    fn run(&mut self, fabric: &mut Simulated, commands: Range<usize>, cycle_limit: u32) -> Completion {
        let completion = fabric.run(commands, cycle_limit);
        let (Some(jobs), machine) = (&mut self.jobs, fabric.machine()) else { return completion };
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
}
