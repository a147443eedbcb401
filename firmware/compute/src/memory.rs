//! A job's part of the DMA window and of global memory. Words come and go as their limbs.

use alloc::boxed::Box;
use alloc::rc::Rc;
use alloc::vec::Vec;
use core::ops::{Deref, DerefMut, Range};

use scotopic_isa::Beat;

use crate::accelerator::Awaited;
use crate::device::Device;
use crate::resident::LINE_BEATS;
use crate::resident::{self, overlap};
use crate::{Accelerator, Error, Layout, Limbs, Mark, Place, Plan, WindowFull};

/// It has the fabric to itself until it is dropped. Room comes from its [`Layout`].
pub struct Memory {
    pub(crate) accelerator: Accelerator,
    /// Absent only while the job is suspended or parked.
    device: Option<Box<Device>>,
    is_parked: bool,
    pub(crate) layout: Layout,
    /// Beats that have been written, and that the fabric cannot see yet.
    unflushed: Vec<Range<usize>>,
    /// Limbs to be written before the next run, each with their first beat.
    pub(crate) shared: Vec<(usize, Rc<Limbs>)>,
    pub(crate) is_public: bool,
    /// Of the beats that have been allocated, those that the slice has been charged for.
    charged: u64,
    /// Secrets at the window's end, until a run that wiped them has ended.
    brief: Vec<Brief>,
}

struct Brief {
    place: Place,
    words: usize,
    stage: Stage,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Staged,
    Used,
    BeingWiped,
}

impl Deref for Memory {
    type Target = Layout;

    #[inline]
    fn deref(&self) -> &Layout {
        &self.layout
    }
}

impl DerefMut for Memory {
    #[inline]
    fn deref_mut(&mut self) -> &mut Layout {
        &mut self.layout
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        let is_abandoned = self.is_parked;
        self.unpark();
        self.suspend();
        if is_abandoned {
            // Nothing else will end its slice. A fabric that cannot be wiped fails the next job too.
            _ = self.accelerator.end_slice();
        }
    }
}

impl Memory {
    pub(crate) fn new(accelerator: &Accelerator, layout: Layout) -> Result<Memory, Error> {
        let (device, accelerator) = (Some(accelerator.lend()?), accelerator.clone());
        let (is_parked, unflushed, shared, is_public, charged, brief) = Default::default();
        Ok(Memory { accelerator, device, is_parked, layout, unflushed, shared, is_public, charged, brief })
    }

    /// Says that the job holds nothing secret, such as only ciphertexts and evaluation keys. Its part of the window is
    /// then not wiped. The cores and global memory still are.
    pub fn declare_public(&mut self) {
        self.is_public = true;
    }

    /// Words for the cores to load, with their limbs. The caller must fill all of those.
    #[inline]
    pub fn input(&mut self, words: usize) -> Result<(Place, &mut [u64]), WindowFull> {
        let place = self.layout.output(words)?;
        Ok((place, self.fill(place, words)))
    }

    /// The limbs of words in the window, which no run is using. The caller must fill all of them.
    #[inline]
    pub fn fill(&mut self, place: Place, words: usize) -> &mut [u64] {
        self.write(place.beats(words)).as_flattened_mut()
    }

    /// As [`stage`](Self::stage), for [public](Layout::public) words. Zeros fill up the last.
    pub fn stage_public(&mut self, limbs: &[u64]) -> Result<Place, WindowFull> {
        let words = limbs.len().div_ceil(self.geometry().width.limbs());
        let place = self.layout.public(words)?;
        let (staged, padding) = self.fill(place, words).split_at_mut(limbs.len());
        staged.copy_from_slice(limbs);
        padding.fill(0);
        Ok(place)
    }

    /// An [`input`](Self::input) for the next run alone. The one after that wipes it while its cores work.
    pub fn brief(&mut self, words: usize) -> Result<(Place, &mut [u64]), WindowFull> {
        let place = self.layout.public(words)?;
        self.brief.push(Brief { place, words, stage: Stage::Staged });
        Ok((place, self.fill(place, words)))
    }

