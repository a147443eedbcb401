//! `scotopic._native`. Files cross as bytes and arrays as lists; the Python beside it gives them their types.

mod bfv;
mod client;
mod distances;
mod interpreter;
mod mife;
mod model;
mod paillier;
mod samples;
mod scheme;
mod training;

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
    use super::bfv::{BfvParameters, describe_lattice};
    #[pymodule_export]
    use super::client::{Appliance, Client};
    #[pymodule_export]
    use super::distances::{DistanceReply, build_database, database_names, database_shape, unmask};
    #[pymodule_export]
    use super::interpreter::{ApplianceError, Progress};
    #[pymodule_export]
    use super::mife::{MifeMasterKey, check_mife_file, mife_decrypt, mife_encrypt};
    #[pymodule_export]
    use super::model::{Encryptor, Model};
    #[pymodule_export]
    use super::paillier::{PaillierArray, PaillierPrivateKey, PaillierPublicKey, modular_arithmetic};
    #[pymodule_export]
    use super::positions;
    #[pymodule_export]
    use super::samples::{Meaning, Samples};
    #[pymodule_export]
    use super::scheme::{Ciphertext, FunctionKey, MasterKey, PublicKey, check_set, curves, split_ciphertexts};
    #[pymodule_export]
    use super::training::{import_network, quantise, regress, train};
}
