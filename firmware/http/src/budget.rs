//! Limits that several owners draw from. Those on memory keep the heap from running out, which the firmware could not
//! survive.

use alloc::format;
use alloc::rc::Rc;
use core::cell::Cell;

use crate::{Refusal, Status};

/// One caller may hold this many times what it leaves free: three quarters when alone, and the next three quarters of
/// the rest. These are Choudhury and Hahne's dynamic thresholds.
const HELD_TO_FREE: usize = 3;

/// How much is held. Clones share it.
#[derive(Clone, Default)]
pub struct Tally(Rc<Cell<usize>>);

/// Clones draw from one limit.
#[derive(Clone)]
pub struct Budget {
    limit: usize,
    total: Tally,
    own: Option<Tally>,
}

/// Returns to its budget when dropped.
pub struct Share {
    amount: usize,
    budget: Budget,
}

impl Budget {
    pub fn new(limit: usize) -> Self {
        Self { limit, total: Tally::default(), own: None }
    }

    /// The same budget for one of several callers, who may not take it all.
    pub fn for_holder(&self, own: &Tally) -> Self {
        Self { limit: self.limit, total: self.total.clone(), own: Some(own.clone()) }
    }

    pub fn limit(&self) -> usize {
        self.limit
    }

    pub fn used(&self) -> usize {
        self.total.0.get()
    }

    pub fn take(&self, amount: usize) -> Option<Share> {
        let free = self.limit.checked_sub(self.used().checked_add(amount)?)?;
        // The last unit goes to a caller that has none.
        if self
            .own
            .as_ref()
            .is_some_and(|own| own.0.get() + amount > free.saturating_mul(HELD_TO_FREE).saturating_add(1))
        {
            return None;
        }
        self.tallies().for_each(|tally| tally.0.update(|held| held + amount));
        Some(Share { amount, budget: self.clone() })
    }

    /// Why a budget of memory gave nothing to something that needs this many bytes in all.
    pub fn refusal(&self, what: &str, bytes: usize) -> Refusal {
        let most = self.limit / (HELD_TO_FREE + 1) * HELD_TO_FREE;
        if bytes <= most {
            return Refusal::busy(format!("no memory is free for the {what}"));
        }
        let message = format!("the {what} needs {bytes} bytes of memory, and this appliance gives one at most {most}");
        Refusal::new(Status::INSUFFICIENT_STORAGE, "out_of_memory", message)
    }

    fn tallies(&self) -> impl Iterator<Item = &Tally> {
        self.own.iter().chain([&self.total])
    }
}

impl Share {
    pub fn amount(&self) -> usize {
        self.amount
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        self.budget.tallies().for_each(|tally| tally.0.update(|held| held - self.amount));
    }
}

#[test]
fn each_greedy_caller_leaves_a_quarter_of_what_it_finds() {
    let budget = Budget::new(64);
    let take_all = |own: &Tally| alloc::vec::Vec::from_iter(core::iter::from_fn(|| budget.for_holder(own).take(1)));
    let callers = [(); 5].map(|()| Tally::default());
    let held = callers.each_ref().map(take_all);
    assert_eq!(held.each_ref().map(|shares| shares.len()), [48, 12, 3, 1, 0]);
    drop(held);
    assert_eq!((budget.used(), take_all(&callers[0]).len()), (0, 48));
}

#[test]
fn what_can_never_fit_is_not_told_to_try_again() {
    let budget = Budget::new(64).for_holder(&Tally::default());
    assert!(budget.take(48).is_some() && budget.take(49).is_none());
    assert_eq!([48, 49].map(|bytes| budget.refusal("body", bytes).code), ["busy", "out_of_memory"]);
}
