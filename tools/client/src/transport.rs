//! One HTTPS exchange, what its failures mean, and when it is tried again.

use std::io::Read;
use std::sync::Arc;
use std::time::Duration;
use std::{process, thread};

use scotopic_protocol::admin::Token;
use scotopic_protocol::api::{COSTS_HEADER, ErrorReply};
use scotopic_protocol::identity::MARK_HEADER;
use serde::de::DeserializeOwned;
use ureq::http::{Method, Request, StatusCode, header};
use ureq::tls::{PemItem, RootCerts, TlsConfig, parse_pem};
use ureq::{Agent, SendBody, Timeout};

use crate::Error;
use crate::records::{Records, state_folder};
use crate::url::normal_url;

/// See [`crate::Client::with_patience`].
pub const DEFAULT_PATIENCE: Duration = Duration::from_secs(4);

/// Whom to trust, and as whom to speak.
#[derive(Clone, Debug)]
pub struct Access {
    /// In PEM: the appliances' own certificates, or their issuer's. Nothing else is trusted.
    pub certificates: String,
    /// Health checks and unlocking need none.
    pub token: Option<Token>,
}

const RESOLVE_TIMEOUT: Duration = Duration::from_secs(10);
/// With the handshake, which may have to wait for a slice of another request on an emulator.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(60);
/// Less than the appliance keeps an idle connection.
const IDLE_AGE: Duration = Duration::from_secs(15);
/// Above the largest reply, which is a backup.
const MAX_REPLY_BYTES: u64 = 100 << 20;
/// A longer body waits for the appliance's consent, so that a refusal comes before the upload.
const ASK_FIRST_BYTES: u64 = 1 << 20;
const FIRST_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_secs(1);

/// What to do when a connection breaks, and the appliance may have acted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Repeat {
    Freely,
    /// A refusal with this status then shows that the first attempt succeeded.
    Until(u16),
    Never,
}

pub(crate) struct Answer {
    pub status: StatusCode,
    pub body: Vec<u8>,
    pub costs: Option<Vec<u8>>,
    retry_after: Option<Duration>,
}

#[derive(Clone, Debug)]
pub(crate) struct Transport {
    agent: Agent,
    /// The process that owns the agent's open connections.
    owner: u32,
    url: String,
    timeout: Option<Duration>,
    pub token: Option<Token>,
    pub patience: Duration,
    pub records: Option<Records>,
}

impl Transport {
    pub fn new(url: &str, access: &Access, timeout: Option<Duration>) -> Result<Transport, Error> {
        let url = normal_url(url)?;
        let items = parse_pem(access.certificates.as_bytes()).map_while(Result::ok);
        let roots: Vec<_> =
            items.filter_map(|item| if let PemItem::Certificate(root) = item { Some(root) } else { None }).collect();
        if roots.is_empty() {
            return Err(Error::NoCertificate);
        }
        #[expect(deprecated, reason = "the appliance has no post-quantum key exchange either")]
        let mut provider = rustls::crypto::ring::default_provider();
        // The hello brings a share for the first group alone, and the appliance has no P-384.
        provider.kx_groups.sort_by_key(|group| group.name() == rustls::NamedGroup::secp384r1);
        provider.cipher_suites.retain(|suite| suite.tls13().is_some());
        // The appliance has instructions for AES, and takes several times as many for ChaCha20.
        provider
            .cipher_suites
            .sort_by_key(|suite| suite.suite() == rustls::CipherSuite::TLS13_CHACHA20_POLY1305_SHA256);
        let tls = TlsConfig::builder().unversioned_rustls_crypto_provider(Arc::new(provider));
        // A body may hold keys, so it goes to the address given: through no proxy and no redirect.
        let config = Agent::config_builder()
            .tls_config(tls.root_certs(RootCerts::new_with_certs(&roots)).build())
            .proxy(None)
            .max_redirects(0)
            .max_idle_age(IDLE_AGE)
            .http_status_as_error(false)
            .user_agent(concat!("scotopic/", env!("CARGO_PKG_VERSION")))
            .timeout_resolve(Some(RESOLVE_TIMEOUT))
            .timeout_connect(timeout.map(|timeout| timeout.min(CONNECT_TIMEOUT)))
            .timeout_per_read(timeout)
            .timeout_per_write(timeout);
        let (agent, token) = (config.build().new_agent(), access.token.clone());
        let records = state_folder().map(|folder| Records(folder.join("cards")));
        Ok(Transport { agent, owner: process::id(), url, timeout, token, patience: DEFAULT_PATIENCE, records })
    }

    /// A forked child must not use the connections that it inherited, or it would repeat its parent's TLS nonces.
    fn agent(&self) -> Agent {
        if process::id() == self.owner { self.agent.clone() } else { self.agent.config().clone().new_agent() }
    }

