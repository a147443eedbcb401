//! Room in the DMA window and in global memory, handed out like a stack. The window has a second one at its end, which
//! is not wiped.

use alloc::string::ToString;
use core::ops::{Add, Range};

use scotopic_http::{Refusal, Status};
use scotopic_isa::{Beat, Destination, Source};

use crate::fabric::Geometry;
use crate::resident::{self, LINE_BEATS};

/// The address of a word that any core can load or store.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    /// In beats of the window, or in words of global memory.
    address: u32,
    /// How far the address moves for a word. No word is a single beat, so one stands for global memory.
    step: u32,
}

impl Place {
    #[inline]
    pub fn is_global(self) -> bool {
        self.step == 1
    }

    /// The beats of the window that this many words take.
    #[inline]
    pub fn beats(self, words: usize) -> Range<usize> {
        debug_assert!(!self.is_global());
        self.address as usize..(self + words).address as usize
    }
}

impl Add<usize> for Place {
    type Output = Place;

    #[inline]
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the request does not fit the DMA window")]
pub struct WindowFull;

impl From<WindowFull> for Refusal {
    fn from(error: WindowFull) -> Refusal {
        Refusal::new(Status::INSUFFICIENT_STORAGE, "out_of_memory", error.to_string())
    }
}

/// How much is in use.
#[derive(Clone, Copy, Default)]
pub struct Mark {
    pub beats: usize,
    /// At the window's end.
    pub public_beats: usize,
    pub global_words: usize,
}

#[derive(Clone)]
pub struct Layout {
    geometry: Geometry,
    used: Mark,
    most: Mark,
    allocated: u64,
    /// Whether it leaves the middle of the window to the residents.
    has_residents: bool,
}

impl Layout {
    pub fn new(geometry: Geometry) -> Self {
        Layout { geometry, used: Mark::default(), most: Mark::default(), allocated: 0, has_residents: false }
    }

    pub fn geometry(&self) -> &Geometry {
        &self.geometry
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
        (self.used.beats - mark.beats + self.used.public_beats - mark.public_beats) * size_of::<Beat>()
    }

    /// The most that has been in use.
    pub fn most(&self) -> Mark {
        self.most
    }

    /// For when all beyond the present use has been wiped.
    pub(crate) fn forget_peak(&mut self) {
        self.most = self.used;
    }

    /// Beats of the window that have been allocated, in all.
    pub fn allocated(&self) -> u64 {
        self.allocated
    }

    /// Returns the first beat.
    #[inline]
    pub fn allocate(&mut self, beats: usize) -> Result<usize, WindowFull> {
        let first = self.used.beats;
        let end = (first + beats).next_multiple_of(LINE_BEATS);
        if end > self.public_start() || self.has_residents && end > self.middle().start {
            return Err(WindowFull);
        }
        self.used.beats = end;
        self.most.beats = self.most.beats.max(end);
        self.allocated += beats as u64;
        Ok(first)
    }

    /// Words in the window, which the firmware can read after a job.
    #[inline]
    pub fn output(&mut self, words: usize) -> Result<Place, WindowFull> {
        let step = self.geometry.width.beats();
        Ok(Place { address: self.allocate(words * step)? as u32, step: step as u32 })
    }

    /// As [`output`](Self::output), for words that tell nothing of a secret. They are not wiped.
    pub fn public(&mut self, words: usize) -> Result<Place, WindowFull> {
        let step = self.geometry.width.beats();
        let beats = (words * step).next_multiple_of(LINE_BEATS);
        if beats + if self.has_residents { self.middle().end } else { self.used.beats } > self.public_start() {
            return Err(WindowFull);
        }
        self.used.public_beats += beats;
        self.most.public_beats = self.most.public_beats.max(self.used.public_beats);
        self.allocated += beats as u64;
        Ok(Place { address: self.public_start() as u32, step: step as u32 })
    }

    #[inline]
    pub(crate) fn public_start(&self) -> usize {
        self.geometry.window_beats - self.used.public_beats
    }

    pub(crate) fn middle(&self) -> Range<usize> {
        resident::middle(self.geometry.window_beats)
    }

    /// Keeps later allocations out of the middle, and gives the place of a beat there, unless one has reached it.
    pub(crate) fn resident(&mut self, first: usize) -> Option<Place> {
        let is_free = self.reach().iter().all(|beats| !resident::overlap(beats, &self.middle()));
        self.has_residents |= is_free;
        is_free.then_some(Place { address: first as u32, step: self.geometry.width.beats() as u32 })
    }

    /// The beats that have been in use, at either end.
    pub(crate) fn reach(&self) -> [Range<usize>; 2] {
        [0..self.most.beats, self.geometry.window_beats - self.most.public_beats..self.geometry.window_beats]
    }

    /// Words in global memory, if they fit.
    #[inline]
    pub fn global(&mut self, words: usize) -> Option<Place> {
        let address = self.used.global_words;
        (address + words <= self.geometry.global_words).then(|| {
            self.used.global_words += words;
            self.most.global_words = self.most.global_words.max(self.used.global_words);
            Place { address: address as u32, step: 1 }
        })
    }

    /// Words that pass between cores.
    #[inline]
    pub fn shared(&mut self, words: usize) -> Result<Place, WindowFull> {
        self.global(words).map_or_else(|| self.output(words), Ok)
    }
}
