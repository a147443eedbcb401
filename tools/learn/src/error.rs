use std::io;
use std::path::PathBuf;

/// Why data, settings or a model were refused.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("cannot read {path:?}: {cause}")]
    Read { path: PathBuf, cause: io::Error },
    #[error(transparent)]
    File(#[from] scotopic_protocol::Error),
    #[error(transparent)]
    Scheme(#[from] scotopic_schemes::Error),
    #[error(transparent)]
    Text(#[from] scotopic_text::Error),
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
    #[error("training was stopped")]
    Stopped,
}
