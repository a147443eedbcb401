//! Python's exceptions, its lock, and the progress of long work.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use pyo3::exceptions::{PyException, PyOSError, PyValueError};
use pyo3::prelude::*;
use rayon::{ThreadBuilder, ThreadPoolBuilder};

pyo3::create_exception!(scotopic, ApplianceError, PyException, "An appliance refused, or could not be reached.");

pub fn invalid(error: impl std::fmt::Display) -> PyErr {
    PyValueError::new_err(error.to_string())
}

/// Lets other Python threads run meanwhile. Parallel work gets threads of its own, since those of rayon's global
/// pool are missing in a forked child, which would wait for them for ever.
pub fn detach<T: Send>(py: Python, work: impl FnOnce() -> T + Send) -> PyResult<T> {
    let outcome = py.detach(|| ThreadPoolBuilder::new().build_scoped(ThreadBuilder::run, |pool| pool.install(work)));
    outcome.map_err(|error| PyOSError::new_err(error.to_string()))
}

/// One thread works, and another watches and may stop it.
#[pyclass(frozen)]
#[derive(Default)]
pub struct Progress {
    counts: [AtomicUsize; 2],
    pub is_stopped: Arc<AtomicBool>,
}

#[pymethods]
impl Progress {
    #[new]
    fn new() -> Self {
        Self::default()
    }

    pub fn set(&self, done: usize, total: usize) {
        self.counts.iter().zip([done, total]).for_each(|(count, value)| count.store(value, Relaxed));
    }

    fn get(&self) -> (usize, usize) {
        self.counts.each_ref().map(|count| count.load(Relaxed)).into()
    }

    fn stop(&self) {
        self.is_stopped.store(true, Relaxed);
    }

    fn stopped(&self) -> bool {
        self.is_stopped.load(Relaxed)
    }
}

impl Progress {
    /// Works through the items, so many for each core at a time. Once it is stopped, nobody reads what it gives.
    pub fn each<I, O, E>(
        &self,
        items: &[I],
        share: usize,
        work: impl Fn(&[I]) -> Result<Vec<O>, E>,
    ) -> Result<Vec<O>, E> {
        let mut results = Vec::with_capacity(items.len());
        for part in items.chunks(share * rayon::current_num_threads()).take_while(|_| !self.stopped()) {
            self.set(results.len(), items.len());
            results.extend(work(part)?);
        }
        Ok(results)
    }
}
