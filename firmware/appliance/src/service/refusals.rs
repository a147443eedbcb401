//! The status that each error gets.

use alloc::format;
use alloc::string::{String, ToString};

use scotopic_compute::Blame;

use crate::http::{Refusal, Status};
use crate::{Error, table};

pub fn malformed(message: impl Into<String>) -> Refusal {
    Refusal::new(Status::BAD_REQUEST, "malformed", message)
}

pub fn insecure(what: &str) -> Refusal {
    let message =
        format!("{what} belongs to an insecure scheme, and this appliance was not provisioned with --insecure");
    Refusal::new(Status::FORBIDDEN, "insecure", message)
}

impl From<scotopic_store::Error> for Refusal {
    fn from(error: scotopic_store::Error) -> Self {
        use scotopic_store::Error::*;
        let (status, code) = match error {
            Card(_) => (Status::INTERNAL_ERROR, "card_fault"),
            Damaged(_) => (Status::INTERNAL_ERROR, "card_damaged"),
            Full { .. } => (Status::INSUFFICIENT_STORAGE, "card_full"),
            WrongPassphrase | BackupSealed => (Status::FORBIDDEN, "wrong_passphrase"),
            OutOfMemory => return Refusal::busy(error.to_string()),
            _ => return malformed(error.to_string()),
        };
        Refusal::new(status, code, error.to_string())
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        let status = match error.code() {
            "malformed" => Status::BAD_REQUEST,
            "no_table" => Status::NOT_FOUND,
            "out_of_memory" => Status::INSUFFICIENT_STORAGE,
            "fabric_fault" => Status::INTERNAL_ERROR,
            _ => Status::UNPROCESSABLE,
        };
        Refusal::new(status, error.code(), error.to_string())
    }
}

impl From<scotopic_compute::Error> for Refusal {
    fn from(scotopic_compute::Error { blame, code, message }: scotopic_compute::Error) -> Self {
        let status = match blame {
            Blame::Form => Status::BAD_REQUEST,
            Blame::Content => Status::UNPROCESSABLE,
            Blame::Policy => Status::FORBIDDEN,
            Blame::Size => Status::INSUFFICIENT_STORAGE,
            Blame::Load => return Refusal::busy(message),
            Blame::Fabric => Status::INTERNAL_ERROR,
        };
        Refusal::new(status, code, message)
    }
}

impl From<scotopic_protocol::Error> for Refusal {
    fn from(error: scotopic_protocol::Error) -> Self {
        Error::from(error).into()
    }
}

impl From<table::Error> for Refusal {
    fn from(error: table::Error) -> Self {
        Error::from(error).into()
    }
}
