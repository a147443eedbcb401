//! `GET /v1/metrics`.
//!
//! It has no cycles, instructions or probes. In variable time those depend on results, which a
//! monitor may not see.

use scotopic_compute::Call;
use scotopic_compute::metrics::Page;
use scotopic_http::{Refusal, Reply, Status};

use crate::limits::MAX_AUDIT_ENTRIES;
use crate::schemes::SCHEMES;
use crate::session::Session;
use crate::stored::audit::RESERVE_BYTES;
use crate::stored::keys::KEYS;

pub async fn report(session: &Session, call: &Call) -> Result<Reply, Refusal> {
    let mut page = own_metrics(session, call)?;
    SCHEMES.iter().try_for_each(|scheme| (scheme.add_metrics)(call, &mut page))?;
    Ok(Reply::other(Status::OK, "text/plain; version=0.0.4", page.0.into_bytes()))
}

fn own_metrics(session: &Session, call: &Call) -> Result<Page, Refusal> {
    let (state, mut page, size) = (session.state(), Page::default(), |value: usize| value as u64);
    let (unlocked, counters) = (state.phase.unlocked()?, &state.counters);
    if let Some(heap_bytes) = counters.heap_bytes.map(|read| size(read())) {
        page.value("heap_bytes", "Memory in use", heap_bytes);
    }
    for (name, help, value) in [
        ("uptime_seconds", "Time since start-up", session.now().as_secs()),
        ("requests_total", "Requests whose head was read", counters.requests),
        ("connections", "Open connections", size(counters.connections)),
        ("running_requests", "Requests that are between two slices", size(state.running.used())),
        ("request_bytes", "Memory that large bodies and replies hold", size(state.request_memory.used())),
        ("overruns_total", "Constant-time slices that missed their deadline", counters.overruns),
        ("fabric_resets_total", "Jobs that failed and reset the fabric", call.cores.accelerator().resets()),
        ("keys", "Stored keys outside sets", size(unlocked.catalogue.all(&KEYS).count())),
        ("credentials", "Credentials", size(unlocked.catalogue.credentials.len())),
        ("audit_entries", "Entries in the audit log", state.log()?.entries()),
        ("audit_limit_entries", "Entries at which the audit log is full", MAX_AUDIT_ENTRIES),
        ("card_used_bytes", "What the store holds", size(unlocked.vault.bytes_after(&[]))),
        ("card_limit_bytes", "What the store may hold", size(state.store.capacity().saturating_sub(RESERVE_BYTES))),
    ] {
        page.value(name, help, value);
    }
    page.series(
        "refusals_total",
        "Refused requests",
        "code",
        counters.refusals.iter().map(|(&code, &count)| (code, count)),
    );
    Ok(page)
}
