use std::time::Duration;

/// Why a call gave no result.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message says it")]
pub enum Error {
    #[error("{url:?} is not an appliance's address: {fault}")]
    Url { url: String, fault: &'static str },
    /// The call's arguments cannot be put in a request.
    #[error(transparent)]
    Request(#[from] scotopic_protocol::Error),
    #[error("no appliance may see a {kind} file, so it was not sent")]
    Withheld { kind: String },
    #[error("the connection to the appliance at {url} failed: {cause}")]
    Connection { url: String, cause: String },
    #[error("the certificates to trust must be in PEM form, and there is none")]
    NoCertificate,
    /// Usually the appliance's certificate is not trusted, or is not for this address.
    #[error("no TLS connection could be made to the appliance at {url}: {cause}")]
    Tls { url: String, cause: String },
    #[error("timed out: the appliance at {url} was silent for {after:?}")]
    Timeout { url: String, after: Duration },
    /// The appliance understood the request, and said no. `code` is stable; `message` is for people.
    #[error("the appliance refused: {message}")]
    Refused { status: u16, code: String, message: String },
    /// In constant time, the appliance answers this in place of a refusal. Keys count from one.
    #[error(
        "key {key} gives no result within its bound: the result is out of bounds or beyond the table's reach, or it \
         is the wrong key"
    )]
    NoResult { key: usize },
    #[error("the record of the card cannot be kept in {folder}: {cause}")]
    Records { folder: std::path::PathBuf, cause: std::io::Error },
    #[error("the reply from {url} is not an appliance's: {fault}")]
    Reply { url: String, fault: String },
}
