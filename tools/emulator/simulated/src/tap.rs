//! The simulator behind something that watches or disturbs it.

use std::ops::{Deref, DerefMut, Range};

use scotopic_compute::fabric::{Completion, Fabric, Geometry};
use scotopic_isa::{Beat, Config};

use crate::Simulated;

/// Stands between the firmware and the simulator. Each method is [`Fabric`]'s, and by default passes the call on.
pub trait Tap: 'static {
    fn window<'a>(&mut self, fabric: &'a mut Simulated, range: Range<usize>) -> &'a mut [Beat] {
        fabric.window(range)
    }

    fn flush(&mut self, _fabric: &mut Simulated, _range: Range<usize>) {}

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
    fn engine(&self) -> &'static str {
        self.fabric.engine()
    }

    fn geometry(&self) -> Geometry {
        self.fabric.geometry()
    }

    fn window(&mut self, range: Range<usize>) -> &mut [Beat] {
        self.tap.window(&mut self.fabric, range)
    }

    fn flush(&mut self, range: Range<usize>) {
        self.tap.flush(&mut self.fabric, range);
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
