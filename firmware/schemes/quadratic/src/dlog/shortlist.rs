//! Lists of a public length that collect a secret number of values.

use alloc::vec;
use alloc::vec::Vec;

use scotopic_secret::probe_mut;

/// The first few values that were wanted, and then others.
#[derive(Default)]
pub struct Shortlist<T> {
    /// The place after the last takes what does not fit.
    places: Vec<T>,
    next: usize,
}

impl<T: Copy + Default> Shortlist<T> {
    pub fn new(length: usize) -> Self {
        Shortlist { places: vec![T::default(); length + 1], next: 0 }
    }

    /// Takes no branch on `wanted`.
    #[inline]
    pub fn offer(&mut self, value: T, wanted: bool) {
        *probe_mut(&mut self.places[self.next]) = value;
        self.next += usize::from(wanted & (self.next + 1 < self.places.len()));
    }

    /// Every place, with whether its value was wanted.
    pub fn values(&self) -> impl ExactSizeIterator<Item = (T, bool)> {
        self.places[..self.places.len() - 1].iter().enumerate().map(|(place, &value)| (value, place < self.next))
    }
}

/// The most places for matches.
pub const MAX_MATCHES: usize = 64;

/// Places for one true match among `expected` false ones, which are too few with a chance below
/// 2^-33. There are k or more false ones with a chance of at most expected^k / k!.
pub fn places_for_matches(expected: f64) -> usize {
    const CHANCE: f64 = 1.0 / (1u64 << 33) as f64;
    let chances = (1..=MAX_MATCHES).scan(1.0, |chance, k| {
        *chance *= expected / k as f64;
        Some(*chance)
    });
    1 + chances.take_while(|&chance| chance > CHANCE).count()
}

/// Places for the successes of independent trials. By Hoeffding's bound they are too few with a
/// chance below e^-32.
pub fn places_for_trials(trials: usize, expected: usize) -> usize {
    trials.min(expected + (16 * trials).isqrt() + 1)
}
