//! The client and the embedded appliance. Replies that are not results cross as JSON.

use std::fs::File;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;
use std::{mem, process};

use pyo3::prelude::*;
use scotopic_client::protocol::api::{Output, SetPolicy};
use scotopic_client::{Access, Batch, Error, Key, Revealed};
use scotopic_emulator::Options;

use crate::interpreter::{ApplianceError, invalid};
use crate::scheme::Ciphertext;

/// A set's scores for each ciphertext, and whether the largest is not its answer; or else its labels.
type Answers = (Vec<Vec<Option<i64>>>, bool, Vec<Option<usize>>);

/// An `ApplianceError` has a stable `code`.
pub fn failure(error: Error) -> PyErr {
    let code = match &error {
        Error::Url { .. } | Error::Request(_) | Error::Withheld { .. } | Error::NoCertificate => return invalid(error),
        Error::Refused { code, .. } => code,
        Error::NoResult { .. } => "no_result",
        Error::Timeout { .. } => "timeout",
        _ => "connection",
    };
    let exception = ApplianceError::new_err(error.to_string());
    Python::attach(|py| exception.value(py).setattr("code", code)).err().unwrap_or(exception)
}

#[derive(FromPyObject)]
pub enum KeyArgument {
    Stored(String),
    File(Vec<u8>),
}

impl KeyArgument {
    pub fn key(&self) -> Key<'_> {
        match self {
            KeyArgument::Stored(name) => Key::Stored(name),
            KeyArgument::File(file) => Key::File(file),
        }
    }
}

#[pyclass(frozen)]
pub struct Client(pub scotopic_client::Client);

impl Client {
    fn call<T: Send>(
        &self,
        py: Python,
        call: impl FnOnce(&scotopic_client::Client) -> Result<T, Error> + Send,
    ) -> PyResult<T> {
        py.detach(|| call(&self.0)).map_err(failure)
    }

    fn json<T: serde::Serialize + Send>(
        &self,
        py: Python,
        call: impl FnOnce(&scotopic_client::Client) -> Result<T, Error> + Send,
    ) -> PyResult<String> {
        serde_json::to_string(&self.call(py, call)?).map_err(invalid)
    }
}

#[pymethods]
impl Client {
    #[new]
    fn new(url: &str, certificates: String, token: Option<&str>, timeout: Option<f64>) -> PyResult<Self> {
        let access =
            Access { certificates, token: token.map(|token| token.trim().parse()).transpose().map_err(invalid)? };
        let timeout = timeout.map(Duration::try_from_secs_f64).transpose().map_err(invalid)?;
        scotopic_client::Client::with_timeout(url, &access, timeout).map(Self).map_err(failure)
    }

    fn in_constant_time(&self) -> Self {
        Self(self.0.in_constant_time())
    }

    fn health(&self, py: Python) -> PyResult<String> {
        self.json(py, |client| client.health())
    }

    fn keys(&self, py: Python) -> PyResult<String> {
        self.json(py, |client| client.keys())
    }

    fn sets(&self, py: Python) -> PyResult<String> {
        self.json(py, |client| client.sets())
    }

    fn put_key(&self, py: Python, name: &str, file: &[u8]) -> PyResult<()> {
        self.call(py, |client| client.put_key(name, file).map(drop))
    }

    fn delete_key(&self, py: Python, name: &str) -> PyResult<()> {
        self.call(py, |client| client.delete_key(name))
    }

    fn put_set(
        &self,
        py: Python,
        name: &str,
        file: &[u8],
        label: bool,
        quota: Option<u32>,
        result_bound: Option<u64>,
    ) -> PyResult<()> {
        let mut set = scotopic_schemes::qf::KeySet::from_bytes(file).map_err(invalid)?;
        if label {
            set = set.for_label(result_bound).map_err(invalid)?;
        } else if result_bound.is_some() {
            return Err(invalid("result_bound is for a set that gives only a label"));
        }
        let policy = SetPolicy { output: if label { Output::Label } else { Output::Scores }, quota };
        self.call(py, |client| client.put_set(name, &set.files(), policy).map(drop))
    }

    fn delete_set(&self, py: Python, name: &str) -> PyResult<()> {
        self.call(py, |client| client.delete_set(name))
    }

    fn load_table(&self, py: Python, curve: &str, path: PathBuf) -> PyResult<()> {
        let file = File::open(path)?;
        let length = file.metadata()?.len();
        self.call(py, |client| client.put_table(curve, file, length).map(drop))
    }

    fn decrypt(&self, py: Python, keys: Vec<KeyArgument>, ciphertext: &[u8]) -> PyResult<Vec<i64>> {
        let keys = keys.iter().map(KeyArgument::key);
        self.call(py, |client| Ok(client.decrypt(&Vec::from_iter(keys), ciphertext)?.results))
    }

    /// One ciphertext takes the route that starts while it arrives.
    fn decrypt_set(&self, py: Python, name: &str, ciphertexts: Vec<PyRef<Ciphertext>>) -> PyResult<Answers> {
        let files = Vec::from_iter(ciphertexts.iter().map(|own| own.0.as_bytes()));
        self.call(py, |client| match files[..] {
            [only] => Ok(match client.decrypt_set(name, only)? {
                Revealed::Label(class) => (vec![], false, vec![Some(class)]),
                Revealed::Scores(reply) => (vec![reply.results], reply.unranked, vec![]),
            }),
            _ => Ok(match client.decrypt_batch(name, &files)? {
                Batch::Labels(labels) => (vec![], false, labels),
                Batch::Scores { rows, unranked } => (rows, unranked, vec![]),
            }),
        })
    }
}

/// An appliance, and the process that runs it. A forked child has neither its threads nor the right to stop it.
struct Running(Option<scotopic_emulator::Appliance>, u32);

impl Drop for Running {
    fn drop(&mut self) {
        if self.1 != process::id() {
            mem::forget(self.0.take());
        }
    }
}

#[pyclass(frozen)]
pub struct Appliance(Mutex<Running>);

#[pymethods]
impl Appliance {
    #[new]
    fn new(py: Python, engine: &str, config: String) -> PyResult<Self> {
        let options = Options { engine: engine.parse().map_err(invalid)?, config, ..Options::default() };
        py.detach(|| scotopic_emulator::Appliance::start(options))
            .map(|appliance| Self(Mutex::new(Running(Some(appliance), process::id()))))
            .map_err(invalid)
    }

    /// Its URL, its certificates and its administrator's token.
    fn access(&self) -> PyResult<(String, String, Option<String>)> {
        let running = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let appliance = running.0.as_ref().ok_or_else(|| invalid("the appliance is closed"))?;
        let Access { certificates, token } = appliance.access();
        Ok((appliance.url(), certificates.clone(), token.as_ref().map(|token| token.as_str().into())))
    }

    fn close(&self, py: Python) {
        let running = mem::replace(&mut *self.0.lock().unwrap_or_else(PoisonError::into_inner), Running(None, 0));
        py.detach(|| drop(running));
    }
}
