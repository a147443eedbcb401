//! How large a table the appliance builds by itself.

use super::{MAX_BITS, bits_for};
use crate::dlog::SPAN;

pub const MIN_AUTOMATIC_BITS: u32 = 12;
/// A board builds this in a quarter of a second.
pub const QUICK_BITS: u32 = 20;

/// For keys with these result bounds, that are stored and used together.
///
/// An entry costs about what a giant step does. So the table is as large as 2,048 searches would pay for if that is
/// quick to build, and otherwise as 64 would. It is never larger than what leaves each key one window of steps.
pub fn bits_for_stored(bounds: impl Iterator<Item = u64> + Clone) -> u32 {
    let (largest, sum) = (bounds.clone().max().unwrap_or(0), bounds.map(u128::from).sum::<u128>());
    let worth = |searches: u128| (searches * sum).max(1).ilog2().div_ceil(2);
    let one_window = largest.div_ceil(SPAN as u64 - 1).next_power_of_two().ilog2();
    let bits = worth(2048).min(QUICK_BITS + 1).max(worth(64)).min(one_window);
    bits.max(bits_for(largest)).clamp(MIN_AUTOMATIC_BITS, MAX_BITS)
}

#[test]
fn a_table_reaches_its_keys_bounds_and_grows_with_them() {
    let bits = |keys, bound: u64| bits_for_stored(core::iter::repeat_n(bound, keys));
    assert_eq!(
        [bits(1, 0), bits(1, 1 << 20), bits(10, 1 << 24), bits(10, 1 << 26), bits(10, 1 << 37)],
        [12, 15, 19, 20, 23]
    );
    assert!((0..=54).all(|log| 2 * bits(1, 1 << log) >= log && bits(128, 1 << log) <= MAX_BITS));
}
