//! Why an operation was refused, or failed. No message holds a secret.

use alloc::string::{String, ToString};

use scotopic_http::{Refusal, Status};
use scotopic_protocol::limits::MAX_ENTRIES;

use crate::table;

/// Keys are numbered from one, in the order of the request.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("this appliance has no curve {0:?}")]
    UnknownCurve(String),
    #[error("this appliance has no curve {curve:?}, which needs the {bits}-bit build")]
    OtherWidth { curve: String, bits: usize },
    #[error("the pack is for the curve {expected}, but the pairs are on {found}")]
    WrongPack { expected: String, found: String },
    #[error("only a pack for pairings can be loaded, and this one is for {}", .0.name())]
    PackPurpose(scotopic_check::Purpose),
    #[error("the pack fails its self-test: its generators are not in their groups, or give another answer")]
    PackTest,
    #[error("the file's field elements are not of its curve's size")]
    ElementSize,
    #[error("key {key} is for the curve {expected}, but the ciphertext is on {found}")]
    WrongCurve { key: usize, expected: String, found: String },
    #[error("key {key} has dimension {expected}, but the ciphertext has dimension {found}")]
    WrongDimension { key: usize, expected: usize, found: usize },
    #[error("the projection takes dimension {expected}, but the ciphertext has dimension {found}")]
    WrongColumns { expected: usize, found: usize },
    #[error("wrong key: key {key} and the ciphertext come from different set-ups")]
    WrongSetup { key: usize },
    #[error("{point} {fault}")]
    Point { point: PointName, fault: PointFault },
    #[error(
        "key {key} gives no result within its bound of {bound}: the result is out of bounds, or it is the wrong key"
    )]
    NotFound { key: usize, bound: u64 },
    #[error(
        "key {key} has a bound that needs a table of 2^{needed} entries; the table of 2^{bits} reaches only {reach}"
    )]
    TableTooSmall { key: usize, reach: u64, bits: u32, needed: u32 },
    #[error("key {key} may only be used in constant time")]
    Policy { key: usize },
    #[error(
        "key {key} is too large for constant time: without that policy, its matrix may have {MAX_ENTRIES} entries, zeros included"
    )]
    TooLargeForConstantTime { key: usize },
    #[error("the table's fingerprints are too short to search key {key}'s bound in constant time")]
    FingerprintsTooShort { key: usize },
    #[error("no discrete-log table is loaded for {0}")]
    NoTable(String),
    #[error(transparent)]
    Table(#[from] table::Error),
    #[error(transparent)]
    Malformed(#[from] scotopic_protocol::Error),
    #[error(transparent)]
    Cores(#[from] Refusal),
    #[error("the fabric failed its self-test on {0}")]
    SelfTest(String),
    #[error(transparent)]
    Pack(#[from] scotopic_check::Error),
}

impl Error {
    /// A stable name for programs.
    pub fn code(&self) -> &'static str {
        match self {
            Error::UnknownCurve(_) | Error::OtherWidth { .. } => "unknown_curve",
            Error::ElementSize | Error::Malformed(_) => "malformed",
            Error::WrongCurve { .. } | Error::WrongPack { .. } => "wrong_curve",
            Error::WrongDimension { .. } | Error::WrongColumns { .. } => "wrong_dimension",
            Error::WrongSetup { .. } => "wrong_key",
            Error::Point { .. } => "bad_point",
            Error::NotFound { .. } => "no_result",
            Error::TableTooSmall { .. } => "table_too_small",
            Error::Policy { .. } | Error::TooLargeForConstantTime { .. } | Error::FingerprintsTooShort { .. } => {
                "constant_time"
            }
            Error::NoTable(_) => "no_table",
            Error::Table(table::Error::OutOfMemory { .. } | table::Error::TooLarge { .. }) => "out_of_memory",
            Error::Table(_) => "bad_table",
            Error::SelfTest(_) => "fabric_fault",
            Error::Cores(refusal) => refusal.code,
            Error::Pack(_) | Error::PackPurpose(_) | Error::PackTest => "bad_pack",
        }
    }
}

impl From<scotopic_compute::WindowFull> for Error {
    fn from(error: scotopic_compute::WindowFull) -> Error {
        Error::Cores(error.into())
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Refusal {
        let status = match (&error, error.code()) {
            (Error::Cores(refusal), _) => return refusal.clone(),
            (_, "malformed") => Status::BAD_REQUEST,
            (_, "no_table") => Status::NOT_FOUND,
            (_, "out_of_memory") => Status::INSUFFICIENT_STORAGE,
            (_, "fabric_fault") => Status::INTERNAL_ERROR,
            _ => Status::UNPROCESSABLE,
        };
        Refusal::new(status, error.code(), error.to_string())
    }
}

impl From<table::Error> for Refusal {
    fn from(error: table::Error) -> Refusal {
        Error::from(error).into()
    }
}

/// A point of a request, by the names of its JSON form.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PointName {
    #[error("the ciphertext's point g1_gamma")]
    Gamma,
    #[error("the ciphertext's point a[{0}][{1}]")]
    A(usize, usize),
    #[error("the ciphertext's point b[{0}][{1}]")]
    B(usize, usize),
    #[error("the key's point")]
    Key,
    #[error("the G1 point of pair {0}")]
    PairG1(usize),
    #[error("the G2 point of pair {0}")]
    PairG2(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PointFault {
    #[error("has a coordinate that is not below p")]
    NotCanonical,
    #[error("is not on the curve")]
    OffCurve,
    #[error("is outside the subgroup")]
    OutsideSubgroup,
}

impl PointFault {
    pub(crate) fn at(self, point: PointName) -> Error {
        Error::Point { point, fault: self }
    }
}
