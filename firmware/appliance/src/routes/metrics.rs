//! `GET /v1/metrics` and `/v1/health/metrics`.
//!
//! It has no cycles, instructions or probes. In variable time those depend on results, which a
//! monitor may not see.

use scotopic_compute::Call;
use scotopic_compute::metrics::Page;
use scotopic_http::tls::certificate::expiry;
use scotopic_http::{Refusal, Reply, Status};

use crate::limits::MAX_AUDIT_ENTRIES;
use crate::schemes::SCHEMES;
use crate::session::Session;
use crate::stored::audit::RESERVE_BYTES;
use crate::stored::keys::KEYS;

pub async fn report(session: &Session, call: &Call) -> Result<Reply, Refusal> {
    let mut page = own_metrics(session, call)?;
    SCHEMES.iter().try_for_each(|scheme| (scheme.add_metrics)(call, &mut page))?;
    Ok(reply(page))
}

/// Passphrases are guessed while the appliance is locked, when it can check no token.
pub async fn open_to_all(session: &Session, _: &Call) -> Result<Reply, Refusal> {
    let (state, mut page) = (session.state(), Page::default());
    let wrong = state.counters.refusals.get("wrong_passphrase").copied().unwrap_or(0);
    page.value("wrong_passphrases_total", "Passphrases that were tried and were wrong", wrong);
    Ok(reply(page))
}

fn reply(page: Page) -> Reply {
    Reply::other(Status::OK, "text/plain; version=0.0.4", page.0.into_bytes())
}

fn own_metrics(session: &Session, call: &Call) -> Result<Page, Refusal> {
    let (state, mut page, size) = (session.state(), Page::default(), |value: usize| value as u64);
    let (unlocked, counters, identity) = (state.phase.unlocked()?, &state.counters, state.store.identity());
    if let Some(heap_bytes) = counters.heap_bytes.map(|read| size(read())) {
        page.value("heap_bytes", "Memory in use", heap_bytes);
    }
    for (name, help, value) in [
        ("uptime_seconds", "Time since start-up", session.now().as_secs()),
        ("requests_total", "Requests whose head was read", counters.requests),
        (
            "certificate_expiry_seconds",
            "When the certificate expires, since 1970",
            expiry(&identity.certificates).unwrap_or(0),
        ),
        (
            "certificate_key_exposed",
            "Whether its key lay on the card before it was sealed",
            identity.key_exposed.into(),
        ),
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
