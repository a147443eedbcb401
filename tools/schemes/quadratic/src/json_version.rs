//! The field `version` of the JSON formats.

use serde::Deserialize;

/// It may be left out, so that other libraries' users need not write it. A later format must state it.
#[derive(Default, Deserialize)]
#[serde(try_from = "u64")]
pub struct Version1;

impl TryFrom<u64> for Version1 {
    type Error = String;

    fn try_from(version: u64) -> Result<Self, String> {
        match version {
            1 => Ok(Version1),
            _ => Err(format!("the file has format version {version}, which this release does not read")),
        }
    }
}
