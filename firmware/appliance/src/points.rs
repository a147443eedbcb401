//! Points on their way to the cores, and the cores' verdicts on them.

use scotopic_check::{Pack, words};
use scotopic_isa::Word;

use crate::PointFault;

const ZERO: Word = [0; _];
const PLAIN_ONE: Word = {
    let mut one = ZERO;
    one[0] = 1;
    one
};
pub const G1_INFINITY: [Word; words::G1] = [ZERO, PLAIN_ONE, ZERO];

#[inline]
pub fn is_zero(word: &Word) -> bool {
    word.iter().fold(0, |any, limb| any | limb) == 0
}

/// Reads little-endian coordinates, and tells whether the point is finite.
#[inline]
fn read_coordinates(pack: &Pack, bytes: &[u8], coordinates: &mut [Word]) -> Result<bool, PointFault> {
    let (mut any, mut canonical) = (0, true);
    for (word, limbs) in coordinates.iter_mut().zip(bytes.as_chunks().0.as_chunks().0) {
        *word = limbs.map(u64::from_le_bytes);
        any = word.iter().fold(any, |any, limb| any | limb);
        canonical &= word.iter().zip(&pack.modulus[0]).fold(false, |borrow, (a, &b)| a.borrowing_sub(b, borrow).1);
    }
    if canonical { Ok(any != 0) } else { Err(PointFault::NotCanonical) }
}

/// Fills [`words::G1`] words.
#[inline]
pub fn stage_g1(pack: &Pack, bytes: &[u8], point: &mut [Word]) -> Result<(), PointFault> {
    point[2] = PLAIN_ONE;
    if !read_coordinates(pack, bytes, &mut point[..2])? {
        point.copy_from_slice(&G1_INFINITY);
    }
    Ok(())
}

/// Fills [`words::G2`] words. A key's point is secret, so infinity takes no branch.
#[inline]
pub fn stage_g2(pack: &Pack, bytes: &[u8], point: &mut [Word]) -> Result<(), PointFault> {
    let finite = core::hint::black_box(u64::from(read_coordinates(pack, bytes, &mut point[..4])?));
    for (limb, generator) in point.as_flattened_mut().iter_mut().zip(pack.g2.as_flattened()) {
        *limb |= generator & finite.wrapping_sub(1);
    }
    point[4] = PLAIN_ONE.map(|limb| limb & finite);
    Ok(())
}

pub fn g1_generator(pack: &Pack) -> [Word; words::G1] {
    [pack.g1[0], pack.g1[1], PLAIN_ONE]
}

pub fn g2_generator(pack: &Pack) -> [Word; words::G2] {
    core::array::from_fn(|i| *pack.g2.get(i).unwrap_or(&PLAIN_ONE))
}

/// Every point of a BN curve is in G1, so there is no subgroup to test.
#[inline]
pub fn check_g1(residual: &Word) -> Result<(), PointFault> {
    if is_zero(residual) { Ok(()) } else { Err(PointFault::OffCurve) }
}

/// Takes [`words::G2_VERDICT`] words.
#[inline]
pub fn check_g2(verdict: &[Word]) -> Result<(), PointFault> {
    if !is_zero(&verdict[0]) {
        Err(PointFault::OffCurve)
    } else if !is_zero(&verdict[1]) || is_zero(&verdict[2]) {
        Err(PointFault::OutsideSubgroup)
    } else {
        Ok(())
    }
}
