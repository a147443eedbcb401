//! The head of a request.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::ops::Range;
use core::time::Duration;

use scotopic_protocol::Counts;

use super::{MAX_HEAD_BYTES, MAX_HEADERS, Parameters, Refusal, Status};

/// The request before another on its connection.
#[derive(Clone, Debug, Default)]
pub struct Previous {
    /// If its cost is no secret.
    pub work: Option<Counts>,
    /// From its first byte on the wire to its reply's last, by a clock that sees the wire.
    pub span: Option<Range<Duration>>,
}

/// A request line, with what its headers say about the body and the connection.
#[derive(Clone, Debug)]
pub struct Request<'a> {
    pub method: &'a str,
    /// As it was sent, without the query.
    pub path: &'a str,
    /// `None` if it comes in chunks.
    pub body_bytes: Option<u64>,
    /// The value of that header.
    pub authorization: Option<&'a [u8]>,
    pub previous: Previous,
    query: &'a str,
    pub(super) keep_alive: bool,
    pub(super) expects_continue: bool,
}

pub(super) fn malformed(message: impl Into<String>) -> Refusal {
    Refusal::new(Status::BAD_REQUEST, "malformed_request", message)
}

fn too_large() -> Refusal {
    let message = format!("a request's head may have at most {MAX_HEAD_BYTES} bytes and {MAX_HEADERS} headers");
    Refusal::new(Status::HEAD_TOO_LARGE, "head_too_large", message)
}

impl<'a> Request<'a> {
    /// The head that `bytes` starts with and its length, or `None` if more of it must come.
    pub(super) fn parse(bytes: &'a [u8]) -> Result<Option<(Self, usize)>, Refusal> {
        let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
        let mut head = httparse::Request::new(&mut headers);
        let length = match head.parse(&bytes[..bytes.len().min(MAX_HEAD_BYTES)]) {
            Ok(httparse::Status::Complete(length)) => length,
            Ok(httparse::Status::Partial) if bytes.len() < MAX_HEAD_BYTES => return Ok(None),
            Ok(httparse::Status::Partial) | Err(httparse::Error::TooManyHeaders) => return Err(too_large()),
            Err(error) => return Err(malformed(format!("the request is not HTTP/1.1: {error}"))),
        };
        let target = origin_form(head.path.unwrap_or_default());
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let is_1_1 = head.version == Some(1);
        let (mut body_bytes, mut keep_alive, mut expects_continue) = (None, is_1_1, false);
        let (mut authorization, mut codings, mut hosts) = (None, None, 0);
        for header in head.headers.iter() {
            let is = |name: &str| header.name.eq_ignore_ascii_case(name);
            if is("content-length") {
                if body_bytes.replace(content_length(header.value)?).is_some() {
                    return Err(malformed("the request has two Content-Length headers"));
                }
            } else if is("transfer-encoding") {
                if codings.replace(header.value).is_some() {
                    return Err(malformed("the request has two Transfer-Encoding headers"));
                }
            } else if is("host") {
                hosts += 1;
            } else if is("authorization") {
                if authorization.replace(header.value).is_some() {
                    return Err(malformed("the request has two Authorization headers"));
                }
            } else if is("connection") {
                keep_alive &= !lists(header.value, "close");
            } else if is("expect") {
                expects_continue = is_1_1 && lists(header.value, "100-continue");
            }
        }
        if hosts > 1 || is_1_1 && hosts == 0 {
            return Err(malformed("the request must have one Host header"));
        }
        let (method, body_bytes) = (head.method.unwrap_or_default(), body_length(body_bytes, codings, is_1_1)?);
        let previous = Previous::default();
        Ok(Some((
            Request { method, path, body_bytes, authorization, previous, query, keep_alive, expects_continue },
            length,
        )))
    }

    /// The query's parameters. Any but `names` is refused, so that a misspelt option is never ignored.
    pub fn parameters(&self, names: impl Iterator<Item = &'static str> + Clone) -> Result<Parameters, Refusal> {
        let mut given = Parameters::default();
        for parameter in self.query.split('&').filter(|parameter| !parameter.is_empty()) {
            let (name, value) = parameter.split_once('=').unwrap_or((parameter, ""));
            let refuse = |fault| Refusal::bad_parameter(format!("the parameter {name:?} {fault}"));
            let name = names.clone().find(|&known| known == name).ok_or_else(|| refuse("is unknown here"))?;
            if given.get(name).is_some() {
                return Err(refuse("is given twice"));
            }
            given.0.push((name, percent_decode(value).ok_or_else(|| refuse("has a bad percent escape"))?));
        }
        Ok(given)
    }
}

/// A target may be a whole URL. Its host is ignored, as the header's is.
fn origin_form(target: &str) -> &str {
    let is_http = |scheme: &str| ["http", "https"].iter().any(|known| known.eq_ignore_ascii_case(scheme));
    let rest = target.split_once("://").filter(|(scheme, _)| is_http(scheme));
    rest.map_or(target, |(_, rest)| rest.trim_start_matches(|letter| !matches!(letter, '/' | '?')))
}

/// A request that could be read in two ways is refused, since a proxy might take the other.
fn body_length(stated: Option<u64>, codings: Option<&[u8]>, is_1_1: bool) -> Result<Option<u64>, Refusal> {
    let Some(codings) = codings else { return Ok(Some(stated.unwrap_or(0))) };
    let mut codings = codings.rsplit(|&byte| byte == b',').map(<[u8]>::trim_ascii);
    if stated.is_some() || !is_1_1 {
        Err(malformed("Transfer-Encoding needs HTTP/1.1, and no Content-Length"))
    } else if codings.next().is_none_or(|last| !last.eq_ignore_ascii_case(b"chunked")) {
        Err(malformed("Transfer-Encoding must end in chunked"))
    } else if codings.next().is_some() {
        Err(Refusal::new(Status::NOT_IMPLEMENTED, "unknown_coding", "the only Transfer-Encoding here is chunked"))
    } else {
        Ok(None)
    }
}

fn content_length(value: &[u8]) -> Result<u64, Refusal> {
    let digits = str::from_utf8(value).ok().filter(|text| !text.starts_with('+'));
    digits.and_then(|digits| digits.parse().ok()).ok_or_else(|| malformed("Content-Length is not a number of bytes"))
}

/// Whether a header's comma-separated list has `token`.
fn lists(value: &[u8], token: &str) -> bool {
    value.split(|&byte| byte == b',').any(|item| item.trim_ascii().eq_ignore_ascii_case(token.as_bytes()))
}

fn percent_decode(text: &str) -> Option<String> {
    if !text.contains('%') {
        return Some(text.into());
    }
    let mut decoded = Vec::with_capacity(text.len());
    let mut bytes = text.bytes();
    while let Some(byte) = bytes.next() {
        let mut digit = || char::from(bytes.next()?).to_digit(16);
        decoded.push(if byte == b'%' { (digit()? << 4 | digit()?) as u8 } else { byte });
    }
    String::from_utf8(decoded).ok()
}