    pub fn with_own_connections(&self) -> Transport {
        Transport { agent: self.agent.config().clone().new_agent(), owner: process::id(), ..self.clone() }
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    pub fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T, Error> {
        self.send(Method::GET, path, &[])
    }

    pub fn delete(&self, path: &str) -> Result<(), Error> {
        self.call(Method::DELETE, path, &[], Repeat::Until(404)).map(drop)
    }

    pub fn send<T: DeserializeOwned>(&self, method: Method, path: &str, body: &[u8]) -> Result<T, Error> {
        self.parse(&self.call(method, path, body, Repeat::Freely)?)
    }

    /// The body of a successful reply.
    pub fn call(&self, method: Method, path: &str, body: &[u8], repeat: Repeat) -> Result<Vec<u8>, Error> {
        let (answer, broke) = self.answer(method, path, body, repeat)?;
        match (self.success(answer), repeat) {
            (Err(Error::Refused { status, .. }), Repeat::Until(done)) if broke && status == done => Ok(Vec::new()),
            (outcome, _) => outcome,
        }
    }

    /// The reply, whatever its status, and whether a connection broke before it.
    pub fn answer(&self, method: Method, path: &str, body: &[u8], repeat: Repeat) -> Result<(Answer, bool), Error> {
        crate::withheld::check(body)?;
        self.persist(|| {
            let outcome = self.exchange(method.clone(), path, &mut &*body, body.len() as u64);
            let may_repeat = outcome.is_ok() || repeat != Repeat::Never;
            (outcome, may_repeat)
        })
    }

    /// It is tried again only for as long as none of the body has been read.
    pub fn stream<T>(&self, method: Method, path: &str, body: impl Read, length: u64) -> Result<T, Error>
    where
        T: DeserializeOwned,
    {
        let mut body = Exact(body.take(length));
        let (answer, _) =
            self.persist(|| (self.exchange(method.clone(), path, &mut body, length), body.0.limit() == length))?;
        self.parse(&self.success(answer)?)
    }

    pub fn success(&self, Answer { status, body, .. }: Answer) -> Result<Vec<u8>, Error> {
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

    pub fn parse<T: DeserializeOwned>(&self, body: &[u8]) -> Result<T, Error> {
        serde_json::from_slice(body).map_err(|error| self.unexpected(format!("its JSON is wrong: {error}")))
    }

    pub fn unexpected(&self, fault: String) -> Error {
        Error::Reply { url: self.url.clone(), fault: printable(&fault) }
    }

    /// Repeats an attempt that broke or found the appliance busy, while it says that it may be.
    fn persist(&self, mut attempt: impl FnMut() -> (Result<Answer, Error>, bool)) -> Result<(Answer, bool), Error> {
        let (mut patience, mut backoff, mut broke) = (self.patience, FIRST_PAUSE, false);
        loop {
            let (outcome, may_repeat) = attempt();
            let pause = match &outcome {
                Ok(answer) if answer.status == StatusCode::SERVICE_UNAVAILABLE => answer.retry_after,
                Err(Error::Connection { .. }) => Some(backoff),
                _ => None,
            };
            match pause.map(|pause| pause.max(backoff)).filter(|&pause| may_repeat && pause <= patience) {
                Some(pause) => {
                    thread::sleep(pause);
                    (patience, backoff) = (patience - pause, LONGEST_PAUSE.min(2 * backoff));
                    broke |= outcome.is_err();
                }
                None => return outcome.map(|answer| (answer, broke)),
            }
        }
    }

    fn exchange(&self, method: Method, path: &str, body: &mut dyn Read, length: u64) -> Result<Answer, Error> {
        let has_body = method == Method::POST || method == Method::PUT;
        let mut request = Request::builder().method(method).uri(format!("{}{path}", self.url));
        if let Some(token) = &self.token {
            request = request.header(header::AUTHORIZATION, format!("Bearer {}", token.as_str()));
        }
        if has_body {
            request = request.header(header::CONTENT_LENGTH, length);
        }
        if length > ASK_FIRST_BYTES {
            request = request.header(header::EXPECT, "100-continue");
        }
        let reply = match has_body {
            true => request.body(SendBody::from_reader(body)).map(|request| self.agent().run(request)),
            false => request.body(()).map(|request| self.agent().run(request)),
        };
        let reply = reply.unwrap_or_else(|error| Err(error.into()));
        let mut reply = reply.map_err(|error| self.failure(error))?;
        let mark = reply.headers().get(MARK_HEADER).and_then(|value| value.to_str().ok());
        if let Some((records, mark)) = self.records.as_ref().zip(mark) {
            records.note(mark, path == "/v1/unlock").map_err(records.fault())?;
        }
        let seconds = reply.headers().get(header::RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok());
        let costs = reply.headers().get(COSTS_HEADER).map(|value| value.as_bytes().into());
        let body = reply.body_mut().with_config().limit(MAX_REPLY_BYTES).read_to_vec();
        let body = body.map_err(|error| self.failure(error))?;
        Ok(Answer { status: reply.status(), body, costs, retry_after: seconds.map(Duration::from_secs) })
    }

    fn failure(&self, error: ureq::Error) -> Error {
        let url = self.url.clone();
        match error {
            ureq::Error::Timeout(Timeout::Resolve) => Error::Timeout { url, after: RESOLVE_TIMEOUT },
            ureq::Error::Timeout(Timeout::Connect) => {
                Error::Timeout { url, after: self.timeout.unwrap_or_default().min(CONNECT_TIMEOUT) }
            }
            ureq::Error::Timeout(_) => Error::Timeout { url, after: self.timeout.unwrap_or_default() },
            ureq::Error::Io(cause) if cause.get_ref().is_some_and(|inner| inner.is::<rustls::Error>()) => {
                Error::Tls { url, cause: printable(&cause.to_string()) }
            }
            ureq::Error::Rustls(_) | ureq::Error::Tls(_) => Error::Tls { url, cause: printable(&error.to_string()) },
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

/// A server's text, made safe for a terminal.
fn printable(text: &str) -> String {
    let escaped = |c: char| if c.is_control() { c.escape_default().collect() } else { c.to_string() };
    text.chars().take(1000).map(escaped).collect()
}
