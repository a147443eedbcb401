//! Requests and replies as bytes.

use std::io::{self, BufRead};

use serde_json::Value;

/// For a request such as `GET /v1/health`.
pub fn head(token: Option<&str>, request: &str, length: usize) -> String {
    let authorization = token.map(|token| format!("Authorization: Bearer {token}\r\n")).unwrap_or_default();
    format!("{request} HTTP/1.1\r\nHost: test\r\n{authorization}Content-Length: {length}\r\n\r\n")
}

/// The value of one series on a page of metrics, named without its prefix.
#[track_caller]
pub fn metric(page: &str, series: &str) -> u64 {
    let value = page.lines().find_map(|line| line.strip_prefix(&format!("scotopic_{series} ")));
    value.unwrap_or_else(|| panic!("there is no {series} in {page}")).parse().unwrap()
}

#[must_use]
#[derive(Clone, Debug, PartialEq)]
pub struct Answer {
    pub status: u16,
    /// The status line and the headers.
    pub head: String,
    pub body: Vec<u8>,
}

impl Answer {
    pub fn read(source: &mut impl BufRead) -> io::Result<Answer> {
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") {
            if source.read_line(&mut head)? == 0 {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
        }
        let mut answer = Answer { status: head[9..12].parse().unwrap(), head, body: Vec::new() };
        answer.body = vec![0; answer.header("Content-Length").map_or(0, |length| length.parse().unwrap())];
        source.read_exact(&mut answer.body).map(|()| answer)
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.head.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into()
    }

    /// Null if the body is not JSON.
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap_or_default()
    }

    /// Of a refusal.
    pub fn code(&self) -> String {
        self.json()["error"]["code"].as_str().unwrap_or_default().into()
    }

    #[track_caller]
    pub fn with(&self, status: u16) -> Value {
        assert_eq!(self.status, status, "{}", self.text());
        self.json()
    }

    #[track_caller]
    pub fn refused(&self, status: u16, code: &str, text: &str) {
        let error = &self.with(status)["error"];
        assert_eq!(error["code"], code);
        assert!(error["message"].as_str().unwrap().contains(text), "{error}");
    }
}
