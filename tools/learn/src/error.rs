use std::io;
use std::path::{Path, PathBuf};

/// Why data, settings or a model were refused.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("cannot read {path:?}: {cause}")]
    Read { path: PathBuf, cause: io::Error },
    #[error("{path:?}: {cause}")]
    InFile { path: PathBuf, cause: Box<Error> },
    #[error("not usable as IDX data: {0}")]
    Idx(String),
    #[error("{0}")]
    Data(String),
    #[error("not a usable model: {0}")]
    Model(String),
    #[error("{0}")]
    Setting(String),
    #[error("training diverged in epoch {0}; lower the learning rate")]
    Diverged(usize),
}

impl Error {
    pub(crate) fn read(path: &Path, cause: io::Error) -> Self {
        Self::Read { path: path.into(), cause }
    }

    pub(crate) fn in_file(self, path: &Path) -> Self {
        Self::InFile { path: path.into(), cause: self.into() }
    }
}
