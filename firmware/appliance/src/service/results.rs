//! Replies that start with results. The routes write those themselves, which is quicker than serde.

use alloc::vec::Vec;

use itoa::Integer;
use scotopic_protocol::api::DecryptReply;
use scotopic_protocol::{Counts, Stats};

use super::timeline::Timeline;
use crate::http::{Cost, Reply, Status};

/// How serde starts such a reply.
pub const OPENING: &[u8] = br#"{"results":["#;
/// More than the rest of one needs, so that adding it never moves the results.
pub const ENDING_BYTES: usize = 512;

/// Ends a body that holds [`OPENING`] and the results, given the reply without them.
pub fn append_rest(body: &mut Vec<u8>, reply: &impl serde::Serialize) {
    body.extend_from_slice(&Reply::encode(reply)[OPENING.len()..]);
}

/// What a decryption's reply says beside its results.
pub struct Accounts {
    pub engine: &'static str,
    pub setup: Counts,
    pub timeline: Timeline,
}

impl Accounts {
    /// A reply with no results yet.
    pub fn reply(&self, cost: Cost) -> DecryptReply {
        DecryptReply {
            results: Vec::new(),
            network_instructions: cost.network_instructions,
            stats: Stats::new(self.engine, cost.work - self.setup),
            setup: Stats::new(self.engine, self.setup),
            hold: None,
            timeline: self.timeline.since(cost.origin.map(|origin| origin + self.setup)),
        }
    }
}

/// The reply to a decryption in variable time.
pub fn reply(results: &[i64], accounts: Accounts) -> Reply {
    let mut text = Vec::with_capacity(results.len() * (i64::MAX_STR_LEN + 3) + ENDING_BYTES);
    text.extend_from_slice(OPENING);
    for &result in results {
        text.push(b'"');
        text.extend_from_slice(itoa::Buffer::new().format(result).as_bytes());
        text.extend_from_slice(b"\",");
    }
    text.pop();
    Reply::with_cost(Status::OK, text, move |body, cost| append_rest(body, &accounts.reply(cost)))
}
