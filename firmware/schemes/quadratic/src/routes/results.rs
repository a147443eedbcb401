//! Replies that start with results. The routes write those themselves, which is quicker than serde.

use alloc::vec::Vec;

use itoa::Integer;
use scotopic_compute::{Cores, Timeline};
use scotopic_http::{Cost, Refusal, Reply, Status};
use scotopic_protocol::api::DecryptReply;
use scotopic_protocol::{Counts, Engine, Stats};

/// How serde starts such a reply.
pub const OPENING: &[u8] = br#"{"results":["#;
/// More than the rest of one needs, so that adding it never moves the results.
pub const ENDING_BYTES: usize = 512;

/// Ends a body that holds [`OPENING`] and the results, given the reply without them.
pub fn append_rest(body: &mut Vec<u8>, reply: &impl serde::Serialize) {
    body.extend_from_slice(&Reply::encode(reply)[OPENING.len()..]);
}

/// What a reply says of its cost.
pub struct Accounts {
    engine: Engine<'static>,
    setup: Counts,
    timeline: Option<Timeline>,
    pub unranked: bool,
}

impl Accounts {
    /// For the work that follows the request's set-up.
    pub fn start(cores: &Cores, wants_timeline: bool) -> Result<Accounts, Refusal> {
        let timeline = wants_timeline.then(|| cores.start_timeline()).transpose()?;
        Ok(Accounts { engine: cores.accelerator().engine(), setup: cores.setup(), timeline, unranked: false })
    }

    /// With any set-up since then.
    pub fn with_setup(self, cores: &Cores) -> Accounts {
        Accounts { setup: cores.setup(), ..self }
    }

    pub fn stats(&self, cost: Cost) -> Stats {
        Stats::new(self.engine, cost.work - self.setup)
    }

    pub fn timeline(&self, cost: Cost) -> Option<Vec<Stats>> {
        let marks = self.timeline.as_ref()?.since(cost.origin? + self.setup);
        Some(marks.into_iter().map(|mark| Stats::new(self.engine, mark)).collect())
    }

    /// A decryption's reply with no results yet.
    pub fn reply(&self, cost: Cost) -> DecryptReply {
        DecryptReply {
            results: Vec::new(),
            network_instructions: cost.network_instructions,
            stats: self.stats(cost),
            setup: Stats::new(self.engine, self.setup),
            unranked: self.unranked,
            hold: None,
            timeline: self.timeline(cost),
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
