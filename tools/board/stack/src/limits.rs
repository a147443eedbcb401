//! What the machine code does not show. `firmware/zynqmp/stack.toml` explains each field.

use std::collections::BTreeMap;

#[derive(Default, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Limits {
    pub roots: Vec<String>,
    pub panic_handler: String,
    pub request: String,
    pub handlers: String,
    pub pointer_entries: u64,
    pub recursion: ByName,
    pub variable_frames: ByName,
}

#[derive(Default, serde::Deserialize)]
pub struct ByName(pub BTreeMap<String, u64>);

impl ByName {
    pub fn get(&self, symbol: &str) -> Option<u64> {
        self.0.iter().filter(|(name, _)| symbol.contains(*name)).map(|(_, &limit)| limit).max()
    }
}
