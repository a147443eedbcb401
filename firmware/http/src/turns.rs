//! Fair queueing of the appliance's time, by credential.
//!
//! One account has the floor, and all time that passes is charged to it. The floor goes to whichever has had least.

use alloc::rc::Rc;
use core::cell::Cell;
use core::time::Duration;

use crate::Tally;

/// How far behind the others an idle credential may fall. So a short request runs to its end between two of their slices.
const CREDIT: Duration = Duration::from_millis(20);
/// A stranger's handshakes count this many times, so together they get a ninth beside one busy credential.
const STRANGERS_PRICE: u32 = 8;

/// What one credential holds, and what it has had.
#[derive(Default)]
pub struct Account {
    pub memory: Tally,
    pub(crate) requests: Tally,
    pub(crate) connections: Tally,
    /// Its bodies that this poll has so far found to be arriving.
    pub(crate) streams: Cell<usize>,
    time: Cell<Duration>,
}

#[derive(Default)]
pub struct Turns {
    /// Of all who have shown no credential.
    pub strangers: Rc<Account>,
    floor: Option<Rc<Account>>,
    /// The most that any account had had when it got the floor.
    front: Duration,
    charged_until: Duration,
}

impl Turns {
    pub fn time_of(&self, account: &Account) -> Duration {
        let credit = if core::ptr::eq(account, &*self.strangers) { Duration::ZERO } else { CREDIT };
        account.time.update(|time| time.max(self.front.saturating_sub(credit)));
        account.time.get()
    }

    pub fn is_contested(&self) -> bool {
        self.floor.is_some()
    }

    /// Whether it has had more than the account with the floor, and so must leave the processor to that.
    pub fn is_ahead(&self, account: &Account) -> bool {
        self.floor.as_ref().is_some_and(|floor| self.time_of(account) > floor.time.get())
    }

    /// Charges the account with the floor up to `now`, and `extra` on top.
    pub fn charge(&mut self, now: Duration, extra: Duration) {
        let elapsed = self.elapsed(now);
        self.floor.iter().for_each(|floor| floor.time.update(|time| time + elapsed + extra));
    }

    /// Charges the strangers instead, if anyone had to wait for them.
    pub fn charge_strangers(&mut self, now: Duration) {
        let elapsed = self.elapsed(now);
        if self.is_contested() {
            self.strangers.time.update(|time| time + elapsed * STRANGERS_PRICE);
        }
    }

    /// Only short requests may use what an idle account has in hand.
    pub fn forfeit_credit(&self, account: &Account) {
        account.time.update(|time| time.max(self.front));
    }

    pub fn give_floor(&mut self, account: Option<Rc<Account>>) {
        self.front = self.front.max(account.as_ref().map_or(Duration::ZERO, |account| self.time_of(account)));
        self.floor = account;
    }

    fn elapsed(&mut self, now: Duration) -> Duration {
        now.saturating_sub(core::mem::replace(&mut self.charged_until, now))
    }
}
