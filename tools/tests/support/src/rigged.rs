//! A simulated fabric and an exact clock, both under a test's control.

use std::cell::Cell;
use std::ops::Range;
use std::rc::Rc;
use std::time::Duration;

use scotopic_compute::fabric::{Completion, Fabric};
use scotopic_http::{Clock, unseen_time};
use scotopic_isa::{Beat, Status};
use scotopic_protocol::Counts;
use scotopic_simulated::{Simulated, Tap};

#[derive(Default)]
pub struct Controls {
    /// Time that has passed beside the appliance's work.
    pub idle: Cell<Duration>,
    pub delay_per_probe: Cell<Duration>,
    /// This many of the next jobs time out.
    pub failing_jobs: Cell<u32>,
    /// Whether each read of the fabric's output has one bit wrong.
    pub corrupting: Cell<bool>,
    pub jobs: Cell<u64>,
}

impl Controls {
    pub fn pass(&self, time: Duration) {
        self.idle.update(|idle| idle + time);
    }
}

pub struct ExactClock(pub Rc<Controls>);

impl Clock for ExactClock {
    fn now(&self, work: Counts) -> Duration {
        unseen_time(work, scotopic_protocol::DEFAULT_CHIP) + self.0.idle.get()
    }

    fn sleep(&self, time: Duration) {
        self.0.pass(time);
    }
}

pub struct Rigged(pub Rc<Controls>);

impl Tap for Rigged {
    fn read<'a>(&mut self, fabric: &'a mut Simulated, range: Range<usize>) -> &'a [Beat] {
        if self.0.corrupting.get() {
            fabric.window(range.clone())[0][0] ^= 1;
        }
        fabric.read(range)
    }

    fn run(&mut self, fabric: &mut Simulated, commands: Range<usize>, cycle_limit: u32) -> Completion {
        self.0.jobs.update(|jobs| jobs + 1);
        match self.0.failing_jobs.replace(self.0.failing_jobs.get().saturating_sub(1)) {
            0 => fabric.run(commands, cycle_limit),
            _ => Completion { status: Status::Timeout, cycles: 0 },
        }
    }

    fn probed(&mut self, probes: u64) {
        self.0.pass(self.0.delay_per_probe.get() * probes as u32);
    }
}
