//! The Verilator process on the one clock. It runs behind the processor, and catches up whenever that could notice.

use crate::chip::CHIP;
use crate::clock::{Clock, MICROSECOND, Time, of_cycles};
use crate::gic::{self, Flag};
use crate::host::{self, Operation, Reply};

/// Between slices of a job, QEMU serves its sockets and Verilator notices if QEMU has gone.
const SLICE_CYCLES: u64 = 2048;

/// The register that gives the rate of its clock.
const MEGAHERTZ: u32 = 0x0c;

pub struct Fabric {
    /// How far it has been simulated.
    pub time: Time,
    pub last: Reply,
    megahertz: u64,
}

impl Fabric {
    pub fn new() -> Fabric {
        let last = host::exchange(Operation::Read, MEGAHERTZ, 0);
        Fabric { time: 0, megahertz: last.data.into(), last }
    }

    /// Clocks a job for one slice at most, towards a later time.
    pub fn step(&mut self, until: Time) {
        let cycles = ((until - self.time).min(1000 * MICROSECOND) * self.megahertz).div_ceil(MICROSECOND);
        self.exchange(Operation::Wait, 0, cycles.min(SLICE_CYCLES));
        if !self.last.is_busy() {
            // The interrupt may follow a cycle after the job's end, and a wait clocks no idle fabric.
            self.exchange(Operation::Read, 0, 0);
        }
    }

    /// Whether waiting would clock it.
    pub fn is_running(&self) -> bool {
        self.last.is_busy() && !self.last.is_interrupting()
    }

    pub fn catch_up(&mut self, now: Time) {
        while self.is_running() && self.time < now {
            self.step(now);
        }
    }

    /// The processor waits for it.
    pub fn access(&mut self, clock: &mut Clock, operation: Operation, offset: u32, value: u64) -> u32 {
        let now = clock.now();
        self.catch_up(now);
        self.time = self.time.max(now);
        self.exchange(operation, offset, value);
        clock.skip_to(self.time);
        self.last.data
    }

    fn exchange(&mut self, operation: Operation, offset: u32, value: u64) {
        let reply = host::exchange(operation, offset, value);
        assert!(!reply.is_error(), "the fabric answered an access to register {offset:#x} with an AXI error");
        gic::set(Flag::Pending, CHIP.interrupt, reply.is_interrupting());
        self.time += of_cycles(reply.cycles - self.last.cycles, self.megahertz);
        self.last = reply;
    }
}
