//! The reply to a constant-time decryption. Its length, and the instructions that write it, depend on
//! the number of results alone.

use alloc::vec::Vec;
use core::time::Duration;

use scotopic_compute::Deadline;
use scotopic_http::{Hold, Reply, Status};
use scotopic_protocol::api::{self, DecryptReply};
use scotopic_protocol::limits::MAX_RESULT_BOUND;
use subtle::{Choice, ConditionallySelectable};

use super::results::{Accounts, ENDING_BYTES, OPENING};
use crate::Masked;

const DIGITS: usize = MAX_RESULT_BOUND.ilog10() as usize + 1;
/// With two quotes and a sign. Any u64 fits too.
const WIDTH: usize = DIGITS + 3;
pub const NULL: [u8; WIDTH] = *b"null                ";
/// How serde goes on from [`OPENING`] when there are no results and no network count.
const BEFORE_NETWORK: &[u8] = br#"],"network_instructions":"#;
const SKIPPED_BYTES: usize = OPENING.len() + BEFORE_NETWORK.len() + b"null".len();

pub fn reply(results: &[Masked], deadline: Deadline, accounts: Accounts) -> Reply {
    let mut body = Vec::with_capacity(results.len() * (WIDTH + 1) + ENDING_BYTES);
    body.extend_from_slice(OPENING);
    for &result in results {
        body.extend(result_text(result));
        body.push(b',');
    }
    body.pop();
    body.extend_from_slice(BEFORE_NETWORK);

    // The wait is derived from the counts. The true one would tell how long the probes took.
    let (hold, used) = (Hold { start: Duration::ZERO, period: deadline.period() }, deadline.used());
    let hold = api::Hold { deadline_ms: milliseconds(hold.period), wait_ms: milliseconds(hold.release(used) - used) };
    let ending = move |body: &mut Vec<u8>, cost| {
        let reply = accounts.reply(cost);
        body.extend(reply.network_instructions.map_or(NULL, count_text));
        let rest = Reply::encode(&DecryptReply { network_instructions: None, hold: Some(hold), ..reply });
        body.extend_from_slice(&rest[SKIPPED_BYTES..]);
    };
    Reply::with_cost(Status::OK, body, ending)
}

fn milliseconds(time: Duration) -> f64 {
    time.as_nanos() as u64 as f64 / 1e6
}

pub fn choice(condition: bool) -> Choice {
    u8::from(condition).into()
}

/// Such as `"-00000000000000042"`, or `null` and spaces.
pub fn result_text(Masked { value, found }: Masked) -> [u8; WIDTH] {
    let mut text = [b'"'; WIDTH];
    text[1] = u8::conditional_select(&b'+', &b'-', choice(value < 0));
    let mut rest = value.unsigned_abs();
    for digit in text[2..][..DIGITS].iter_mut().rev() {
        (*digit, rest) = (b'0' + (rest % 10) as u8, rest / 10);
    }
    let found = choice(found);
    core::array::from_fn(|i| u8::conditional_select(&NULL[i], &text[i], found))
}

/// Spaces, then digits. The count varies with the network, and the reply's length must not.
pub fn count_text(mut rest: u64) -> [u8; WIDTH] {
    let mut text = [0; WIDTH];
    for (place, digit) in text.iter_mut().rev().enumerate() {
        let is_shown = choice((rest != 0) | (place == 0));
        (*digit, rest) = (u8::conditional_select(&b' ', &(b'0' + (rest % 10) as u8), is_shown), rest / 10);
    }
    text
}

#[test]
fn texts_are_json_of_one_width() {
    let bound = MAX_RESULT_BOUND as i64;
    for value in [0, 1, -1, 9, -10, 1_234_567_890, bound, -bound] {
        let text = result_text(Masked { value, found: true });
        assert_eq!(serde_json::from_slice::<&str>(&text).unwrap().parse(), Ok(value));
    }
    assert_eq!(&result_text(Masked { value: -42, found: true }), br#""-00000000000000042""#);
    assert_eq!(result_text(Masked { value: 0, found: false }), NULL);
    for count in [0, 7, 10, 1000, u64::MAX] {
        assert_eq!(serde_json::from_slice::<u64>(&count_text(count)).unwrap(), count);
    }
}
