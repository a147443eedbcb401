//! `GET /v1/metrics`, in Prometheus's text format.
//!
//! It has no cycles, instructions or probes. In variable time those depend on results, which a
//! monitor may not see.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;

use super::audit::RESERVE_BYTES;
use super::exchange::Call;
use super::{MAX_AUDIT_ENTRIES, Service};
use crate::fabric::Fabric;
use crate::http::{Event, Refusal, Reply, Status};

pub struct Metrics {
    pub requests: u64,
    refusals: BTreeMap<&'static str, u64>,
    overruns: u64,
    connections: usize,
    heap_bytes: Option<fn() -> usize>,
}

impl Metrics {
    pub fn new(heap_bytes: Option<fn() -> usize>) -> Self {
        Self { requests: 0, refusals: BTreeMap::new(), overruns: 0, connections: 0, heap_bytes }
    }

    pub fn note(&mut self, event: Event<'_>) {
        match event {
            Event::Overran => self.overruns += 1,
            Event::Refused(refusal) => *self.refusals.entry(refusal.code).or_default() += 1,
            Event::Connections(open) => self.connections = open,
        }
    }
}

#[derive(Default)]
struct Page(String);

impl Page {
    fn describe(&mut self, name: &str, help: &str) {
        let kind = if name.ends_with("_total") { "counter" } else { "gauge" };
        self.0 += &format!("# HELP scotopic_{name} {help}.\n# TYPE scotopic_{name} {kind}\n");
    }

    fn value(&mut self, name: &str, help: &str, value: u64) {
        self.describe(name, help);
        self.0 += &format!("scotopic_{name} {value}\n");
    }

    /// Codes and checked names need no escaping.
    fn series<'a>(&mut self, name: &str, help: &str, label: &str, values: impl Iterator<Item = (&'a str, u64)>) {
        self.describe(name, help);
        self.0.extend(values.map(|(text, value)| format!("scotopic_{name}{{{label}=\"{text}\"}} {value}\n")));
    }
}

impl<F: Fabric> Service<F> {
    pub(super) fn report_metrics(&self, call: &Call) -> Result<Reply, Refusal> {
        let (unlocked, metrics, mut page) = (self.phase.unlocked()?, &self.metrics, Page::default());
        if let Some(heap_bytes) = metrics.heap_bytes.map(|read| read() as u64) {
            page.value("heap_bytes", "Memory in use", heap_bytes);
        }
        let (holdings, size) = (&unlocked.holdings, |value: usize| value as u64);
        for (name, help, value) in [
            ("uptime_seconds", "Time since start-up", self.uptime_seconds(call)),
            ("requests_total", "Requests whose head was read", metrics.requests),
            ("connections", "Open connections", size(metrics.connections)),
            ("running_requests", "Requests that are between two slices", size(self.running.used())),
            ("request_bytes", "Memory that large bodies and replies hold", size(self.request_memory.used())),
            ("overruns_total", "Constant-time slices that missed their deadline", metrics.overruns),
            ("fabric_resets_total", "Jobs that failed and reset the fabric", self.accelerator.resets()),
            ("keys", "Stored keys outside sets", size(holdings.keys.len())),
            ("sets", "Stored sets", size(holdings.sets.len())),
            ("credentials", "Credentials", size(holdings.credentials.len())),
            ("audit_entries", "Entries in the audit log", unlocked.audit_entries()),
            ("audit_limit_entries", "Entries at which the audit log is full", MAX_AUDIT_ENTRIES),
            ("card_used_bytes", "What the store holds", size(unlocked.vault.bytes_after(&[]))),
            ("card_limit_bytes", "What the store may hold", size(self.store.capacity().saturating_sub(RESERVE_BYTES))),
        ] {
            page.value(name, help, value);
        }
        let refusals = metrics.refusals.iter().map(|(&code, &count)| (code, count));
        page.series("refusals_total", "Refused requests", "code", refusals);
        let tables = self.accelerator.tables().map(|table| (table.curve(), table.bits().into()));
        page.series("table_bits", "The base-2 logarithm of a table's entries", "curve", tables);
        let sets = holdings.sets.values().map(|set| &set.info);
        let left = sets.filter_map(|set| Some((set.name.as_str(), set.quota?.saturating_sub(set.spent).into())));
        page.series("quota_left", "Requests that a set will still answer", "set", left);
        Ok(Reply::other(Status::OK, "text/plain; version=0.0.4", page.0.into_bytes()))
    }
}
