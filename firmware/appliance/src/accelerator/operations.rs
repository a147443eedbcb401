//! The slices of [`scotopic_compute`] operations, on the accelerator's fabric.

use core::ops::Range;

use scotopic_compute::{Error, Running};
use scotopic_isa::Beat;

use super::Accelerator;
use crate::fabric::{Completion, Fabric, Geometry};
use crate::job::Device;

impl<F: Fabric> Accelerator<F> {
    /// Runs one slice.
    pub fn advance<T>(&mut self, running: &mut Running<T>) -> Result<Option<T>, Error> {
        running.advance(&mut Metered(&mut self.device))
    }
}

/// A fabric whose cycles and resets are counted.
struct Metered<'a, F>(&'a mut Device<F>);

impl<F: Fabric> Fabric for Metered<'_, F> {
    const ENGINE: &'static str = F::ENGINE;

    fn geometry(&self) -> Geometry {
        self.0.fabric.geometry()
    }

    fn write<T>(&mut self, range: Range<usize>, fill: impl FnOnce(&mut [Beat]) -> T) -> T {
        self.0.fabric.write(range, fill)
    }

    fn read(&mut self, range: Range<usize>) -> &[Beat] {
        self.0.fabric.read(range)
    }

    fn run(&mut self, commands: Range<usize>, cycle_limit: u32) -> Completion {
        let completion = self.0.fabric.run(commands, cycle_limit);
        self.0.meter.end_job(completion.cycles);
        completion
    }

    fn reset(&mut self) {
        self.0.meter.resets += 1;
        self.0.fabric.reset();
    }

    fn instructions(&self) -> Option<u64> {
        self.0.fabric.instructions()
    }
}
