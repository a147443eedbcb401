#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    File(#[from] scotopic_compute::Error),
    #[error("{0}")]
    Values(String),
    #[error("not {what} that the fhe crate wrote for these parameters: {reason}")]
    Foreign { what: &'static str, reason: String },
    #[error("the fhe crate refuses: {0}")]
    Library(#[from] fhe::Error),
    #[error("the ciphertext is all noise: it has had too many multiplications, or is another key's")]
    Noise,
}

impl From<fhe_math::Error> for Error {
    fn from(error: fhe_math::Error) -> Error {
        Error::Library(error.into())
    }
}
