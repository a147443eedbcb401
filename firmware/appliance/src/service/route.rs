//! What a request line asks for. Every request becomes a [`Route`] before its body is read, so this
//! is the one place at which to decide who may do what.

use alloc::borrow::Cow;
use alloc::format;
use alloc::string::String;

use scotopic_protocol::api::{self, TableInfo};

use super::{MAX_BODY_BYTES, tables};
use crate::http::{Refusal, Request, Status};
use crate::table::MAX_FINGERPRINT_BITS;

pub enum Route {
    /// Runs once the whole body is in memory.
    Whole(Operation),
    /// Takes the body as it comes.
    PutTable(String),
}

pub enum Operation {
    Health,
    ListKeys,
    PutKey(String),
    DeleteKey(String),
    Decrypt(Decrypt),
    Pairings { timeline: bool },
    ListTables,
    BuildTable { table: TableInfo, timeline: bool },
    DeleteTable(String),
}

pub struct Decrypt {
    /// Names, separated by commas.
    pub keys: String,
    /// A key's own policy can also call for it.
    pub constant_time: bool,
    pub timeline: bool,
}

impl Operation {
    pub fn brings_keys(&self) -> bool {
        match self {
            Operation::Decrypt(request) => request.keys.split(',').any(|name| name == api::INLINE_KEY),
            other => matches!(other, Operation::PutKey(_)),
        }
    }
}

impl Route {
    pub fn of(request: &Request<'_>) -> Result<Route, Refusal> {
        let path = request.path.strip_prefix("/v1/").unwrap_or_default();
        let (collection, member) = path.split_once('/').map_or((path, None), |(first, rest)| (first, Some(rest)));
        let plain = |route| request.parameters([]).map(|[]| route);
        let operation = match (collection, member, request.method) {
            ("qf", Some("decrypt"), "POST") => return decrypt(request).map(Route::Whole),
            ("qf", Some("decrypt"), _) => return Err(Refusal::wrong_method("POST")),
            ("pairings", None, "POST") => return pairings(request).map(Route::Whole),
            ("pairings", None, _) => return Err(Refusal::wrong_method("POST")),
            ("health", None, "GET" | "HEAD") => Operation::Health,
            ("keys", None, "GET" | "HEAD") => Operation::ListKeys,
            ("tables", None, "GET" | "HEAD") => Operation::ListTables,
            ("health" | "keys" | "tables", None, _) => return Err(Refusal::wrong_method("GET, HEAD")),
            ("keys", Some(name), "PUT") => Operation::PutKey(key_name(name)?),
            ("keys", Some(name), "DELETE") => Operation::DeleteKey(key_name(name)?),
            ("keys", Some(_), _) => return Err(Refusal::wrong_method("PUT, DELETE")),
            ("tables", Some(curve), "PUT") => return plain(Route::PutTable(curve.into())),
            ("tables", Some(curve), "POST") => return build_table(request, curve).map(Route::Whole),
            ("tables", Some(curve), "DELETE") => Operation::DeleteTable(curve.into()),
            ("tables", Some(_), _) => return Err(Refusal::wrong_method("PUT, POST, DELETE")),
            _ => {
                return Err(Refusal::new(
                    Status::NOT_FOUND,
                    "unknown_route",
                    format!("there is no route {:?}", request.path),
                ));
            }
        };
        plain(Route::Whole(operation))
    }

    pub fn body_limit(&self) -> u64 {
        match self {
            Route::PutTable(_) => tables::MAX_FILE_BYTES,
            Route::Whole(Operation::PutKey(_) | Operation::Decrypt(_) | Operation::Pairings { .. }) => {
                MAX_BODY_BYTES as u64
            }
            Route::Whole(_) => 0,
        }
    }
}

fn key_name(name: &str) -> Result<String, Refusal> {
    api::check_key_name(name).map_err(|error| Refusal::bad_parameter(format!("{error}")))?;
    Ok(name.into())
}

fn flag(value: Option<Cow<'_, str>>) -> Result<bool, Refusal> {
    value.map_or(Ok(false), |text| {
        text.parse().map_err(|_| Refusal::bad_parameter(format!("{text:?} is neither true nor false")))
    })
}

fn decrypt(request: &Request<'_>) -> Result<Operation, Refusal> {
    let [keys, constant_time, timeline] = request.parameters(["keys", "constant_time", "timeline"])?;
    let keys = keys.filter(|keys| !keys.is_empty()).ok_or_else(|| {
        Refusal::bad_parameter("name the keys, as in ?keys=first,second; a - stands for a key file in the body")
    })?;
    Ok(Operation::Decrypt(Decrypt {
        keys: keys.into(),
        constant_time: flag(constant_time)?,
        timeline: flag(timeline)?,
    }))
}

fn pairings(request: &Request<'_>) -> Result<Operation, Refusal> {
    let [timeline] = request.parameters(["timeline"])?;
    Ok(Operation::Pairings { timeline: flag(timeline)? })
}

fn build_table(request: &Request<'_>, curve: &str) -> Result<Operation, Refusal> {
    let [bits, fingerprint_bits, timeline] = request.parameters(["bits", "fingerprint_bits", "timeline"])?;
    let bits = bits.ok_or_else(|| Refusal::bad_parameter("give the table's size, as in ?bits=16 for 2^16 entries"))?;
    let number =
        |text: &str| text.parse().map_err(|_| Refusal::bad_parameter(format!("{text:?} is not a number of bits")));
    let table = TableInfo {
        curve: curve.into(),
        bits: number(&bits)?,
        fingerprint_bits: fingerprint_bits.as_deref().map_or(Ok(MAX_FINGERPRINT_BITS), number)?,
    };
    Ok(Operation::BuildTable { table, timeline: flag(timeline)? })
}
