//! Parallel work that is safe after a fork.

use rayon::{ThreadBuilder, ThreadPoolBuilder};

/// Gives rayon's iterators in `work` threads that end with it, unless the caller has a pool. Those of the global pool
/// are missing in a forked child, which would wait for them for ever.
pub fn on_all_cores<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    if rayon::current_thread_index().is_some() {
        return work();
    }
    ThreadPoolBuilder::new()
        .build_scoped(ThreadBuilder::run, |pool| pool.install(work))
        .expect("threads can be started")
}
