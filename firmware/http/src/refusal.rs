//! Statuses, and why a request gets no result.

use alloc::format;
use alloc::string::{String, ToString};

/// A status code and its reason phrase.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Status(&'static str);

impl Status {
    pub const OK: Self = Self("200 OK");
    pub const CREATED: Self = Self("201 Created");
    pub const NO_CONTENT: Self = Self("204 No Content");
    pub const BAD_REQUEST: Self = Self("400 Bad Request");
    pub const UNAUTHORIZED: Self = Self("401 Unauthorized");
    pub const FORBIDDEN: Self = Self("403 Forbidden");
    pub const NOT_FOUND: Self = Self("404 Not Found");
    pub const METHOD_NOT_ALLOWED: Self = Self("405 Method Not Allowed");
    pub const REQUEST_TIMEOUT: Self = Self("408 Request Timeout");
    pub const CONFLICT: Self = Self("409 Conflict");
    pub const LENGTH_REQUIRED: Self = Self("411 Length Required");
    pub const CONTENT_TOO_LARGE: Self = Self("413 Content Too Large");
    pub const UNPROCESSABLE: Self = Self("422 Unprocessable Content");
    pub const TOO_MANY_REQUESTS: Self = Self("429 Too Many Requests");
    pub const HEAD_TOO_LARGE: Self = Self("431 Request Header Fields Too Large");
    pub const INTERNAL_ERROR: Self = Self("500 Internal Server Error");
    pub const NOT_IMPLEMENTED: Self = Self("501 Not Implemented");
    pub const UNAVAILABLE: Self = Self("503 Service Unavailable");
    pub const INSUFFICIENT_STORAGE: Self = Self("507 Insufficient Storage");

    pub(crate) fn line(self) -> &'static str {
        self.0
    }

    /// For a PUT.
    pub fn stored(replaced: bool) -> Self {
        if replaced { Self::OK } else { Self::CREATED }
    }
}

/// Why a request gets no result.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Refusal {
    pub status: Status,
    /// A stable name in snake case.
    pub code: &'static str,
    pub message: String,
    /// A header line without its ending.
    pub(crate) header: Option<String>,
}

impl Refusal {
    pub fn new(status: Status, code: &'static str, message: impl Into<String>) -> Self {
        Self { status, code, message: message.into(), header: None }
    }

    /// For a request that cannot be read.
    pub fn malformed(message: impl Into<String>) -> Self {
        Self::new(Status::BAD_REQUEST, "malformed", message)
    }

    /// For one that can, but whose values are wrong.
    pub fn unprocessable(code: &'static str, message: impl Into<String>) -> Self {
        Self::new(Status::UNPROCESSABLE, code, message)
    }

    pub fn forbidden(message: impl Into<String>) -> Self {
        Self::new(Status::FORBIDDEN, "forbidden", message)
    }

    /// For a fabric that failed, or gave a wrong answer. The appliance then tests it.
    pub fn fault(message: impl Into<String>) -> Self {
        Self::new(Status::INTERNAL_ERROR, "fabric_fault", message)
    }

    pub fn bad_parameter(message: impl Into<String>) -> Self {
        Self::new(Status::BAD_REQUEST, "bad_parameter", message)
    }

    /// For a request that may succeed in a moment.
    pub fn busy(message: impl Into<String>) -> Self {
        Self::new(Status::UNAVAILABLE, "busy", message).retry_after(1)
    }

    /// Says what the refusal concerns.
    pub fn about(self, subject: &str) -> Self {
        Self { message: format!("{subject}: {}", self.message), ..self }
    }

    pub fn retry_after(self, seconds: u64) -> Self {
        Self { header: Some(format!("Retry-After: {seconds}")), ..self }
    }

    pub fn unauthorized(message: &str) -> Self {
        let refusal = Self::new(Status::UNAUTHORIZED, "unauthorized", message);
        Self { header: Some("WWW-Authenticate: Bearer".into()), ..refusal }
    }

    pub fn wrong_method(allowed: &str) -> Self {
        let message = ["this route takes only ", allowed].concat();
        let refusal = Self::new(Status::METHOD_NOT_ALLOWED, "wrong_method", message);
        Self { header: Some(["Allow: ", allowed].concat()), ..refusal }
    }
}

impl From<scotopic_protocol::Error> for Refusal {
    fn from(error: scotopic_protocol::Error) -> Self {
        Refusal::malformed(error.to_string())
    }
}

impl From<scotopic_store::Error> for Refusal {
    fn from(error: scotopic_store::Error) -> Self {
        use scotopic_store::Error::*;
        let (status, code) = match error {
            Card(_) => (Status::INTERNAL_ERROR, "card_fault"),
            Device(_) => (Status::INTERNAL_ERROR, "device_fault"),
            Noise(_) => (Status::INTERNAL_ERROR, "noise_fault"),
            NoKeySource | SealedAlready(_) => (Status::CONFLICT, "device_key"),
            Damaged(_) => (Status::INTERNAL_ERROR, "card_damaged"),
            Full { .. } | TooLarge(_) => (Status::INSUFFICIENT_STORAGE, "card_full"),
            WrongPassphrase | BackupSealed => (Status::FORBIDDEN, "wrong_passphrase"),
            OutOfMemory => return Refusal::busy(error.to_string()),
            _ => return Refusal::malformed(error.to_string()),
        };
        Refusal::new(status, code, error.to_string())
    }
}
