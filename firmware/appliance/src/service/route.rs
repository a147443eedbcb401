//! What a request line asks for.

use alloc::borrow::Cow;
use alloc::format;
use alloc::string::String;
use core::str::FromStr;

use scotopic_compute::Options;
use scotopic_protocol::admin::Operation;
use scotopic_protocol::api::{self, Output, SetPolicy, TableInfo};
use scotopic_store::backup;

use super::{MAX_BODY_BYTES, MAX_JSON_BYTES, MAX_KEY_BODY_BYTES, tables};
use crate::http::{Refusal, Request, Status};
use crate::schemes;
use crate::table::MAX_FINGERPRINT_BITS;

pub enum Route {
    Health,
    Metrics,
    Unlock,
    Lock,
    Passphrase,
    Backup,
    Restore,
    GetSettings,
    PutSettings,
    ReadAudit {
        after: u64,
    },
    TrimAudit {
        through: u64,
    },
    ListCredentials,
    PutCredential(String),
    DeleteCredential(String),
    ListKeys,
    PutKey(String),
    DeleteKey(String),
    ListSets,
    PutSet(String, SetPolicy),
    DeleteSet(String),
    Decrypt(Decrypt),
    Compute(Compute),
    /// With the name of a loaded pack, or else with the built-in one.
    Pairings {
        pack: Option<String>,
        timeline: bool,
    },
    CheckProduct {
        pack: Option<String>,
    },
    ListPacks,
    PutPack(String),
    DeletePack(String),
    ListTables,
    PutTable(String),
    BuildTable {
        table: TableInfo,
        timeline: bool,
    },
    DeleteTable(String),
}

pub struct Decrypt {
    pub keys: Keys,
    /// A key's or a set's own policy can also call for it.
    pub constant_time: bool,
    pub timeline: bool,
}

/// A route from a scheme's table.
pub struct Compute {
    pub route: &'static scotopic_compute::Route,
    /// There exactly when the route takes a key.
    pub key: Option<String>,
    pub options: Options,
    pub grant: Operation,
}

pub enum Keys {
    /// Names, separated by commas.
    Named(String),
    Set(String),
}

impl Route {
    pub fn of(request: &Request<'_>) -> Result<Route, Refusal> {
        let path = request.path.strip_prefix("/v1/").unwrap_or_default();
        let (collection, member) = path.split_once('/').map_or((path, None), |(first, rest)| (first, Some(rest)));
        let route = match (collection, member, if request.method == "HEAD" { "GET" } else { request.method }) {
            ("qf", Some("decrypt"), "POST") => return decrypt(request),
            ("pairings", None, "POST") => {
                let [pack, timeline] = request.parameters(["pack", "timeline"])?;
                return Ok(Route::Pairings { pack: pack.as_deref().map(name).transpose()?, timeline: flag(timeline)? });
            }
            ("pairings", Some("check"), "POST") => {
                let [pack] = request.parameters(["pack"])?;
                return Ok(Route::CheckProduct { pack: pack.as_deref().map(name).transpose()? });
            }
            ("tables", Some(curve), "POST") => return build_table(request, curve),
            ("sets", Some(set), "PUT") => return put_set(request, name(set)?),
            ("audit", None, "GET") => {
                let [after] = request.parameters(["after"])?;
                return Ok(Route::ReadAudit { after: after.as_deref().map_or(Ok(0), number)? });
            }
            ("audit", None, "DELETE") => {
                let [through] = request.parameters(["through"])?;
                let through = required(through, "give the last entry to remove, as in ?through=100")?;
                return Ok(Route::TrimAudit { through: number(&through)? });
            }

            ("health", None, "GET") => Route::Health,
            ("metrics", None, "GET") => Route::Metrics,
            ("unlock", None, "POST") => Route::Unlock,
            ("lock", None, "POST") => Route::Lock,
            ("passphrase", None, "POST") => Route::Passphrase,
            ("backup", None, "POST") => Route::Backup,
            ("restore", None, "POST") => Route::Restore,
            ("settings", None, "GET") => Route::GetSettings,
            ("settings", None, "PUT") => Route::PutSettings,
            ("credentials", None, "GET") => Route::ListCredentials,
            ("credentials", Some(member), "PUT") => Route::PutCredential(name(member)?),
            ("credentials", Some(member), "DELETE") => Route::DeleteCredential(name(member)?),
            ("keys", None, "GET") => Route::ListKeys,
            ("keys", Some(key), "PUT") => Route::PutKey(name(key)?),
            ("keys", Some(key), "DELETE") => Route::DeleteKey(name(key)?),
            ("sets", None, "GET") => Route::ListSets,
            ("sets", Some(set), "DELETE") => Route::DeleteSet(name(set)?),
            ("packs", None, "GET") => Route::ListPacks,
            ("packs", Some(pack), "PUT") => Route::PutPack(name(pack)?),
            ("packs", Some(pack), "DELETE") => Route::DeletePack(name(pack)?),
            ("tables", None, "GET") => Route::ListTables,
            ("tables", Some(curve), "PUT") => Route::PutTable(curve.into()),
            ("tables", Some(curve), "DELETE") => Route::DeleteTable(curve.into()),
            (_, _, method) => {
                return match schemes::route(path) {
                    Some(route) if method == "POST" => compute(request, route),
                    Some(_) => Err(Refusal::wrong_method("POST")),
                    None => Err(no_route(request.path, collection, member)),
                };
            }
        };
        request.parameters([]).map(|[]| route)
    }

