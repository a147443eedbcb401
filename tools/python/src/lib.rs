//! `scotopic._native`. Files cross as bytes and arrays as lists; the Python beside it gives them their types.

mod client;
mod distances;
mod mife;
mod model;
mod paillier;
mod scheme;

use pyo3::exceptions::{PyException, PyValueError};
use pyo3::prelude::*;

pyo3::create_exception!(scotopic, ApplianceError, PyException, "An appliance refused, or could not be reached.");

fn invalid(error: impl std::fmt::Display) -> PyErr {
    PyValueError::new_err(error.to_string())
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::ApplianceError;
    #[pymodule_export]
    use super::client::{Appliance, Client};
    #[pymodule_export]
    use super::distances::{DistanceReply, build_database, database_shape, unmask};
    #[pymodule_export]
    use super::mife::{MifeMasterKey, check_mife_file, mife_decrypt, mife_encrypt};
    #[pymodule_export]
    use super::model::{Encryptor, Model};
    #[pymodule_export]
    use super::paillier::{PaillierArray, PaillierPrivateKey, PaillierPublicKey, modular_arithmetic};
    #[pymodule_export]
    use super::scheme::{Ciphertext, FunctionKey, MasterKey, PublicKey, check_set, curves};
}
