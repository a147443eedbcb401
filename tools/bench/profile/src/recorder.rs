//! A fabric that keeps what each job did.

use std::ops::Range;

use scotopic_compute::fabric::{Completion, Fabric};
use scotopic_isa::{Destination, Source};
use scotopic_simulated::{Simulated, Tap, Tapped};
use scotopic_simulator::{Activity, Span};

use crate::program::{Costs, Program};

pub struct Job {
    pub cycles: u64,
    /// In the order of its commands, each with a name for what it did.
    pub spans: Vec<(String, Span)>,
    pub(crate) blocks: Costs,
}

pub type Recorder = Tapped<Recording>;

#[derive(Default)]
pub struct Recording {
    /// `None` until it starts.
    jobs: Option<Vec<Job>>,
    programs: Vec<Program>,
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
        let (geometry, machine) = (fabric.geometry(), fabric.machine());
        self.programs.resize_with(geometry.cores, Program::default);
        let mut job = Job { cycles: completion.cycles, spans: Vec::new(), blocks: Costs::new() };
        for span in machine.spans() {
            if let Activity::Copy { from: Source::Ddr(first), to: Destination::Program { cores, address }, length } =
                span.activity
            {
                let encoded = machine.window()[first as usize..][..length.into()].as_flattened();
                let programs = self.programs.iter_mut().enumerate().filter(|(core, _)| cores >> core & 1 == 1);
                programs.for_each(|(_, program)| program.load(address as usize, encoded));
            }
            let name = match span.activity {
                _ if self.jobs.is_none() => continue,
                Activity::Copy { from, to, .. } => format!("{} to {}", from.parts().0.name(), to.parts().0.name()),
                Activity::Run { core, call, .. } => {
                    self.programs[core].follow(call, geometry.width, &mut job.blocks);
                    self.programs[core].name(call)
                }
            };
            job.spans.push((name, span.clone()));
        }
        if let Some(jobs) = &mut self.jobs {
            jobs.push(job);
        }
        completion
    }
}
