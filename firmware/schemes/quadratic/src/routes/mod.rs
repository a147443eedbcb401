//! The routes of the quadratic scheme and of pairings.

mod batch;
mod decrypt;
mod label;
mod packs;
mod pairings;
mod quota;
mod results;
mod sealed;
mod sets;
mod tables;

pub use packs::MAX_PACKS;
use scotopic_check::Pack;
use scotopic_compute::metrics::Page;
use scotopic_compute::{Access, Body, Call, Error, Route, Scheme, key_kind, route};
use scotopic_protocol::admin::{Operation, Role};
use scotopic_protocol::api::{FUNCTION_KEY, Health};
use scotopic_protocol::limits::MAX_BODY_BYTES;

use crate::curves::Curves;

const ADMINISTRATOR: Access = Access::ADMINISTRATOR;
const CLIENT: Access = Access::Role(Role::Client);
const PAIRING: Access = Access::Grant(|_| Ok(Operation::Pairings));

pub static SCHEME: Scheme = Scheme {
    keys: &[key_kind!(FUNCTION_KEY, decrypt::load)],
    routes: &[
        Route {
            body: Body::Arriving,
            ..route!("POST", "qf/decrypt", Access::Grant(decrypt::grant), MAX_BODY_BYTES, decrypt::run)
        }
        .taking(&["keys", "set", "constant_time", "timeline"]),
        public(route!("POST", "qf/decrypt-batch", Access::Grant(batch::grant), MAX_BODY_BYTES, batch::run))
            .taking(&["set", "constant_time"]),
        route!("GET", "sets", CLIENT, 0, sets::list),
        route!("PUT", "sets/{name}", ADMINISTRATOR, MAX_BODY_BYTES, sets::put).taking(&["output", "quota"]),
        route!("DELETE", "sets/{name}", ADMINISTRATOR, 0, sets::delete),
        route!("GET", "tables", ADMINISTRATOR, 0, tables::list),
        Route {
            body: Body::Streamed,
            ..route!("PUT", "tables/{curve}", ADMINISTRATOR, tables::MAX_FILE_BYTES, tables::put)
        },
        route!("POST", "tables/{curve}", ADMINISTRATOR, 0, tables::build).taking(&[
            "bits",
            "fingerprint_bits",
            "timeline",
        ]),
        route!("DELETE", "tables/{curve}", ADMINISTRATOR, 0, tables::delete),
    ],
    collections: &[&sets::SETS],
    start: |accelerator, packs| Ok(crate::start(accelerator, packs)?),
    self_test: |cores| Ok(crate::self_test(cores)?),
    add_health,
    add_metrics,
};

/// It uses the curves that [`SCHEME`] starts.
pub static PAIRINGS: Scheme = Scheme {
    routes: &[
        public(route!("POST", "pairings", PAIRING, MAX_BODY_BYTES, pairings::each)).taking(&["pack", "timeline"]),
        public(route!("POST", "pairings/check", PAIRING, MAX_BODY_BYTES, pairings::check)).taking(&["pack"]),
        route!("GET", "packs", CLIENT, 0, packs::list),
        route!("PUT", "packs/{name}", ADMINISTRATOR, Pack::MAX_BYTES, packs::put),
        route!("DELETE", "packs/{name}", ADMINISTRATOR, 0, packs::delete),
    ],
    collections: &[&packs::PACKS],
    ..Scheme::EMPTY
};

const fn public(route: Route) -> Route {
    Route { body: Body::Public, ..route }
}

fn add_health(call: &Call, health: &mut Health) -> Result<(), Error> {
    health.curves.extend(Curves::of(&call.cores)?.all.iter().map(|curve| curve.pack.curve.clone()));
    health.building = crate::building(&call.cores)?;
    Ok(())
}

fn add_metrics(call: &Call, page: &mut Page) -> Result<(), Error> {
    let (sets, solvers) = (call.list::<sets::Set>(&sets::SETS)?, crate::tables(&call.cores)?);
    page.value("sets", "Stored sets", sets.len() as u64);
    let left = sets.iter().filter_map(|set| Some((set.info.name.as_str(), set.quota_left()?.into())));
    page.series("quota_left", "Requests that a set will still answer", "set", left);
    let tables = solvers.iter().map(|solver| (solver.table().curve(), solver.table().bits().into()));
    page.series("table_bits", "The base-2 logarithm of a table's entries", "curve", tables);
    Ok(())
}
