//! One job, described apart from any fabric.

use alloc::rc::Rc;
use alloc::vec::Vec;

use scotopic_check::{Library, Microcode};
use scotopic_isa::{Destination, MODULUS_ROWS, Source};

use crate::fabric::Geometry;
use crate::{Layout, Limbs, Place, Schedule, Script, WindowFull};

/// Small inputs share allocations of this size.
const CHUNK_LIMBS: usize = 2048;

/// Every core starts with the library and its constants. A clone can run again, on other operands.
#[derive(Clone)]
pub struct Batch {
    pub schedule: Schedule<'static, Library>,
    pub(crate) library: &'static Library,
    pub(crate) inputs: Inputs,
    pub(crate) outputs: Vec<(Place, usize)>,
    /// The list that a script is writing.
    pub(crate) list: Vec<u64>,
    pub(crate) public: bool,
}

/// What the window must hold when the job starts: limbs, each with their first beat.
#[derive(Clone)]
pub(crate) struct Inputs {
    pub layout: Layout,
    pub owned: Vec<(usize, Limbs)>,
    pub shared: Vec<(usize, Rc<Limbs>)>,
}

impl Inputs {
    /// Zeros for the beats that were allocated last, from `first` on.
    fn fill(&mut self, first: usize) -> &mut [u64] {
        let length = 2 * (self.layout.mark().beats - first);
        let fits = |(start, limbs): &(usize, Limbs)| start + limbs.len() / 2 == first && length <= limbs.room();
        if !self.owned.last().is_some_and(fits) {
            self.owned.push((first, Limbs::with_room(length.max(CHUNK_LIMBS))));
        }
        let last = self.owned.len() - 1;
        self.owned[last].1.grow(length)
    }

    /// Returns the first beat.
    pub fn stage_instructions(&mut self, instructions: &[u64]) -> Result<u32, WindowFull> {
        let first = self.layout.allocate(instructions.len().div_ceil(2))?;
        self.fill(first)[..instructions.len()].copy_from_slice(instructions);
        Ok(first as u32)
    }
}

impl Batch {
    pub(crate) fn new(geometry: Geometry, library: &'static Library) -> Result<Batch, WindowFull> {
        let inputs = Inputs { layout: Layout::new(geometry), owned: Vec::new(), shared: Vec::new() };
        let schedule = Schedule::new(library, geometry.cores);
        let mut batch = Batch { schedule, library, inputs, outputs: Vec::new(), list: Vec::new(), public: false };
        let (cores, address) = (batch.schedule.all_cores(), 0);
        let modulus = batch.stage(library.modulus)?;
        batch.schedule.copy(modulus.into(), Destination::Modulus { cores, address }, MODULUS_ROWS);
        batch.broadcast(library.constants, 0)?;
        let program = Source::Ddr(batch.inputs.stage_instructions(library.program)?);
        batch.schedule.copy(program, Destination::Program { cores, address }, library.first_free_row());
        Ok(batch)
    }

    /// Says that the batch holds nothing secret, such as only ciphertexts and evaluation keys. Its part of the window is
    /// then not wiped. The cores and global memory still are.
    pub fn declare_public(&mut self) {
        self.public = true;
    }

    /// Words for the cores to load. They are zero, and come with their limbs to be filled.
    pub fn input(&mut self, words: usize) -> Result<(Place, &mut [u64]), WindowFull> {
        let place = self.inputs.layout.output(words)?;
        Ok((place, &mut self.inputs.fill(place.beats(words).start)[..words * self.library.width.limbs()]))
    }

    /// An [`input`](Self::input) with a copy of these words.
    pub fn stage(&mut self, limbs: &[u64]) -> Result<Place, WindowFull> {
        let (place, staged) = self.input(limbs.len() / self.library.width.limbs())?;
        staged.copy_from_slice(limbs);
        Ok(place)
    }

    /// As [`stage`](Self::stage), with one copy fewer.
    pub fn share(&mut self, limbs: Rc<Limbs>) -> Result<Place, WindowFull> {
        let words = limbs.len() / self.library.width.limbs();
        let place = self.inputs.layout.output(words)?;
        self.supply(place, limbs);
        Ok(place)
    }

    /// As [`share`](Self::share), at a place in the window that [`scratch`](Self::scratch) gave for as many words.
    pub fn supply(&mut self, place: Place, limbs: Rc<Limbs>) {
        self.inputs.shared.push((place.beats(0).start, limbs));
    }

    /// Gives every core these words, before any task since the last barrier.
    pub fn broadcast(&mut self, limbs: &[u64], address: usize) -> Result<(), WindowFull> {
        if !limbs.is_empty() {
            let place = self.stage(limbs)?;
            self.schedule.broadcast(place, address, limbs.len() / self.library.width.limbs());
        }
        Ok(())
    }

    /// Words for the cores to store. [`Cores::run`](crate::Cores::run) returns them, in the order of these calls.
    pub fn output(&mut self, words: usize) -> Result<Place, WindowFull> {
        let place = self.inputs.layout.output(words)?;
        self.collect(place, words);
        Ok(place)
    }

    /// As [`output`](Self::output), at a place in the window that [`scratch`](Self::scratch) gave.
    pub fn collect(&mut self, place: Place, words: usize) {
        self.outputs.push((place, words));
    }

    /// For words that only pass between cores, in the window or in global memory.
    pub fn scratch(&mut self) -> &mut Layout {
        &mut self.inputs.layout
    }

    /// Starts a task on the core with the least work.
    pub fn script(&mut self) -> Script<'_> {
        Script::new(self.schedule.task(), &mut self.inputs, &mut self.list)
    }

    /// Starts a task on this core, which still holds what its earlier tasks of this batch left.
    pub fn script_on(&mut self, core: usize) -> Script<'_> {
        Script::new(self.schedule.task_on(core), &mut self.inputs, &mut self.list)
    }
}