    fn erase_brief(&mut self, is_spent: impl Fn(&Range<usize>) -> bool) {
        let Some(device) = &mut self.device else { return };
        let spent = self.brief.extract_if(.., |brief| is_spent(&brief.place.beats(brief.words)));
        spent.for_each(|brief| device.erase(brief.place.beats(brief.words)));
    }

    /// What the next run is to wipe. Every run before it must have ended.
    pub(crate) fn spent(&mut self, mut wipe: impl FnMut(Place, usize)) {
        for brief in &mut self.brief {
            if brief.stage == Stage::Used {
                wipe(brief.place, brief.words);
            }
            brief.stage = if brief.stage == Stage::Staged { Stage::Used } else { Stage::BeingWiped };
        }
    }

    /// Sleeps until the run that was started has ended.
    pub(crate) fn finish(&mut self) -> Result<(), Error> {
        let outcome = self.device().finish();
        match outcome {
            Ok(()) => self.brief.retain(|brief| brief.stage != Stage::BeingWiped),
            Err(_) => self.erase_brief(|_| true),
        }
        outcome
    }

    /// Frees all that was allocated since the mark. Every run that names it must have ended.
    pub fn release(&mut self, mark: Mark) {
        self.layout.release(mark);
        if !self.brief.is_empty() {
            let end = self.layout.public_start();
            self.erase_brief(|beats| beats.start < end);
        }
    }

    /// An [`input`](Self::input) of zeros.
    #[inline]
    pub fn zeroed(&mut self, words: usize) -> Result<(Place, &mut [u64]), WindowFull> {
        let (place, limbs) = self.input(words)?;
        limbs.fill(0);
        Ok((place, limbs))
    }

    /// An [`input`](Self::input) with a copy of these words.
    pub fn stage(&mut self, limbs: &[u64]) -> Result<Place, WindowFull> {
        let (place, staged) = self.input(limbs.len() / self.geometry().width.limbs())?;
        staged.copy_from_slice(limbs);
        Ok(place)
    }

    /// As [`stage`](Self::stage), for public words that a key holds. They stay in the window if they can, and are then
    /// neither copied again nor wiped. A job that has any must not pause.
    pub fn share(&mut self, limbs: Rc<Limbs>) -> Result<Place, WindowFull> {
        let middle = self.layout.middle();
        let beats = self.device().residents.choose(&limbs, middle).filter(|beats| {
            let collides = |(first, other): &(usize, Rc<Limbs>)| overlap(&resident::beats(*first, other), beats);
            !self.shared.iter().any(|own| collides(own) && !Rc::ptr_eq(&own.1, &limbs))
        });
        let place = match beats.and_then(|beats| self.layout.resident(beats.start)) {
            Some(place) => place,
            None => self.layout.output(limbs.len() / self.geometry().width.limbs())?,
        };
        self.shared.push((place.beats(0).start, limbs));
        Ok(place)
    }

    /// Writes what has been [shared](Self::share) now, so that a key's first request need not.
    pub fn write_shared(&mut self) {
        for (first, limbs) in core::mem::take(&mut self.shared) {
            let is_resident = first >= self.layout.most().beats && self.layout.middle().contains(&first);
            if !is_resident || self.device().residents.admit(first, &limbs) {
                self.write(first..first + limbs.len() / 2).copy_from_slice(limbs.as_chunks().0);
            }
        }
    }

    /// Room for this many instructions, in whole rows: the first beat, and the instructions to fill.
    #[inline]
    pub fn instructions(&mut self, count: usize) -> Result<(u32, &mut [u64]), WindowFull> {
        let first = self.layout.allocate(count.div_ceil(2))?;
        let (instructions, padding) =
            self.write(first..first + count.div_ceil(2)).as_flattened_mut().split_at_mut(count);
        padding.iter_mut().for_each(|instruction| *instruction = 0);
        Ok((first as u32, instructions))
    }

    /// Returns the first beat.
    #[inline]
    pub fn stage_instructions(&mut self, instructions: &[u64]) -> Result<u32, WindowFull> {
        self.instructions(instructions.len()).map(|(first, staged)| {
            staged.copy_from_slice(instructions);
            first
        })
    }

