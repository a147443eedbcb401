//! The simulator behind something that watches or disturbs it.

use std::ops::{Deref, DerefMut, Range};

use scotopic_compute::fabric::{Completion, Fabric, Geometry};
use scotopic_isa::{Beat, Config};

use crate::Simulated;

/// Stands between the firmware and the simulator. Each method is [`Fabric`]'s, and by default passes the call on.
pub trait Tap {
    fn write<T>(&mut self, fabric: &mut Simulated, range: Range<usize>, fill: impl FnOnce(&mut [Beat]) -> T) -> T {
        fabric.write(range, fill)
    }

    fn read<'a>(&mut self, fabric: &'a mut Simulated, range: Range<usize>) -> &'a [Beat] {
        fabric.read(range)
    }

    fn run(&mut self, fabric: &mut Simulated, commands: Range<usize>, cycle_limit: u32) -> Completion {
        fabric.run(commands, cycle_limit)
    }

    fn probed(&mut self, _probes: u64) {}
}

/// A fabric whose calls go through a [`Tap`], to which it dereferences.
pub struct Tapped<T> {
    pub fabric: Simulated,
    pub tap: T,
}

impl<T: Default> Tapped<T> {
    pub fn new(config: Config) -> Self {
        Tapped { fabric: Simulated::new(config), tap: T::default() }
    }
}

impl<T> Deref for Tapped<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.tap
    }
}

impl<T> DerefMut for Tapped<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.tap
    }
}

impl<T: Tap> Fabric for Tapped<T> {
    const ENGINE: &'static str = Simulated::ENGINE;

    fn geometry(&self) -> Geometry {
        self.fabric.geometry()
    }

    fn write<R>(&mut self, range: Range<usize>, fill: impl FnOnce(&mut [Beat]) -> R) -> R {
        self.tap.write(&mut self.fabric, range, fill)
    }

    fn read(&mut self, range: Range<usize>) -> &[Beat] {
        self.tap.read(&mut self.fabric, range)
    }

    fn run(&mut self, commands: Range<usize>, cycle_limit: u32) -> Completion {
        self.tap.run(&mut self.fabric, commands, cycle_limit)
    }

    fn instructions(&self) -> Option<u64> {
        self.fabric.instructions()
    }

    fn probed(&mut self, probes: u64) {
        self.tap.probed(probes);
    }
}
