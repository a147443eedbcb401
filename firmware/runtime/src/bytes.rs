//! A test of the C library's byte routines, which runs at each boot.

use core::hint::black_box;

/// Runs each routine at the lengths around which it changes its method. A chip has them in assembly,
/// so no test on a host reaches them.
pub fn self_test() -> bool {
    const ROOM: usize = 2200;
    let source: [u8; ROOM] = core::array::from_fn(|i| (i % 251) as u8 + 1);
    let lengths = (0..=130).chain([512, 576, 1024, 1088, 2048].into_iter().flat_map(|edge| edge - 1..=edge + 1));
    lengths.map(black_box).all(|length| {
        // Whether the target has `inside` from its fourth byte for `length`, and zeros elsewhere.
        let holds = |target: &[u8], inside: &dyn Fn(usize) -> u8| {
            let expected = |i: usize| if (3..3 + length).contains(&i) { inside(i - 3) } else { 0 };
            black_box(target).iter().take(length + 70).enumerate().all(|(i, &byte)| byte == expected(i))
        };
        let mut target = [0; ROOM];
        target[3..][..length].fill(0xa5);
        let filled = holds(&target, &|_| 0xa5);
        target[3..][..length].copy_from_slice(&source[..length]);
        let copied = holds(&target, &|i| source[i]);
        let mut other = source;
        other.copy_within(3..3 + length, black_box(0));
        other.copy_within(..length, black_box(5));
        let moved = (0..length + 70).all(|i| other[i] == source[moved_from(i, length)]);
        let (original, copy) = (&source[..length], black_box(&mut target[3..][..length]));
        let equal = original == copy;
        // Going backwards, each change must outweigh the opposite one behind it.
        let places = (0..length).rev().filter(|&at| at < 10 || at + 10 > length);
        let ordered = places.zip([false, true].into_iter().cycle()).all(|(at, raise)| {
            copy[at] = if raise { u8::MAX } else { 0 };
            (original < &*copy) == raise && (original > &*copy) != raise
        });
        filled && copied && moved && equal && ordered
    })
}

/// Where a byte was, before this many moved down by three and then up by five.
fn moved_from(place: usize, length: usize) -> usize {
    let between = if (5..5 + length).contains(&place) { place - 5 } else { place };
    if between < length { between + 3 } else { between }
}
