/// Why an input was refused, or an operation failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error(transparent)]
    File(#[from] scotopic_protocol::Error),
    #[error(transparent)]
    Text(#[from] scotopic_text::Error),
    /// A number does not fit, or might not.
    #[error("overflow: {0}")]
    Overflow(String),
    #[error("{0}")]
    Invalid(String),
    /// What an [`Appliance`](crate::Appliance) gave.
    #[error(transparent)]
    Appliance(#[from] scotopic_protocol::remote::Failure),
}

/// Returns [`Error::Invalid`] with this message, unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err($crate::Error::Invalid(format!($($message)+)));
        }
    };
}

pub(crate) use require;

pub(crate) fn invalid(message: impl Into<String>) -> Error {
    Error::Invalid(message.into())
}
