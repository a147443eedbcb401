//! BFV. Its keys and ciphertexts cross as the `fhe` crate's files, and circuits as the appliance's.

use std::collections::BTreeMap;

use pyo3::exceptions::PyOverflowError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use rand::rngs::OsRng;
use scotopic_lattice_host::bfv::{Context, DEFAULT_RESULT_BOUND, Evaluator};
use scotopic_lattice_host::circuit::{self, Operand, Plain};
use scotopic_lattice_host::{Error, File, Kind, OVERFLOW, Packing, Range};

use crate::client::{Client, KeyArgument, failure};
use crate::interpreter::invalid;

fn refusal(error: Error) -> PyErr {
    match error {
        Error::Appliance(cause) => cause.downcast().map_or_else(invalid, |cause| failure(*cause)),
        Error::TooLarge { .. } => PyOverflowError::new_err(error.to_string()),
        Error::File(cause) if cause.code == OVERFLOW => PyOverflowError::new_err(cause.to_string()),
        other => invalid(other),
    }
}

fn detached<T: Send>(py: Python, work: impl FnOnce() -> Result<T, Error> + Send) -> PyResult<T> {
    py.detach(work).map_err(refusal)
}

#[derive(FromPyObject)]
pub enum Given {
    Ciphertext(PyBackedBytes),
    Integer(i64),
    Vector(Vec<i64>),
    Matrix(Vec<Vec<i64>>),
}

/// What `scotopic inspect` says of a file, if it says what it is.
#[pyfunction]
pub fn describe_lattice(file: &[u8]) -> PyResult<BTreeMap<&'static str, String>> {
    Ok(scotopic_lattice_host::describe(file).map_err(refusal)?.into_iter().flatten().collect())
}

#[pyclass(frozen)]
pub struct BfvParameters(Context);

#[pymethods]
impl BfvParameters {
    #[new]
    fn new(file: &[u8]) -> PyResult<Self> {
        Context::from_bytes(file).map(Self).map_err(refusal)
    }

    #[staticmethod]
    fn standard(degree: usize, result_bound: Option<u64>, plaintext_modulus: Option<u64>) -> PyResult<Self> {
        let chosen = || Context::for_results(degree, result_bound.unwrap_or(DEFAULT_RESULT_BOUND));
        plaintext_modulus.map_or_else(chosen, |t| Context::standard(degree, t)).map(Self).map_err(refusal)
    }

    #[staticmethod]
    fn of_file(file: &[u8]) -> PyResult<Self> {
        Context::of_file(file).map(Self).map_err(refusal)
    }

    fn to_bytes(&self) -> Vec<u8> {
        self.0.to_bytes()
    }

    /// n and t.
    fn sizes(&self) -> (usize, u64) {
        (self.0.parameters.degree(), self.0.parameters.plaintext_modulus())
    }

    /// The secret key, the public key and the relinearisation key.
    fn generate(&self, py: Python) -> PyResult<(Vec<u8>, Vec<u8>, Vec<u8>)> {
        detached(py, || {
            self.0.generate(&mut OsRng).map(|keys| (keys.secret.to_vec(), keys.public, keys.relinearisation))
        })
    }

    fn rotation_key(&self, py: Python, secret: &[u8]) -> PyResult<Vec<u8>> {
        detached(py, || self.0.rotation_key(&self.0.secret_key(secret)?, &mut OsRng))
    }

    fn encrypt(
        &self,
        py: Python,
        key: &[u8],
        values: Vec<i64>,
        bound: Option<u64>,
        flags: [bool; 3],
    ) -> PyResult<Vec<u8>> {
        let [modular, coefficients, show_length] = flags;
        let range = if modular { Range::Modular } else { bound.map_or(Range::IntegerType, Range::Bound) };
        let packing = if coefficients { Packing::Coefficients } else { Packing::Slots };
        detached(py, || {
            let text = self.0.encrypt(&self.0.public_key(key)?, &values, packing, range, &mut OsRng)?;
            if show_length { self.0.stating_length(&text, values.len()) } else { Ok(text) }
        })
    }

    fn decrypt(&self, py: Python, key: &[u8], text: &[u8], coefficients: bool) -> PyResult<Vec<i64>> {
        let packing = coefficients.then_some(Packing::Coefficients);
        detached(py, || Ok(self.0.decrypt(&self.0.secret_key(key)?, &self.0.ciphertext(text)?, packing)?.values))
    }

    /// Names that are not given are ciphertexts, of at most `length` values.
    fn compile(
        &self,
        py: Python,
        expression: &str,
        given: BTreeMap<String, Given>,
        keys: [Option<PyBackedBytes>; 2],
        length: Option<usize>,
        flags: [bool; 2],
    ) -> PyResult<Vec<u8>> {
        let ([relinearisation, rotation], [modular, coefficients]) = (keys, flags);
        detached(py, || {
            let inputs = circuit::names(expression)?.into_iter().map(|name| (name, Operand::Encrypted(length)));
            let (mut operands, mut packing) =
                (BTreeMap::from_iter(inputs), coefficients.then_some(Packing::Coefficients));
            for (name, own) in given {
                let operand = match own {
                    Given::Integer(value) => Operand::Plain(Plain::Integer(value)),
                    Given::Vector(values) => Operand::Plain(Plain::Vector(values)),
                    Given::Matrix(rows) => Operand::Plain(Plain::Matrix(rows)),
                    Given::Ciphertext(text) => {
                        let ours = self.0.import_ciphertext(&text)?;
                        let file = File::parse(&ours, Kind::BfvCiphertext)?;
                        packing = packing.or(file.contents.map(|contents| contents.packing));
                        Operand::of(&file)
                    }
                };
                operands.insert(name, operand);
            }
            let mut scheme = Evaluator::new(&self.0, packing.unwrap_or(Packing::Slots));
            relinearisation.iter().try_for_each(|key| scheme.add_relinearisation_key(key))?;
            rotation.iter().try_for_each(|key| scheme.add_rotation_key(key))?;
            circuit::compile(expression, &operands, &scheme, modular)
        })
    }

    fn run(
        &self,
        py: Python,
        client: &Client,
        key: KeyArgument,
        texts: BTreeMap<String, PyBackedBytes>,
    ) -> PyResult<Vec<u8>> {
        detached(py, || {
            let texts = texts.into_iter().map(|(name, text)| Ok((name, self.0.import_ciphertext(&text)?)));
            let texts = texts.collect::<Result<_, Error>>()?;
            self.0.export_ciphertext(&circuit::run(&client.0, Kind::BfvCircuit, key.key(), &texts)?)
        })
    }
}
