#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    File(#[from] scotopic_compute::Error),
    #[error("{0}")]
    Values(String),
    /// What an appliance gave.
    #[error(transparent)]
    Appliance(#[from] scotopic_protocol::remote::Failure),
    #[error("not {what} that the fhe crate wrote for these parameters: {reason}")]
    Foreign { what: &'static str, reason: String },
    #[error("the fhe crate refuses: {0}")]
    Library(#[from] fhe::Error),
    #[error("{what} is too large: the plaintext modulus {plaintext_modulus} holds magnitudes up to {largest}")]
    TooLarge { what: String, plaintext_modulus: u64, largest: u64 },
    #[error(
        "the ciphertext has too much noise: it has had too many multiplications, or a key or the plaintext modulus is \
         another set-up's"
    )]
    Noise,
    #[error("the ciphertext's noise is uneven: it was made for another plaintext modulus, or is damaged")]
    UnevenNoise,
    #[error("value {0} is beyond the bound that the ciphertext states, so the file is damaged")]
    BeyondBound(usize),
}

impl From<fhe_math::Error> for Error {
    fn from(error: fhe_math::Error) -> Error {
        Error::Library(error.into())
    }
}

pub(crate) fn foreign(what: &'static str, reason: impl ToString) -> Error {
    Error::Foreign { what, reason: reason.to_string() }
}
