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
        match self
            .list(span)
            .iter()
            .filter_map(|&bits| Instruction::decode(bits))
            .find(|it| !matches!(it, Instruction::Index(_)))
        {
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
        // A list stands behind the pack, until the next is loaded there.
        let (mut loaded, mut lists) = (HashMap::new(), HashMap::new());
        for (index, span) in machine.spans().iter().enumerate() {
            match span.activity {
                Activity::Copy {
                    from: Source::Ddr(first),
                    to: Destination::Program { cores, address: row @ 1.. },
                    length,
                } => {
                    let list = machine.window()[first as usize..][..length.into()].as_flattened();
                    loaded.extend((0..32).filter(|core| cores >> core & 1 == 1).map(|core| ((core, 2 * row), list)));
                }
                Activity::Run { core, call, .. } => {
                    lists.extend(loaded.get(&(core, call.target.into())).map(|list| (index, list.to_vec())))
                }
                Activity::Copy { .. } => {}
            }
        }
        jobs.push(Job { cycles: completion.cycles, spans: machine.spans().to_vec(), lists });
        completion
    }
}
