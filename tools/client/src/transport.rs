//! One HTTP exchange, and what its failures mean.

use std::io::Read;
use std::time::Duration;

use scotopic_protocol::api::ErrorReply;
use serde::de::DeserializeOwned;
use ureq::http::{Method, Request, Uri, header, request};
use ureq::{Agent, AsSendBody, SendBody, Timeout};

use crate::Error;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// Above the largest reply, which is that of the most pairings on the widest curve.
const MAX_REPLY_BYTES: u64 = 4 << 20;
/// A longer body waits for the appliance's consent, so that a refusal comes before the upload.
const ASK_FIRST_BYTES: u64 = 1 << 20;

#[derive(Clone, Debug)]
pub(crate) struct Transport {
    agent: Agent,
    url: String,
    timeout: Option<Duration>,
}

impl Transport {
    pub fn new(url: &str, timeout: Option<Duration>) -> Result<Transport, Error> {
        // A body may hold keys, so it goes to the address given: through no proxy and no redirect.
        let config = Agent::config_builder()
            .proxy(None)
            .max_redirects(0)
            .max_idle_connections(0)
            .http_status_as_error(false)
            .user_agent(concat!("scotopic/", env!("CARGO_PKG_VERSION")))
            .timeout_resolve(Some(CONNECT_TIMEOUT))
            .timeout_connect(Some(CONNECT_TIMEOUT))
            .timeout_per_read(timeout)
            .timeout_per_write(timeout);
        let url = base_url(url).map_err(|fault| Error::Url { url: url.into(), fault })?;
        Ok(Transport { agent: config.build().new_agent(), url, timeout })
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    pub fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T, Error> {
        self.parse(&self.exchange(self.request(Method::GET, path), ())?)
    }

    pub fn delete(&self, path: &str) -> Result<(), Error> {
        self.exchange(self.request(Method::DELETE, path), ()).map(drop)
    }

    pub fn send<T: DeserializeOwned>(&self, method: Method, path: &str, body: &[u8]) -> Result<T, Error> {
        self.stream(method, path, body, body.len() as u64)
    }

    pub fn stream<T>(&self, method: Method, path: &str, body: impl Read, length: u64) -> Result<T, Error>
    where
        T: DeserializeOwned,
    {
        let mut request = self.request(method, path).header(header::CONTENT_LENGTH, length);
        request = request.header(header::CONTENT_TYPE, "application/octet-stream");
        if length > ASK_FIRST_BYTES {
            request = request.header(header::EXPECT, "100-continue");
        }
        self.parse(&self.exchange(request, SendBody::from_reader(&mut Exact(body.take(length))))?)
    }

    pub fn unexpected(&self, fault: String) -> Error {
        Error::Reply { url: self.url.clone(), fault: printable(&fault) }
    }

    fn request(&self, method: Method, path: &str) -> request::Builder {
        Request::builder().method(method).uri(format!("{}{path}", self.url))
    }

    /// The body of a successful reply.
    fn exchange(&self, request: request::Builder, body: impl AsSendBody) -> Result<Vec<u8>, Error> {
        let request = request.body(body).map_err(|error| self.failure(error.into()))?;
        let mut reply = self.agent.run(request).map_err(|error| self.failure(error))?;
        let status = reply.status();
        let body = reply.body_mut().with_config().limit(MAX_REPLY_BYTES).read_to_vec();
        let body = body.map_err(|error| self.failure(error))?;
        if status.is_success() {
            return Ok(body);
        }
        Err(match serde_json::from_slice(&body) {
            Ok(ErrorReply { error }) => {
                Error::Refused { status: status.as_u16(), code: error.code, message: printable(&error.message) }
            }
            Err(_) => self.unexpected(format!("it has status {status}")),
        })
    }

    fn parse<T: DeserializeOwned>(&self, body: &[u8]) -> Result<T, Error> {
        serde_json::from_slice(body).map_err(|error| self.unexpected(format!("its JSON is wrong: {error}")))
    }

    fn failure(&self, error: ureq::Error) -> Error {
        let url = self.url.clone();
        match error {
            ureq::Error::Timeout(Timeout::Resolve | Timeout::Connect) => Error::Timeout { url, after: CONNECT_TIMEOUT },
            ureq::Error::Timeout(_) => Error::Timeout { url, after: self.timeout.unwrap_or_default() },
            ureq::Error::Io(cause) => Error::Connection { url, cause: cause.to_string() },
            ureq::Error::HostNotFound | ureq::Error::ConnectionFailed => {
                Error::Connection { url, cause: error.to_string() }
            }
            other => self.unexpected(other.to_string()),
        }
    }
}

/// Fails if its source ends early, since the appliance would wait for the rest.
struct Exact<R>(std::io::Take<R>);

impl<R: Read> Read for Exact<R> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        match self.0.read(buffer)? {
            0 if self.0.limit() > 0 && !buffer.is_empty() => {
                Err(std::io::Error::other(format!("the upload ended {} bytes early", self.0.limit())))
            }
            count => Ok(count),
        }
    }
}

/// `http://HOST[:PORT]`, with any path under which a reverse proxy serves the appliance.
fn base_url(url: &str) -> Result<String, &'static str> {
    const FORM: &str = "write it as http://HOST:PORT";
    let url = url.trim();
    let rest = match url.split_once("://") {
        Some((scheme, rest)) if scheme.eq_ignore_ascii_case("http") => rest,
        Some(_) => return Err("this release speaks plain http:// only"),
        None => url,
    };
    let url = format!("http://{}", rest.trim_end_matches('/'));
    let uri: Uri = url.parse().map_err(|_| FORM)?;
    let authority = uri.authority().filter(|authority| !authority.host().is_empty()).ok_or(FORM)?;
    if url.contains(['?', '#', '@']) {
        return Err(FORM);
    }
    // The parser takes a port that it cannot read for none at all.
    if authority.as_str() != authority.host() && authority.port_u16().is_none() {
        return Err("its port is not a number up to 65535");
    }
    Ok(url)
}

/// A server's text, made safe for a terminal.
fn printable(text: &str) -> String {
    let escaped = |c: char| if c.is_control() { c.escape_default().collect() } else { c.to_string() };
    text.chars().take(1000).map(escaped).collect()
}
