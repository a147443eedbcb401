//! A noise source under the two health tests of NIST SP 800-90B, section 4.4.
//!
//! A sample is credited with a quarter of a bit, and the cut-offs are for a false alarm in 2^30 at that rate.

use alloc::boxed::Box;
use alloc::vec::Vec;

use zeroize::Zeroizing;

use crate::Error;

/// Four times the 1,024 of a start-up test, and four times the generator's strength.
const SAMPLES: usize = 4096;
const REPETITIONS: usize = 121;
const WINDOW: usize = 512;
const PROPORTION: usize = 477;

pub struct Noise(Box<dyn FnMut() -> u8>);

impl Noise {
    pub fn new(sample: impl FnMut() -> u8 + 'static) -> Noise {
        Noise(Box::new(sample))
    }

    /// Untested, for an estimator. No generator ever gets these.
    pub fn raw(&mut self) -> impl Iterator<Item = u8> {
        core::iter::repeat_with(&mut self.0)
    }

    /// Enough to seed a generator.
    pub(crate) fn tested(&mut self) -> Result<Zeroizing<Vec<u8>>, Error> {
        let samples = Zeroizing::new(Vec::from_iter(self.raw().take(SAMPLES)));
        let like_the_first = |window: &[u8]| window.iter().filter(|&&sample| sample == window[0]).count();
        if samples.chunk_by(u8::eq).any(|run| run.len() >= REPETITIONS) {
            Err(Error::Noise("repetition count"))
        } else if samples.chunks(WINDOW).any(|window| like_the_first(window) >= PROPORTION) {
            Err(Error::Noise("adaptive proportion"))
        } else {
            Ok(samples)
        }
    }
}

#[test]
fn each_test_fails_at_its_cut_off() {
    let verdict = |sample: fn(usize) -> bool| {
        let mut places = 0..;
        Noise::new(move || places.next().is_some_and(sample).into()).tested().err()
    };
    assert_eq!(verdict(|place| place % 2 == 1 && !(3000..3118).contains(&place)), None);
    assert_eq!(
        verdict(|place| place % 2 == 1 && !(3000..3120).contains(&place)),
        Some(Error::Noise("repetition count"))
    );
    // So many of each window differ from its first, and are spread over it.
    fn spread(place: usize, count: usize) -> bool {
        (place % WINDOW + 1) * count / WINDOW > place % WINDOW * count / WINDOW
    }
    assert_eq!(verdict(|place| spread(place, WINDOW - PROPORTION + 1)), None);
    assert_eq!(verdict(|place| spread(place, WINDOW - PROPORTION)), Some(Error::Noise("adaptive proportion")));
}
