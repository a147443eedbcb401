//! The models that ship with Scotopic, and their test sets.

use std::env;
use std::path::{Path, PathBuf};

use crate::{Dataset, Error, Model, Reading, Samples};

/// A built-in model, with the data set that it was trained on. `scripts/setup-data.sh` installs those.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reference {
    /// What training on MNIST gives with default settings.
    Digits,
    /// This and the next have the paper's sizes and precisions.
    Mnist,
    Fashion,
}

impl Reference {
    /// Images are squares of this many pixels a side.
    pub const SIDE: usize = crate::samples::MNIST_SIDE;

    pub const ALL: [Reference; 3] = [Reference::Digits, Reference::Mnist, Reference::Fashion];

    pub fn name(self) -> &'static str {
        match self {
            Self::Digits => "digits",
            Self::Mnist => "mnist",
            Self::Fashion => "fashion",
        }
    }

    pub fn model(self) -> Model {
        let file: &[u8] = match self {
            Self::Digits => include_bytes!("../../../models/digits.json"),
            Self::Mnist => include_bytes!("../../../models/mnist.json"),
            Self::Fashion => include_bytes!("../../../models/fashion.json"),
        };
        Model::from_json(file).expect("the committed models are under test")
    }

    /// The name of its data set.
    pub fn data_set(self) -> &'static str {
        match self {
            Self::Digits | Self::Mnist => "mnist",
            Self::Fashion => "fashion",
        }
    }

    /// The 10,000 test images, from the folder that `SCOTOPIC_DATA` names, or else from the
    /// checkout that this crate was built in.
    pub fn test_set(self) -> Result<Dataset, Error> {
        self.read("t10k")
    }

    /// The 60,000 training images, from the same place.
    pub fn training_set(self) -> Result<Dataset, Error> {
        self.read("train")
    }

    fn read(self, part: &str) -> Result<Dataset, Error> {
        let checkout = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../../.tools/data");
        let name = self.data_set();
        let folder = env::var_os("SCOTOPIC_DATA").map_or_else(checkout, PathBuf::from).join(name);
        if !folder.is_dir() {
            return Err(Error::Data(format!(
                "the {name} images are not in {folder:?}; run `scripts/setup-data.sh {name}`, or \
                 set SCOTOPIC_DATA to the folder that holds {name}/"
            )));
        }
        let read = |kind| {
            let path = folder.join(format!("{part}-{kind}-ubyte"));
            std::fs::read(&path).map_err(|cause| Error::Read { path, cause })
        };
        Dataset::label(
            Samples::read(&read("images-idx3")?, Reading::default())?,
            &read("labels-idx1")?,
            Reading::default(),
        )
    }
}
