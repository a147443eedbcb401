//! The reply of a set that gives only a label.
//!
//! A label and the one refusal are of one length, and the same instructions write both.

use alloc::vec::Vec;

use scotopic_http::{JSON, Reply, Status};
use scotopic_protocol::limits::MAX_KEYS;
use subtle::ConditionallySelectable;

use super::sealed::{choice, count_text};
use crate::Masked;

const REFUSAL: &[u8] =
    br#"{"error":{"code":"no_label","message":"the set gives no label for this ciphertext, and the request counts against its quota"}}"#;
const OPENING: &[u8] = br#"{"label":"#;
const _: () = assert!(MAX_KEYS <= 1 << 8);

pub fn refusal() -> Reply {
    reply(&[Masked { value: 0, found: false }])
}

pub fn reply(results: &[Masked]) -> Reply {
    let (label, found) = best(results);
    let mut answer = [OPENING, &count_text(label.into()), b"}"].concat();
    answer.resize(REFUSAL.len(), b' ');
    let has_label = choice(found);
    let body: Vec<_> =
        answer.iter().zip(REFUSAL).map(|(yes, no)| u8::conditional_select(no, yes, has_label)).chain(*b"\n").collect();
    let status = core::array::from_fn(|i| u8::conditional_select(&b"422 NO"[i], &b"200 OK"[i], has_label));
    Reply::other(Status::OK, JSON, body).with_secret_status(status)
}

/// The first of the largest results, and whether every result was found.
pub fn best(results: &[Masked]) -> (u8, bool) {
    let (mut label, mut largest, mut all_found) = (0u8, i64::MIN, true);
    for (index, &Masked { value, found }) in results.iter().enumerate() {
        let is_larger = choice(value > largest);
        largest.conditional_assign(&value, is_larger);
        label.conditional_assign(&(index as u8), is_larger);
        all_found &= found;
    }
    (label, all_found)
}

#[test]
fn the_first_of_the_largest_wins_and_one_missing_result_spoils_all() {
    let found = |value| Masked { value, found: true };
    assert_eq!(best(&[-5, -2, -9, -2].map(found)), (1, true));
    assert_eq!(best(&[1 << 54, -(1 << 54)].map(found)), (0, true));
    assert_eq!(best(&(0..MAX_KEYS as i64).map(found).collect::<Vec<_>>()), (127, true));
    assert!(!best(&[found(3), Masked { value: 0, found: false }]).1);
}
