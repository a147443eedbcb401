//! `scotopic._native`. Files cross as bytes and arrays as lists; the Python beside it gives them their types.

mod client;
mod distances;
mod mife;
mod model;
mod paillier;
mod scheme;

use pyo3::exceptions::{PyException, PyOSError, PyValueError};
use pyo3::prelude::*;
use rayon::{ThreadBuilder, ThreadPoolBuilder};

pyo3::create_exception!(scotopic, ApplianceError, PyException, "An appliance refused, or could not be reached.");

fn invalid(error: impl std::fmt::Display) -> PyErr {
    PyValueError::new_err(error.to_string())
}

/// Lets other Python threads run meanwhile. Parallel work gets threads of its own, since those of rayon's global
/// pool are missing in a forked child, which would wait for them for ever.
fn detach<T: Send>(py: Python, work: impl FnOnce() -> T + Send) -> PyResult<T> {
    let outcome = py.detach(|| ThreadPoolBuilder::new().build_scoped(ThreadBuilder::run, |pool| pool.install(work)));
    outcome.map_err(|error| PyOSError::new_err(error.to_string()))
}

/// Where each of the wanted columns is. `whose` ends the message "it has no column x, which ...".
#[pyfunction]
fn positions(wanted: Vec<String>, found: Vec<String>, whose: &str) -> PyResult<Vec<usize>> {
    scotopic_text::positions(&wanted, &found, whose).map_err(invalid)
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::ApplianceError;
    #[pymodule_export]
    use super::client::{Appliance, Client};
    #[pymodule_export]
    use super::distances::{DistanceReply, build_database, database_names, database_shape, unmask};
    #[pymodule_export]
    use super::mife::{MifeMasterKey, check_mife_file, mife_decrypt, mife_encrypt};
    #[pymodule_export]
    use super::model::{Encryptor, Model};
    #[pymodule_export]
    use super::paillier::{PaillierArray, PaillierPrivateKey, PaillierPublicKey, modular_arithmetic};
    #[pymodule_export]
    use super::positions;
    #[pymodule_export]
    use super::scheme::{Ciphertext, FunctionKey, MasterKey, PublicKey, check_set, curves};
}
