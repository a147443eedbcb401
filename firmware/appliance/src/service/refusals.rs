//! The status that each error gets.

use alloc::string::ToString;

use crate::http::{Refusal, Status};
use crate::{Error, table};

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
