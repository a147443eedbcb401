//! The table of routes: the appliance's own, and those of each scheme. `docs/api.md` describes them.

mod audit;
mod backup;
mod credentials;
mod files;
mod identity;
mod keys;
mod life_cycle;
mod metrics;
mod passphrase;

use alloc::format;
use alloc::rc::Rc;
use alloc::vec::Vec;
use core::any::Any;

use scotopic_compute::{Access, Call, Handler, Pending, Route, pending};
use scotopic_http::{Parameters, Refusal, Reply, Request, Status};
use scotopic_protocol::admin::Role;
use scotopic_protocol::api::{INLINE_KEY, check_name};
use scotopic_store::backup::MAX_FILE_BYTES as MAX_BACKUP_BYTES;

use crate::limits::{MAX_JSON_BYTES, MAX_KEY_BODY_BYTES};
use crate::schemes::SCHEMES;
use crate::session::Session;

/// As [`scotopic_compute::route`], for an `async fn(&Session, &Call)`.
macro_rules! own {
    ($method:literal, $path:expr, $access:expr, $body_bytes:expr, $run:expr) => {
        scotopic_compute::route!($method, $path, $access, $body_bytes, async |call| $run(&*session(&call)?, &call)
            .await)
    };
}

const ADMINISTRATOR: Access = Access::ADMINISTRATOR;

static OWN: &[Route] = &[
    own!("GET", "health", Access::Anyone, 0, life_cycle::health).light(),
    own!("GET", "health/metrics", Access::Anyone, 0, metrics::open_to_all).light(),
    own!("GET", "metrics", Access::Role(Role::Monitor), 0, metrics::report),
    own!("GET", "timing", Access::Role(Role::Client), 0, life_cycle::timing).light(),
    own!("POST", "unlock", Access::WhileLocked, MAX_JSON_BYTES, life_cycle::unlock),
    own!("POST", "lock", ADMINISTRATOR, 0, life_cycle::lock),
    own!("POST", "passphrase", ADMINISTRATOR, MAX_JSON_BYTES, passphrase::change),
    own!("POST", "restart", ADMINISTRATOR, 0, life_cycle::restart),
    own!("GET", "certificate", ADMINISTRATOR, 0, identity::certificate),
    own!("PUT", "certificate", ADMINISTRATOR, MAX_JSON_BYTES, identity::put_certificate),
    own!("POST", "certificate/key", ADMINISTRATOR, 0, identity::make_key),
    own!("POST", "certificate/signature", ADMINISTRATOR, MAX_JSON_BYTES, identity::sign),
    own!("GET", "network", ADMINISTRATOR, 0, identity::network),
    own!("PUT", "network", ADMINISTRATOR, MAX_JSON_BYTES, identity::put_network),
    own!("GET", "noise", ADMINISTRATOR, 0, identity::noise).taking(&["samples"]),
    own!("GET", "settings", ADMINISTRATOR, 0, life_cycle::settings),
    own!("PUT", "settings", ADMINISTRATOR, MAX_JSON_BYTES, life_cycle::put_settings),
    own!("POST", "backup", ADMINISTRATOR, MAX_JSON_BYTES, backup::back_up),
    own!("POST", "restore", ADMINISTRATOR, MAX_JSON_BYTES + MAX_BACKUP_BYTES, backup::restore),
    own!("GET", "audit", ADMINISTRATOR, 0, audit::read).taking(&["after"]),
    own!("DELETE", "audit", ADMINISTRATOR, 0, audit::trim).taking(&["through"]),
    own!("GET", "credentials", ADMINISTRATOR, 0, credentials::list),
    own!("PUT", "credentials/{name}", ADMINISTRATOR, MAX_JSON_BYTES, credentials::put),
    own!("DELETE", "credentials/{name}", ADMINISTRATOR, 0, credentials::delete),
    own!("GET", "keys", Access::Role(Role::Client), 0, keys::list),
    own!("PUT", "keys/{name}", ADMINISTRATOR, MAX_KEY_BODY_BYTES, keys::put),
    own!("DELETE", "keys/{name}", ADMINISTRATOR, 0, keys::delete),
];

/// Every route that the appliance serves.
pub fn routes() -> impl Iterator<Item = &'static Route> {
    SCHEMES.iter().flat_map(|scheme| scheme.routes).chain(OWN)
}

pub fn largest_body() -> usize {
    routes().map(|route| route.body_bytes).max().unwrap_or(0)
}

/// The route that a request asks for, and its parameters.
pub fn find(request: &Request<'_>) -> Result<(&'static Route, Parameters), Refusal> {
    let (path, method) =
        (request.path.strip_prefix("/v1/"), if request.method == "HEAD" { "GET" } else { request.method });
    let matching = || routes().filter_map(|route| Some((route, matches(route.path, path?)?)));
    let Some((route, member)) = matching().find(|(route, _)| route.method == method) else {
        let allowed = Vec::from_iter(matching().map(|(route, _)| route.method)).join(", ").replace("GET", "GET, HEAD");
        return Err(match allowed.is_empty() {
            true => Refusal::new(Status::NOT_FOUND, "unknown_route", format!("there is no route {:?}", request.path)),
            false => Refusal::wrong_method(&allowed),
        });
    };
    let mut parameters = request.parameters(route.parameters.iter().copied().chain(route.key.and(Some("key"))))?;
    parameters.0.extend(member.map(|(name, value)| (name, value.into())));
    let key =
        route.key.map(|_| parameters.require("key", "give ?key=NAME, or ?key=- with the key's file first in the body"));
    for name in parameters.get("name").into_iter().chain(key.transpose()?.filter(|&key| key != INLINE_KEY)) {
        check_name(name).map_err(|error| Refusal::bad_parameter(format!("{error}")))?;
    }
    Ok((route, parameters))
}

/// If the path is the pattern's, the name and the value of the parameter that it may end in.
fn matches<'p>(pattern: &'static str, path: &'p str) -> Option<Option<(&'static str, &'p str)>> {
    match pattern.strip_suffix('}').and_then(|pattern| pattern.split_once('{')) {
        Some((start, name)) => Some(Some((name, path.strip_prefix(start)?))),
        None => (pattern == path).then_some(None),
    }
}

pub fn start(route: &'static Route, call: Call) -> Pending<Reply> {
    match route.handler {
        Handler::Reply(run) => run(call),
        Handler::File(run) => pending(async move { files::answer(&*session(&call)?, call, route.key, run).await }),
    }
}

/// The appliance's own routes need more of it than a scheme's do.
fn session(call: &Call) -> Result<Rc<Session>, Refusal> {
    (call.appliance.clone() as Rc<dyn Any>)
        .downcast()
        .map_err(|_| Refusal::malformed("the call is not this appliance's"))
}
