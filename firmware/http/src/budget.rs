//! Limits on memory that several owners draw from. They keep the heap from running out, which the
//! firmware could not survive.

use alloc::rc::Rc;
use core::cell::Cell;

/// Clones draw from one limit.
#[derive(Clone)]
pub struct Budget {
    limit: usize,
    used: Rc<Cell<usize>>,
}

/// Returns to its budget when dropped.
pub struct Share {
    amount: usize,
    used: Rc<Cell<usize>>,
}

impl Budget {
    pub fn new(limit: usize) -> Self {
        Self { limit, used: Rc::default() }
    }

    pub fn used(&self) -> usize {
        self.used.get()
    }

    pub fn take(&self, amount: usize) -> Option<Share> {
        self.used.set(self.used().checked_add(amount).filter(|&total| total <= self.limit)?);
        Some(Share { amount, used: self.used.clone() })
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        self.used.update(|used| used - self.amount);
    }
}
