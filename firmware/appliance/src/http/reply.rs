//! Replies and refusals.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::Write;

use scotopic_protocol::{Counts, api};
use serde::Serialize;

use super::Hold;

/// A status code and its reason phrase.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Status(&'static str);

impl Status {
    pub const OK: Self = Self("200 OK");
    pub const CREATED: Self = Self("201 Created");
    pub const NO_CONTENT: Self = Self("204 No Content");
    pub const BAD_REQUEST: Self = Self("400 Bad Request");
    pub const NOT_FOUND: Self = Self("404 Not Found");
    pub const METHOD_NOT_ALLOWED: Self = Self("405 Method Not Allowed");
    pub const REQUEST_TIMEOUT: Self = Self("408 Request Timeout");
    pub const LENGTH_REQUIRED: Self = Self("411 Length Required");
    pub const CONTENT_TOO_LARGE: Self = Self("413 Content Too Large");
    pub const UNPROCESSABLE: Self = Self("422 Unprocessable Content");
    pub const HEAD_TOO_LARGE: Self = Self("431 Request Header Fields Too Large");
    pub const INTERNAL_ERROR: Self = Self("500 Internal Server Error");
    pub const UNAVAILABLE: Self = Self("503 Service Unavailable");
    pub const INSUFFICIENT_STORAGE: Self = Self("507 Insufficient Storage");
}

/// Why a request gets no result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    pub status: Status,
    /// A stable name in snake case.
    pub code: &'static str,
    pub message: String,
    /// A header line without its ending.
    header: Option<String>,
}

impl Refusal {
    pub fn new(status: Status, code: &'static str, message: impl Into<String>) -> Self {
        Self { status, code, message: message.into(), header: None }
    }

    pub fn bad_parameter(message: impl Into<String>) -> Self {
        Self::new(Status::BAD_REQUEST, "bad_parameter", message)
    }

    /// For a request that may succeed in a moment.
    pub fn busy(message: impl Into<String>) -> Self {
        Self { header: Some("Retry-After: 1".into()), ..Self::new(Status::UNAVAILABLE, "busy", message) }
    }

    pub fn wrong_method(allowed: &'static str) -> Self {
        let message = ["this route takes only ", allowed].concat();
        let refusal = Self::new(Status::METHOD_NOT_ALLOWED, "wrong_method", message);
        Self { header: Some(["Allow: ", allowed].concat()), ..refusal }
    }
}

/// What a request has cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cost {
    /// Everything from parsing its first byte to formatting its reply.
    pub work: Counts,
    /// Instructions spent outside any request, since the connection opened or last had a reply.
    pub network_instructions: Option<u64>,
    /// The handler's counts less `work`, for placing its running totals within the request. It is
    /// given only for the last formatting, so that what it is used for adds nothing to the cost.
    pub origin: Option<Counts>,
}

type Ending = Box<dyn FnMut(&mut Vec<u8>, Cost)>;

/// A status and a JSON body.
pub struct Reply {
    status: Status,
    header: Option<String>,
    body: Vec<u8>,
    /// The length of the body before its ending.
    start: usize,
    ending: Option<Ending>,
    pub(super) hold: Option<Hold>,
}

impl Reply {
    pub fn empty() -> Self {
        Self::new(Status::NO_CONTENT, Vec::new(), None)
    }

    pub fn json(status: Status, value: &impl Serialize) -> Self {
        let mut body = Self::encode(value);
        body.push(b'\n');
        Self::new(status, body, None)
    }

    /// A reply that states its own cost: `ending` appends what follows `start`. It runs twice, so
    /// that the cost which it is given the second time includes one run of itself.
    pub fn with_cost(status: Status, start: Vec<u8>, ending: impl FnMut(&mut Vec<u8>, Cost) + 'static) -> Self {
        Self::new(status, start, Some(Box::new(ending)))
    }

    /// As [`Reply::with_cost`], where `build` makes the whole body.
    pub fn json_with_cost<T: Serialize>(status: Status, build: impl Fn(Cost) -> T + 'static) -> Self {
        Self::with_cost(status, Vec::new(), move |body, cost| *body = Self::encode(&build(cost)))
    }

    pub fn held(self, hold: Hold) -> Self {
        Self { hold: Some(hold), ..self }
    }

    /// One of the API's types as JSON.
    pub fn encode(value: &impl Serialize) -> Vec<u8> {
        // Only a map whose keys are not strings can fail, and the API has none.
        serde_json::to_vec(value).unwrap_or_default()
    }

    fn new(status: Status, body: Vec<u8>, ending: Option<Ending>) -> Self {
        Self { status, header: None, start: body.len(), body, ending, hold: None }
    }

    pub(super) fn states_cost(&self) -> bool {
        self.ending.is_some()
    }

    /// Completes the body, and returns the head that goes before it.
    pub(super) fn render(&mut self, cost: Cost, keep_alive: bool) -> Vec<u8> {
        if let Some(ending) = &mut self.ending {
            self.body.truncate(self.start);
            ending(&mut self.body, cost);
            self.body.push(b'\n');
        }
        let mut head = String::with_capacity(128);
        head.extend(["HTTP/1.1 ", self.status.0, "\r\n"]);
        if self.status != Status::NO_CONTENT {
            // Writing to a string cannot fail.
            _ = write!(head, "Content-Type: application/json\r\nContent-Length: {}\r\n", self.body.len());
        }
        if let Some(header) = &self.header {
            head.extend([header, "\r\n"]);
        }
        head.push_str(if keep_alive { "\r\n" } else { "Connection: close\r\n\r\n" });
        head.into_bytes()
    }

    pub(super) fn into_body(self) -> Vec<u8> {
        self.body
    }
}

impl From<Refusal> for Reply {
    fn from(Refusal { status, code, message, header }: Refusal) -> Self {
        let error = api::Refusal { code: code.into(), message };
        Self { header, ..Self::json(status, &api::ErrorReply { error }) }
    }
}
