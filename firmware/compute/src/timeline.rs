//! When each of an operation's jobs began, for the profiler.

use alloc::rc::Rc;
use alloc::vec::Vec;
use core::cell::RefCell;

use scotopic_protocol::Counts;

const MAX_JOBS: usize = 256;

/// Running totals at the start of each job, as if nothing had run between the operation's slices.
#[derive(Clone)]
pub struct Timeline(Rc<RefCell<Vec<Counts>>>);

impl Timeline {
    pub(crate) fn new() -> Timeline {
        // One that grew would make some jobs longer than others.
        Timeline(Rc::new(Vec::with_capacity(MAX_JOBS).into()))
    }

    pub(crate) fn mark(&self, totals: Counts) {
        let mut marks = self.0.borrow_mut();
        if marks.len() < MAX_JOBS {
            marks.push(totals);
        }
    }

    /// Leaves out the work of others.
    pub(crate) fn skip(&self, work: Counts) {
        self.0.borrow_mut().iter_mut().for_each(|mark| *mark = *mark + work);
    }

    /// The first 256 jobs' counts since `origin`.
    pub fn since(&self, origin: Counts) -> Vec<Counts> {
        self.0.borrow().iter().map(|&mark| mark - origin).collect()
    }
}
