//! Keys that may encrypt only once in each round.

use alloc::format;
use alloc::string::String;

/// One use of such a key. If the key is stored, the appliance records the use before it replies, and refuses one with
/// another tag in the same round.
#[derive(Clone, Copy)]
pub struct Claim {
    /// The key's fingerprint.
    pub key: u128,
    pub round: u64,
    /// Equal for a retry.
    pub tag: [u8; 16],
}

impl Claim {
    /// What such a key must have among its [details](crate::Key::details), so that its record is kept.
    pub fn detail(key: u128) -> (&'static str, String) {
        ("fingerprint", format!("{key:032x}"))
    }
}
