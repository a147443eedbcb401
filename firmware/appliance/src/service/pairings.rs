//! `POST /v1/pairings` and `/v1/pairings/check`.

use alloc::vec::Vec;

use scotopic_protocol::api::{CheckReply, PairingsReply};
use scotopic_protocol::{PairsView, Stats};

use super::Service;
use super::results::{ENDING_BYTES, OPENING, append_rest};
use super::timeline::Timeline;
use crate::fabric::Fabric;
use crate::http::{Refusal, Reply, Status};

impl<F: Fabric> Service<F> {
    pub(super) fn check_product(&mut self, pack: Option<&str>, body: &[u8]) -> Result<Reply, Refusal> {
        let pairs = PairsView::parse(body)?;
        let is_one = match pack {
            Some(name) => self.accelerator.check_product_with(self.phase.holdings()?.pack(name)?, &pairs)?,
            None => self.accelerator.check_product(&pairs)?,
        };
        Ok(Reply::json_with_cost(Status::OK, move |cost| CheckReply {
            is_one,
            stats: Stats::new(F::ENGINE, cost.work),
        }))
    }

    pub(super) fn pairings(&mut self, pack: Option<&str>, body: &[u8], timeline: bool) -> Result<Reply, Refusal> {
        let (pairs, before) = (PairsView::parse(body)?, self.accelerator.counts());
        let elements = match pack {
            Some(name) => self.accelerator.pairings_with(self.phase.holdings()?.pack(name)?, &pairs)?,
            None => self.accelerator.pairings(&pairs)?,
        };
        let start = write_results(&elements, pairs.header().gt_bytes());
        let mut timeline = Timeline::new(F::ENGINE, timeline);
        timeline.add_slice(before, &self.accelerator);
        Ok(Reply::with_cost(Status::OK, start, move |body, cost| {
            let (stats, network_instructions) = (Stats::new(F::ENGINE, cost.work), cost.network_instructions);
            let timeline = timeline.since(cost.origin);
            append_rest(body, &PairingsReply { results: Vec::new(), stats, network_instructions, timeline });
        }))
    }
}

/// The reply up to its last result. serde would spend several instructions on each digit, looking
/// for characters to escape. This writes two bytes at a time, in a loop that the compiler vectorises.
fn write_results(elements: &[u8], element_bytes: usize) -> Vec<u8> {
    let digit = |nibble: u8| nibble + if nibble < 10 { b'0' } else { b'a' - 10 };
    let count = elements.len() / element_bytes;
    let mut text: Vec<[u8; 2]> = Vec::with_capacity(elements.len() + 2 * count + ENDING_BYTES / 2);
    text.extend_from_slice(OPENING.as_chunks().0);
    for (index, element) in elements.chunks_exact(element_bytes).enumerate() {
        text.push(*b" \"");
        text.extend(element.iter().map(|byte| [digit(byte >> 4), digit(byte & 15)]));
        text.push(if index + 1 < count { *b"\"," } else { *b"\" " });
    }
    text.into_flattened()
}
