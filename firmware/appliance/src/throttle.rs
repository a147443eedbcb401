//! Limits the rate of wrong guesses.
//!
//! Guesses count by their address and by what they aim at. Behind a proxy all share one address, and
//! even then a guesser holds up only the credential whose id they know.

use alloc::collections::BTreeMap;
use alloc::format;
use core::net::IpAddr;
use core::time::Duration;

use scotopic_http::{Refusal, Status};

use crate::stored::credential::Id;

/// Guessers beyond this many share one allowance.
const MAX_GUESSERS: usize = 1024;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Guess {
    /// With the id of the credential that it would be, if there is one.
    Token(Option<Id>),
    Passphrase,
}

impl Guess {
    /// How many may come at once, and how often after that.
    fn allowance(self) -> (u32, Duration) {
        match self {
            Guess::Token(_) => (5, Duration::from_secs(1)),
            Guess::Passphrase => (3, Duration::from_secs(5)),
        }
    }
}

/// When each guesser's failures will all have been forgiven.
#[derive(Default)]
pub struct Throttle(BTreeMap<(Option<IpAddr>, Guess), Duration>);

impl Throttle {
    fn guesser(&self, address: IpAddr, guess: Guess) -> (Option<IpAddr>, Guess) {
        let has_place = self.0.len() < MAX_GUESSERS || self.0.contains_key(&(Some(address), guess));
        (has_place.then_some(address), guess)
    }

    pub fn admit(&self, address: IpAddr, guess: Guess, now: impl FnOnce() -> Duration) -> Result<(), Refusal> {
        let Some(forgiven) = self.0.get(&self.guesser(address, guess)) else { return Ok(()) };
        let (burst, interval) = guess.allowance();
        match forgiven.saturating_sub(now() + (burst - 1) * interval).as_millis().div_ceil(1000) as u64 {
            0 => Ok(()),
            seconds => {
                let message = format!("there have been too many failed attempts; wait {seconds} s");
                Err(Refusal::new(Status::TOO_MANY_REQUESTS, "too_many_attempts", message).retry_after(seconds))
            }
        }
    }

    /// Takes back one failure.
    pub fn forgive(&mut self, address: IpAddr, guess: Guess) {
        let guesser = self.guesser(address, guess);
        self.0.entry(guesser).and_modify(|forgiven| *forgiven = forgiven.saturating_sub(guess.allowance().1));
    }

    pub fn failed(&mut self, address: IpAddr, guess: Guess, now: Duration) {
        self.0.retain(|_, forgiven| *forgiven > now);
        *self.0.entry(self.guesser(address, guess)).or_insert(now) += guess.allowance().1;
    }
}

#[test]
fn a_crowd_of_addresses_takes_bounded_memory_and_is_still_slowed() {
    let (mut throttle, now) = (Throttle::default(), Duration::from_secs(100));
    let mut admitted = 0;
    for address in (0..10_000).map(|bits| IpAddr::V4(core::net::Ipv4Addr::from_bits(bits))) {
        if throttle.admit(address, Guess::Passphrase, || now).is_ok() {
            throttle.failed(address, Guess::Passphrase, now);
            admitted += 1;
        }
    }
    assert_eq!((admitted, throttle.0.len()), (MAX_GUESSERS + 3, MAX_GUESSERS + 1));
    assert_eq!(throttle.admit([10, 0, 0, 1].into(), Guess::Passphrase, || now + Duration::from_secs(5)), Ok(()));
}
