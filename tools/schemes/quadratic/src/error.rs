use scotopic_protocol::limits::MAX_RESULT_BOUND;
use scotopic_text::excerpt;

use crate::names::{NAMES, hint};

/// Why an input was refused.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error(transparent)]
    File(#[from] scotopic_protocol::Error),
    #[error("the file is damaged: its checksum does not match")]
    Checksum,
    #[error("unknown curve {}; {}", excerpt(.0), hint(.0).unwrap_or(format!("the curves are {}", NAMES.join(", "))))]
    UnknownCurve(String),
    #[error("the point {name} {fault}")]
    Point { name: String, fault: PointFault },
    #[error("wrong dimension: {what} is {found}, but must be {expected}")]
    Dimension { what: String, expected: usize, found: usize },
    #[error("{vector}[{index}] is out of bounds: its magnitude may be at most {bound}")]
    OutOfBounds { vector: char, index: usize, bound: u64 },
    #[error("a bound on x or y must be 1 to 2^{bits}, not {0}", bits = MAX_RESULT_BOUND.ilog2())]
    InputBound(u64),
    #[error(
        "with the set-up's bounds this function could give results above the limit of 2^{bits}; \
         give a result bound that its real results keep to",
        bits = MAX_RESULT_BOUND.ilog2()
    )]
    ResultTooLarge,
    #[error("a weight does not fit in 32 bits")]
    Weight,
    #[error(
        "the key declares no weight bound, so its result bound may come from F and would leak it in constant time; \
         give --result-bound, or make the key with a weight bound"
    )]
    DerivedBound,
    /// JSON or CSV that cannot be read; the text says where and why.
    #[error("{0}")]
    Text(String),
}

impl From<scotopic_text::Error> for Error {
    fn from(error: scotopic_text::Error) -> Self {
        Error::Text(error.to_string())
    }
}

/// Why bytes are not a point of their group.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PointFault {
    #[error("has a coordinate that is not below p")]
    NotCanonical,
    #[error("is not on the curve")]
    OffCurve,
    #[error("is not on the curve, but would be with the real and imaginary part of each coordinate swapped")]
    Swapped,
    #[error("is not in the subgroup")]
    OutsideSubgroup,
}

impl PointFault {
    pub(crate) fn at(self, name: impl Into<String>) -> Error {
        Error::Point { name: name.into(), fault: self }
    }
}

pub(crate) fn same_dimension(what: &str, expected: usize, found: usize) -> Result<(), Error> {
    if expected == found {
        return Ok(());
    }
    Err(Error::Dimension { what: what.into(), expected, found })
}
