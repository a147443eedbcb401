//! Limits that several owners draw from. Those on memory keep the heap from running out, which the firmware could not
//! survive.

use alloc::rc::Rc;
use core::cell::Cell;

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

    pub fn used(&self) -> usize {
        self.total.0.get()
    }

    pub fn take(&self, amount: usize) -> Option<Share> {
        let free = self.limit.checked_sub(self.used().checked_add(amount)?)?;
        // The last unit goes to a caller that has none.
        if self.own.as_ref().is_some_and(|own| own.0.get() + amount > HELD_TO_FREE * free + 1) {
            return None;
        }
        self.tallies().for_each(|tally| tally.0.update(|held| held + amount));
        Some(Share { amount, budget: self.clone() })
    }

    fn tallies(&self) -> impl Iterator<Item = &Tally> {
        self.own.iter().chain([&self.total])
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
