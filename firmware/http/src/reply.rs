//! Replies, and JSON.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use scotopic_protocol::identity::MARK_HEADER;
use scotopic_protocol::{Counts, api};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Hold, Refusal, Status};
use crate::{Budget, Share};

pub const JSON: &str = "application/json";
/// Every connection may hold a reply of this size.
const FREE_BODY_BYTES: usize = 64 << 10;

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

const VERSION: &str = "HTTP/1.1 ";

type Ending = Box<dyn FnMut(&mut Vec<u8>, Cost)>;
type CostHeader = Box<dyn Fn(Cost) -> String>;

/// A status and a body.
pub struct Reply {
    status: Status,
    secret_status: Option<[u8; 6]>,
    content_type: &'static str,
    header: Option<String>,
    mark: Option<String>,
    body: Vec<u8>,
    /// The length of the body before its ending.
    start: usize,
    ending: Option<Ending>,
    cost_header: Option<CostHeader>,
    pub(super) hold: Option<Hold>,
    /// Kept until the body has gone out.
    pub(super) memory: Option<Share>,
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

    pub fn other(status: Status, content_type: &'static str, body: Vec<u8>) -> Self {
        Self { content_type, ..Self::new(status, body, None) }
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

    /// A reply that states its own cost in a header line, which is written twice as an ending is.
    pub fn with_cost_header(self, line: impl Fn(Cost) -> String + 'static) -> Self {
        Self { cost_header: Some(Box::new(line)), ..self }
    }

    /// Has this stand in place of `200 OK`. Choosing a [`Status`] by a secret would choose an address.
    pub fn with_secret_status(self, line: [u8; 6]) -> Self {
        Self { status: Status::OK, secret_status: Some(line), ..self }
    }

    /// With the card's mark.
    pub fn marked(self, mark: String) -> Self {
        Self { mark: Some(mark), ..self }
    }

    pub fn held(self, hold: Hold) -> Self {
        Self { hold: Some(hold), ..self }
    }

    /// Charges a large body to a budget, since its client may be slow to read it.
    pub fn charged_to(self, budget: &Budget) -> Result<Self, Refusal> {
        if self.body.len() <= FREE_BODY_BYTES {
            return Ok(self);
        }
        let memory =
            budget.take(self.body.capacity()).ok_or_else(|| Refusal::busy("no memory is free for the reply"))?;
        Ok(Self { memory: Some(memory), ..self })
    }

    /// One of the API's types as JSON.
    pub fn encode(value: &impl Serialize) -> Vec<u8> {
        // Only a map whose keys are not strings can fail, and the API has none.
        serde_json::to_vec(value).unwrap_or_default()
    }

    fn new(status: Status, body: Vec<u8>, ending: Option<Ending>) -> Self {
        Self {
            status,
            secret_status: None,
            content_type: JSON,
            header: None,
            mark: None,
            start: body.len(),
            body,
            ending,
            cost_header: None,
            hold: None,
            memory: None,
        }
    }

    pub(super) fn states_cost(&self) -> bool {
        self.ending.is_some() || self.cost_header.is_some()
    }

    /// Completes the body, and returns the head that goes before it.
    pub(super) fn render(&mut self, cost: Cost, keep_alive: bool) -> Vec<u8> {
        if let Some(ending) = &mut self.ending {
            self.body.truncate(self.start);
            ending(&mut self.body, cost);
            self.body.push(b'\n');
        }
        if let Some(line) = &self.cost_header {
            self.header = Some(line(cost));
        }
        let mut head = String::with_capacity(128);
        head.extend([VERSION, self.status.line(), "\r\n"]);
        if self.status != Status::NO_CONTENT {
            let mut digits = itoa::Buffer::new();
            let length = digits.format(self.body.len());
            head.extend(["Content-Type: ", self.content_type, "\r\nContent-Length: ", length, "\r\n"]);
        }
        if let Some(header) = &self.header {
            head.extend([header, "\r\n"]);
        }
        if let Some(mark) = &self.mark {
            head.extend([MARK_HEADER, ": ", mark, "\r\n"]);
        }
        head.push_str(if keep_alive { "\r\n" } else { "Connection: close\r\n\r\n" });
        let mut head = head.into_bytes();
        self.secret_status.inspect(|line| head[VERSION.len()..][..line.len()].copy_from_slice(line));
        head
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

/// Reads JSON. `what` names it in a refusal.
pub fn json<T: DeserializeOwned>(what: &str, bytes: &[u8]) -> Result<T, Refusal> {
    serde_json::from_slice(bytes).map_err(|error| Refusal::malformed(format!("the JSON of {what} is wrong: {error}")))
}
