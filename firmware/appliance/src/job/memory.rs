//! A job's memory, as the firmware fills and reads it. Words come and go as their limbs.

use core::ops::{Deref, DerefMut};

use scotopic_compute::{Layout, Place};
use scotopic_isa::Beat;

use crate::Error;
use crate::fabric::Fabric;

pub struct Memory<'a, F> {
    fabric: &'a mut F,
    layout: Layout,
}

impl<F> Deref for Memory<'_, F> {
    type Target = Layout;

    fn deref(&self) -> &Layout {
        &self.layout
    }
}

impl<F> DerefMut for Memory<'_, F> {
    fn deref_mut(&mut self) -> &mut Layout {
        &mut self.layout
    }
}

impl<'a, F: Fabric> Memory<'a, F> {
    pub fn new(fabric: &'a mut F) -> Self {
        Memory { layout: Layout::new(fabric.geometry()), fabric }
    }

    pub fn fabric(&mut self) -> &mut F {
        self.fabric
    }

    pub(super) fn wipe_window(&mut self) {
        self.fabric.write(0..self.layout.most().beats, |beats| beats.fill(Beat::default()));
    }

    /// Beats of the window that the firmware fills or reads, and wipes.
    pub(super) fn beats_moved(&self) -> u64 {
        self.allocated() + self.most().beats as u64 / 2
    }

    /// Returns the first beat.
    pub fn stage_beats(&mut self, beats: usize, fill: impl FnOnce(&mut [Beat])) -> Result<u32, Error> {
        let first = self.allocate(beats)?;
        self.fabric.write(first..first + beats, fill);
        Ok(first as u32)
    }

    pub fn stage_with(
        &mut self,
        words: usize,
        fill: impl FnOnce(&mut [u64]) -> Result<(), Error>,
    ) -> Result<Place, Error> {
        let place = self.output(words)?;
        self.fabric.write(place.beats(words), |beats| fill(beats.as_flattened_mut()))?;
        Ok(place)
    }

    pub fn stage(&mut self, limbs: &[u64]) -> Result<Place, Error> {
        self.stage_with(limbs.len() / self.geometry().width.limbs(), |staged| {
            staged.copy_from_slice(limbs);
            Ok(())
        })
    }

    /// Words of an [`output`](Layout::output), as the last job left them.
    pub fn read(&mut self, place: Place, words: usize) -> &[u64] {
        self.fabric.read(place.beats(words)).as_flattened()
    }
}
