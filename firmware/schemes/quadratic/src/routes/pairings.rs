//! `POST /v1/pairings` and `/v1/pairings/check`.

use alloc::format;
use alloc::rc::Rc;
use alloc::vec::Vec;

use scotopic_compute::Call;
use scotopic_http::{Refusal, Reply, Status};
use scotopic_protocol::PairsView;
use scotopic_protocol::api::{CheckReply, PairingsReply, check_name};

use super::packs::{PACKS, StoredPack};
use super::results::{Accounts, ENDING_BYTES, OPENING, append_rest};

/// The loaded pack that the request names, if any.
fn pack(call: &Call) -> Result<Option<Rc<StoredPack>>, Refusal> {
    let Some(name) = call.parameters.get("pack") else { return Ok(None) };
    check_name(name).map_err(|error| Refusal::bad_parameter(format!("{error}")))?;
    call.get(&PACKS, name).map(Some)
}

pub async fn check(call: Call) -> Result<Reply, Refusal> {
    let (pack, accounts, pairs) = (pack(&call)?, Accounts::start(&call.cores, false)?, PairsView::parse(&call.body)?);
    let is_one = crate::check_product(&call.cores, pack.as_ref().map(|pack| &pack.loaded), &pairs).await?;
    Ok(Reply::json_with_cost(Status::OK, move |cost| CheckReply { is_one, stats: accounts.stats(cost) }))
}

pub async fn each(call: Call) -> Result<Reply, Refusal> {
    let accounts = Accounts::start(&call.cores, call.parameters.flag("timeline")?)?;
    let (pack, pairs) = (pack(&call)?, PairsView::parse(&call.body)?);
    let elements = crate::pairings(&call.cores, pack.as_ref().map(|pack| &pack.loaded), &pairs).await?;
    Ok(Reply::with_cost(Status::OK, write_results(&elements, pairs.header().gt_bytes()), move |body, cost| {
        let (stats, timeline, network_instructions) =
            (accounts.stats(cost), accounts.timeline(cost), cost.network_instructions);
        append_rest(body, &PairingsReply { results: Vec::new(), stats, network_instructions, timeline });
    }))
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
