//! Prometheus's text format.

use alloc::format;
use alloc::string::String;

/// A name that ends in `_total` is a counter, and any other a gauge.
#[derive(Default)]
pub struct Page(pub String);

impl Page {
    fn describe(&mut self, name: &str, help: &str) {
        let kind = if name.ends_with("_total") { "counter" } else { "gauge" };
        self.0 += &format!("# HELP scotopic_{name} {help}.\n# TYPE scotopic_{name} {kind}\n");
    }

    pub fn value(&mut self, name: &str, help: &str, value: u64) {
        self.describe(name, help);
        self.0 += &format!("scotopic_{name} {value}\n");
    }

    /// The texts must need no escaping, as codes and checked names do not.
    pub fn series<'a>(&mut self, name: &str, help: &str, label: &str, values: impl Iterator<Item = (&'a str, u64)>) {
        self.describe(name, help);
        self.0.extend(values.map(|(text, value)| format!("scotopic_{name}{{{label}=\"{text}\"}} {value}\n")));
    }
}
