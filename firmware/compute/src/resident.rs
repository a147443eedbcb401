//! Public words of keys, which stay in the middle of the window until something else needs the room.

use alloc::rc::{Rc, Weak};
use alloc::vec::Vec;
use core::ops::Range;

use crate::Limbs;

/// Beats in a cache line. Allocations share none, so that cleaning one cannot undo DMA to another.
pub(crate) const LINE_BEATS: usize = 4;

/// The beats that they may take, which few jobs reach from either end.
pub fn middle(window_beats: usize) -> Range<usize> {
    let eighth = window_beats / 8 / LINE_BEATS * LINE_BEATS;
    4 * eighth..7 * eighth
}

pub fn beats(first: usize, limbs: &Limbs) -> Range<usize> {
    first..first + (limbs.len() / 2).next_multiple_of(LINE_BEATS)
}

pub fn overlap(one: &Range<usize>, other: &Range<usize>) -> bool {
    one.start < other.end && other.start < one.end
}

/// What the window holds there.
#[derive(Default)]
pub struct Residents {
    held: Vec<(Range<usize>, Weak<Limbs>)>,
    next: usize,
}

impl Residents {
    /// The beats that these limbs have, or else the next in turn, if they fit.
    pub fn choose(&mut self, limbs: &Rc<Limbs>, middle: Range<usize>) -> Option<Range<usize>> {
        if let Some((beats, _)) = self.held.iter().find(|(_, held)| held.as_ptr() == Rc::as_ptr(limbs)) {
            return Some(beats.clone());
        }
        let places = [self.next.max(middle.start), middle.start].map(|first| beats(first, limbs));
        places.into_iter().find(|beats| beats.end <= middle.end).inspect(|beats| self.next = beats.end)
    }

    /// Notes that they stand at this beat, and says whether they are yet to be written there.
    pub fn admit(&mut self, first: usize, limbs: &Rc<Limbs>) -> bool {
        if self.held.iter().any(|(beats, held)| beats.start == first && held.as_ptr() == Rc::as_ptr(limbs)) {
            return false;
        }
        let beats = beats(first, limbs);
        self.evict(&beats);
        self.held.push((beats, Rc::downgrade(limbs)));
        true
    }

    pub fn evict(&mut self, taken: &Range<usize>) {
        self.held.retain(|(beats, held)| !overlap(beats, taken) && held.strong_count() > 0);
    }
}

#[test]
fn limbs_are_written_again_once_anything_has_taken_their_place() {
    let (mut residents, limbs) = (Residents::default(), [(); 3].map(|()| Rc::new(Limbs::zeroed(80))));
    let place = |residents: &mut Residents, index: usize| {
        let first = residents.choose(&limbs[index], 100..200).unwrap().start;
        (first, residents.admit(first, &limbs[index]))
    };
    let placed = [0, 1, 0, 2, 1, 0].map(|index| place(&mut residents, index));
    assert_eq!(placed, [(100, true), (140, true), (100, false), (100, true), (140, false), (140, true)]);
    residents.evict(&(0..101));
    assert_eq!([0, 2].map(|index| place(&mut residents, index)), [(140, false), (100, true)]);
    assert_eq!(residents.choose(&Rc::new(Limbs::zeroed(208)), 100..200), None);
}
