//! `scotopic._native`. Files cross as bytes and arrays as lists; the Python beside it gives them their types.

mod client;
mod distances;
mod interpreter;
mod mife;
mod model;
mod paillier;
mod scheme;

use interpreter::invalid;
use pyo3::prelude::*;

/// Where each of the wanted columns is. `whose` ends the message "it has no column x, which ...".
#[pyfunction]
fn positions(wanted: Vec<String>, found: Vec<String>, whose: &str) -> PyResult<Vec<usize>> {
    scotopic_text::positions(&wanted, &found, whose).map_err(invalid)
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::client::{Appliance, Client};
    #[pymodule_export]
    use super::distances::{DistanceReply, build_database, database_names, database_shape, unmask};
    #[pymodule_export]
    use super::interpreter::ApplianceError;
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
