//! Points on their way to the cores, and the cores' verdicts on them.

use core::hint::black_box;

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

/// Whether a is below b, without a branch.
#[inline]
fn is_below(a: &Word, b: &Word) -> bool {
    let wide = |&[low, high]: &[u64; 2]| u128::from(low) | u128::from(high) << 64;
    let pairs = a.as_chunks().0.iter().map(wide).zip(b.as_chunks().0.iter().map(wide));
    pairs.fold(false, |below, (a, b)| (a < b) | (below & (a == b)))
}

/// Reads `N` little-endian coordinates, and tells whether the point is finite.
#[inline]
fn read_coordinates<const N: usize>(pack: &Pack, bytes: &[u8]) -> Result<([Word; N], bool), PointFault> {
    let encoded: &[[[u8; 8]; size_of::<Word>() / 8]; N] =
        bytes.as_chunks().0.as_chunks().0.first_chunk().ok_or(PointFault::NotCanonical)?;
    let words: [Word; N] = core::array::from_fn(|i| core::array::from_fn(|limb| u64::from_le_bytes(encoded[i][limb])));
    let canonical = words.iter().fold(true, |all, word| all & is_below(word, &pack.modulus[0]));
    let finite = words.as_flattened().iter().fold(0, |any, limb| any | limb) != 0;
    if canonical { Ok((words, finite)) } else { Err(PointFault::NotCanonical) }
}

/// Fills [`words::G1`] words.
#[inline]
pub fn stage_g1(pack: &Pack, bytes: &[u8], point: &mut [Word]) -> Result<(), PointFault> {
    let ([x, y], finite) = read_coordinates(pack, bytes)?;
    point.copy_from_slice(&if finite { [x, y, PLAIN_ONE] } else { G1_INFINITY });
    Ok(())
}

/// Fills [`words::G2`] words.
#[inline]
pub fn stage_g2(pack: &Pack, bytes: &[u8], point: &mut [Word]) -> Result<(), PointFault> {
    let (coordinates, finite) = read_coordinates(pack, bytes)?;
    point[..4].copy_from_slice(&if finite { coordinates } else { pack.g2 });
    point[4] = if finite { PLAIN_ONE } else { ZERO };
    Ok(())
}

/// As [`stage_g2`], but infinity takes no branch.
pub fn stage_secret_g2(pack: &Pack, bytes: &[u8], point: &mut [Word]) -> Result<(), PointFault> {
    let (coordinates, finite) = read_coordinates::<4>(pack, bytes)?;
    let (finite, infinite) = black_box((u64::from(finite), u64::from(finite).wrapping_sub(1)));
    let limbs = coordinates.as_flattened().iter().zip(pack.g2.as_flattened());
    point
        .as_flattened_mut()
        .iter_mut()
        .zip(limbs)
        .for_each(|(limb, (own, generator))| *limb = own | generator & infinite);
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
