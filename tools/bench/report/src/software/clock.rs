//! Timing, by the thread's processor time, which other programs disturb least.

use anyhow::Result;
use rustix::time::{ClockId, clock_gettime};

/// Each request is timed this often, and the fastest counts.
pub const RUNS: usize = 5;

/// What one item of a task takes in one library.
#[derive(Clone, Copy, Debug)]
pub struct Timed {
    pub library: &'static str,
    /// Of processor time.
    pub ms: f64,
}

/// The result, and the milliseconds of the fastest run.
pub fn fastest<T>(work: impl Fn() -> Result<T>) -> Result<(T, f64)> {
    let now = || {
        let time = clock_gettime(ClockId::ThreadCPUTime);
        time.tv_sec as f64 * 1e3 + time.tv_nsec as f64 / 1e6
    };
    let timed = || {
        let start = now();
        work().map(|result| (result, now() - start))
    };
    (1..RUNS).try_fold(timed()?, |(_, best), _| timed().map(|(result, ms)| (result, best.min(ms))))
}
