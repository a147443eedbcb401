//! Holding a reply until a deadline, so that its time says nothing of the work behind it.

use core::time::Duration;

use super::{Clock, Event, Handler};

/// A reply leaves a whole number of periods after the start: one, unless the work overran.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hold {
    pub start: Duration,
    pub period: Duration,
}

impl Hold {
    /// When a reply that is ready `elapsed` after the start leaves, counted from the start.
    pub fn release(&self, elapsed: Duration) -> Duration {
        let period = (self.period.as_nanos() as u64).max(1);
        Duration::from_nanos((elapsed.as_nanos() as u64).div_ceil(period).max(1).saturating_mul(period))
    }

    /// Blocks the whole appliance. Were it to answer even a ping meanwhile, that would show when the
    /// work had ended.
    pub(super) fn wait(&self, handler: &mut impl Handler, clock: &dyn Clock) {
        let work = handler.counts();
        let elapsed = || clock.now(work).saturating_sub(self.start);
        let release = self.release(elapsed());
        if release > self.period {
            handler.note(Event::Overran);
        }
        while let Some(rest) = release.checked_sub(elapsed()).filter(|rest| !rest.is_zero()) {
            clock.sleep(rest);
        }
    }
}
