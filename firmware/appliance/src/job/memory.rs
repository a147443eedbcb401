//! Room in the DMA window and in global memory, handed out like a stack. Words come and go as their limbs.

use core::ops::Add;

use scotopic_isa::{Beat, Destination, Source};

use crate::Error;
use crate::fabric::{Fabric, Geometry};

/// Beats in a cache line. Allocations share none, so that cleaning one cannot undo DMA to another.
const LINE_BEATS: usize = 4;

/// The address of a word that any core can load or store.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    /// In beats of the window, or in words of global memory.
    address: u32,
    /// How far the address moves for a word. No word is a single beat, so one stands for global memory.
    step: u32,
}

impl Place {
    pub(super) fn is_global(self) -> bool {
        self.step == 1
    }
}

impl Add<usize> for Place {
    type Output = Place;

    fn add(self, words: usize) -> Place {
        Place { address: self.address + words as u32 * self.step, ..self }
    }
}

impl From<Place> for Source {
    #[inline]
    fn from(place: Place) -> Source {
        if place.is_global() { Source::Global(place.address) } else { Source::Ddr(place.address) }
    }
}

impl From<Place> for Destination {
    #[inline]
    fn from(place: Place) -> Destination {
        if place.is_global() { Destination::Global(place.address) } else { Destination::Ddr(place.address) }
    }
}

/// How much is in use.
#[derive(Clone, Copy, Default)]
pub struct Mark {
    beats: usize,
    global_words: usize,
}

pub struct Memory<'a, F> {
    fabric: &'a mut F,
    geometry: Geometry,
    used: Mark,
    most: Mark,
    /// Beats of the window that have been allocated, in all.
    allocated: u64,
}

impl<'a, F: Fabric> Memory<'a, F> {
    pub fn new(fabric: &'a mut F) -> Self {
        Memory { geometry: fabric.geometry(), fabric, used: Mark::default(), most: Mark::default(), allocated: 0 }
    }

    pub fn fabric(&mut self) -> &mut F {
        self.fabric
    }

    pub fn mark(&self) -> Mark {
        self.used
    }

    /// Frees all that was allocated since the mark. Every job that names it must have run.
    pub fn release(&mut self, mark: Mark) {
        self.used = mark;
    }

    /// Bytes of the window that have been allocated since the mark.
    pub fn bytes_since(&self, mark: Mark) -> usize {
        (self.used.beats - mark.beats) * size_of::<Beat>()
    }

    pub(super) fn most_global_words(&self) -> usize {
        self.most.global_words
    }

    pub(super) fn wipe_window(&mut self) {
        self.fabric.write(0..self.most.beats, |beats| beats.fill(Beat::default()));
    }

    /// Beats of the window that the firmware fills or reads, and wipes.
    pub(super) fn beats_moved(&self) -> u64 {
        self.allocated + self.most.beats as u64 / 2
    }

    fn allocate(&mut self, beats: usize) -> Result<usize, Error> {
        let first = self.used.beats;
        let end = (first + beats).next_multiple_of(LINE_BEATS);
        if end > self.geometry.window_beats {
            return Err(Error::WindowFull);
        }
        self.used.beats = end;
        self.most.beats = self.most.beats.max(end);
        self.allocated += beats as u64;
        Ok(first)
    }

    /// Words that the firmware can read after a job.
    pub fn output(&mut self, words: usize) -> Result<Place, Error> {
        let step = self.geometry.width.beats();
        Ok(Place { address: self.allocate(words * step)? as u32, step: step as u32 })
    }

    /// Words in global memory, if they fit.
    pub fn global(&mut self, words: usize) -> Option<Place> {
        let address = self.used.global_words;
        (address + words <= self.geometry.global_words).then(|| {
            self.used.global_words += words;
            self.most.global_words = self.most.global_words.max(self.used.global_words);
            Place { address: address as u32, step: 1 }
        })
    }

    /// Words that pass between cores.
    pub fn shared(&mut self, words: usize) -> Result<Place, Error> {
        self.global(words).map_or_else(|| self.output(words), Ok)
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
        self.fabric.write(beats(place, words), |beats| fill(beats.as_flattened_mut()))?;
        Ok(place)
    }

    pub fn stage(&mut self, limbs: &[u64]) -> Result<Place, Error> {
        self.stage_with(limbs.len() / self.geometry.width.limbs(), |staged| {
            staged.copy_from_slice(limbs);
            Ok(())
        })
    }

    /// Words of an [`output`](Self::output), as the last job left them.
    pub fn read(&mut self, place: Place, words: usize) -> &[u64] {
        self.fabric.read(beats(place, words)).as_flattened()
    }
}

fn beats(place: Place, words: usize) -> core::ops::Range<usize> {
    debug_assert!(!place.is_global());
    place.address as usize..(place + words).address as usize
}
