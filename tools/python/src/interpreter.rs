//! Python's exceptions, and its lock.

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
