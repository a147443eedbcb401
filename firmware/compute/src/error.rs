//! Why an operation gave no result. No message holds a secret.

use alloc::string::{String, ToString};

use crate::WindowFull;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub blame: Blame,
    /// A stable name in snake case, for programs.
    pub code: &'static str,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blame {
    /// The request cannot be read.
    Form,
    /// It can, but its values are wrong.
    Content,
    /// It asks for more than the key allows.
    Policy,
    /// It is larger than any appliance of this size can run.
    Size,
    /// Other requests hold the memory that it needs.
    Load,
    /// The fabric failed, or gave a wrong answer.
    Fabric,
}

impl Error {
    pub fn new(blame: Blame, code: &'static str, message: impl Into<String>) -> Error {
        Error { blame, code, message: message.into() }
    }

    pub fn malformed(message: impl Into<String>) -> Error {
        Error::new(Blame::Form, "malformed", message)
    }

    pub fn refused(code: &'static str, message: impl Into<String>) -> Error {
        Error::new(Blame::Content, code, message)
    }

    /// The appliance tests its fabric after this.
    pub fn fault(message: impl Into<String>) -> Error {
        Error::new(Blame::Fabric, "fabric_fault", message)
    }
}

impl From<scotopic_protocol::Error> for Error {
    fn from(error: scotopic_protocol::Error) -> Error {
        Error::malformed(error.to_string())
    }
}

impl From<WindowFull> for Error {
    fn from(error: WindowFull) -> Error {
        Error::new(Blame::Size, "out_of_memory", error.to_string())
    }
}