    pub fn body_limit(&self) -> u64 {
        match self {
            Route::PutTable(_) => tables::MAX_FILE_BYTES,
            Route::Restore => (MAX_JSON_BYTES + backup::MAX_FILE_BYTES) as u64,
            Route::PutKey(_) => MAX_KEY_BODY_BYTES as u64,
            Route::PutSet(..) | Route::Decrypt(_) | Route::Pairings { .. } | Route::CheckProduct { .. } => {
                MAX_BODY_BYTES as u64
            }
            Route::Compute(request) => request.route.body_bytes as u64,
            Route::PutPack(_) => scotopic_check::Pack::MAX_BYTES as u64,
            Route::Unlock | Route::Passphrase | Route::Backup | Route::PutSettings | Route::PutCredential(_) => {
                MAX_JSON_BYTES as u64
            }
            _ => 0,
        }
    }

    pub fn brings_secrets(&self) -> bool {
        match self {
            Route::Decrypt(Decrypt { keys: Keys::Named(names), .. }) => {
                names.split(',').any(|name| name == api::INLINE_KEY)
            }
            other => !matches!(other, Route::Decrypt(_) | Route::Pairings { .. } | Route::CheckProduct { .. }),
        }
    }
}

fn no_route(path: &str, collection: &str, member: Option<&str>) -> Refusal {
    Refusal::wrong_method(match (collection, member) {
        ("qf", Some("decrypt")) | ("pairings" | "unlock" | "lock" | "passphrase" | "backup" | "restore", None) => {
            "POST"
        }
        ("health" | "metrics" | "credentials" | "keys" | "sets" | "packs" | "tables", None) => "GET, HEAD",
        ("pairings", Some("check")) => "POST",
        ("settings", None) => "GET, HEAD, PUT",
        ("audit", None) => "GET, HEAD, DELETE",
        ("credentials" | "keys" | "sets" | "packs", Some(_)) => "PUT, DELETE",
        ("tables", Some(_)) => "PUT, POST, DELETE",
        _ => return Refusal::new(Status::NOT_FOUND, "unknown_route", format!("there is no route {path:?}")),
    })
}

fn name(name: &str) -> Result<String, Refusal> {
    api::check_name(name).map_err(|error| Refusal::bad_parameter(format!("{error}")))?;
    Ok(name.into())
}

fn required<'a>(value: Option<Cow<'a, str>>, advice: &str) -> Result<Cow<'a, str>, Refusal> {
    value.filter(|value| !value.is_empty()).ok_or_else(|| Refusal::bad_parameter(advice))
}

fn flag(value: Option<Cow<'_, str>>) -> Result<bool, Refusal> {
    value.map_or(Ok(false), |text| {
        text.parse().map_err(|_| Refusal::bad_parameter(format!("{text:?} is neither true nor false")))
    })
}

fn number<T: FromStr>(text: &str) -> Result<T, Refusal> {
    let bits = 8 * size_of::<T>();
    text.parse().map_err(|_| Refusal::bad_parameter(format!("{text:?} is not a whole number below 2^{bits}")))
}

fn decrypt(request: &Request<'_>) -> Result<Route, Refusal> {
    const ADVICE: &str = "give either ?set=NAME or ?keys=first,second, where a - stands for a key file in the body";
    let [keys, set, constant_time, timeline] = request.parameters(["keys", "set", "constant_time", "timeline"])?;
    let keys = match (keys, set) {
        (None, Some(set)) => Keys::Set(name(&set)?),
        (keys, set) => Keys::Named(required(keys.filter(|_| set.is_none()), ADVICE)?.into()),
    };
    Ok(Route::Decrypt(Decrypt { keys, constant_time: flag(constant_time)?, timeline: flag(timeline)? }))
}

fn compute(request: &Request<'_>, route: &'static scotopic_compute::Route) -> Result<Route, Refusal> {
    // No parameter's name can hold an ampersand.
    let mut names = ["&"; 1 + Options::MOST];
    names[0] = route.key.map_or("&", |_| "key");
    names[1..].iter_mut().zip(route.options).for_each(|(name, option)| *name = option);
    let [key, values @ ..] = request.parameters(names)?;
    let key = route.key.map(|_| required(key, "give ?key=NAME, or ?key=- with the key's file first in the body"));
    let key =
        key.transpose()?.map(|key| if key == api::INLINE_KEY { Ok(key.into()) } else { name(&key) }).transpose()?;
    let given = route.options.iter().zip(values).filter_map(|(&option, value)| Some((option, value?.into())));
    let options = Options(given.collect());
    Ok(Route::Compute(Compute { route, key, grant: (route.grant)(&options)?, options }))
}

fn put_set(request: &Request<'_>, name: String) -> Result<Route, Refusal> {
    let [output, quota] = request.parameters(["output", "quota"])?;
    let output = match output.as_deref() {
        Some("scores") => Output::Scores,
        Some("label") => Output::Label,
        _ => return Err(Refusal::bad_parameter("say what the set reveals: ?output=scores or ?output=label")),
    };
    Ok(Route::PutSet(name, SetPolicy { output, quota: quota.as_deref().map(number).transpose()? }))
}

fn build_table(request: &Request<'_>, curve: &str) -> Result<Route, Refusal> {
    let [bits, fingerprint_bits, timeline] = request.parameters(["bits", "fingerprint_bits", "timeline"])?;
    let table = TableInfo {
        curve: curve.into(),
        bits: number(&required(bits, "give the table's size, as in ?bits=16 for 2^16 entries")?)?,
        fingerprint_bits: fingerprint_bits.as_deref().map_or(Ok(MAX_FINGERPRINT_BITS), number)?,
    };
    Ok(Route::BuildTable { table, timeline: flag(timeline)? })
}