    /// Words of an [`output`](Layout::output), as the last run left them.
    #[inline]
    pub fn read(&mut self, place: Place, words: usize) -> &[u64] {
        self.device().read(place.beats(words)).as_flattened()
    }

    #[inline]
    pub(crate) fn device(&mut self) -> &mut Device {
        self.device.as_mut().expect("a suspended job runs no code")
    }

    #[inline]
    pub(crate) fn write(&mut self, beats: Range<usize>) -> &mut [Beat] {
        match self.unflushed.last_mut() {
            Some(last) if last.end.next_multiple_of(LINE_BEATS) == beats.start => last.end = beats.end,
            _ => self.unflushed.push(beats.clone()),
        }
        self.device().fabric.window(beats)
    }

    /// Moves all that has been staged, and not yet run, to the shared limbs.
    pub(crate) fn share_staged(&mut self) {
        for beats in self.unflushed.clone() {
            let limbs = Limbs::from(self.device().fabric.window(beats.clone()).as_flattened());
            self.shared.push((beats.start, limbs.into()));
        }
    }

    pub(crate) fn flush(&mut self) {
        let Some(device) = &mut self.device else { return };
        self.unflushed.drain(..).for_each(|beats| device.flush(beats));
    }

    /// Starts a run, once the one before has ended. Its commands stay allocated.
    pub(crate) fn start(&mut self, plan: &Plan) -> Result<(), Error> {
        self.write_shared();
        self.flush();
        let first = self.allocate(plan.commands.len())?;
        let beats = self.allocated() - core::mem::replace(&mut self.charged, self.layout.allocated());
        self.device().expected.beats += beats;
        self.device().start(first, plan);
        Ok(())
    }

    /// Lets the network be served, but no other operation run, until this has happened.
    pub(crate) async fn park(&mut self, awaited: Awaited) {
        if let Some(device) = self.device.take() {
            self.accelerator.park(device, awaited);
            self.is_parked = true;
            self.accelerator.pause().await;
            self.unpark();
        }
    }

    fn unpark(&mut self) {
        if core::mem::take(&mut self.is_parked) {
            self.device = self.accelerator.unpark();
        }
    }

    /// A copy of all that is allocated in the window, with the first beat of each part.
    pub(crate) fn save(&mut self) -> [(usize, Limbs); 2] {
        self.erase_brief(|_| true);
        [0..self.mark().beats, self.public_start()..self.geometry().window_beats].map(|beats| {
            self.device().expected.beats += beats.len() as u64;
            (beats.start, Limbs::from(self.device().read(beats).as_flattened()))
        })
    }

    pub(crate) fn restore(&mut self, parts: &[(usize, Limbs)]) {
        for (first, limbs) in parts.iter().filter(|(_, limbs)| !limbs.is_empty()) {
            self.device().expected.beats += limbs.len() as u64 / 2;
            self.write(*first..first + limbs.len() / 2).copy_from_slice(limbs.as_chunks().0);
        }
    }

    /// Gives the fabric back, with a note of what is to be wiped.
    pub(crate) fn suspend(&mut self) {
        // A line that stayed dirty could be written back over a later job's output.
        self.flush();
        let Some(mut device) = self.device.take() else { return };
        // Only a job that has failed leaves a run behind, and it has its error already.
        _ = device.finish();
        self.layout.reach().iter().for_each(|beats| device.residents.evict(beats));
        let (used, most) = (device.used.get_or_insert_default(), self.layout.most());
        used.global_words = used.global_words.max(most.global_words);
        used.secret_beats = used.secret_beats.max(if self.is_public { 0 } else { most.beats });
        used.brief.extend(self.brief.drain(..).map(|brief| brief.place.beats(brief.words)));
        self.accelerator.take_back(device);
    }

    pub(crate) fn resume(&mut self) -> Result<(), Error> {
        self.layout.forget_peak();
        self.accelerator.lend().map(|device| self.device = Some(device))
    }
}
