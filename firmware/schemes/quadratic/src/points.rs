//! Points on their way to the cores, and the cores' verdicts on them.

use alloc::vec;
use alloc::vec::Vec;

use scotopic_check::words::{G1, G1_VERDICT, G2, G2_VERDICT, PROJECTIVE_G2};
use scotopic_check::{CheckedPack, Pack};
use scotopic_isa::{Width, with_limbs};
use scotopic_secret::reveal;
use subtle::{Choice, ConditionallySelectable};

use crate::PointFault;

/// As a file has it, in either group and on any curve.
pub const INFINITY: &[u8] = &[0; 4 * Width::WIDEST.bytes()];

#[inline]
fn is_zero(limbs: &[u64]) -> bool {
    limbs.iter().fold(0, |any, limb| any | limb) == 0
}

/// Of the cores' verdict on a point, which is public.
#[inline]
pub fn says_zero(limbs: &[u64]) -> bool {
    reveal(is_zero(limbs))
}

/// Whether a is below b, without a branch.
#[inline]
fn is_below<const L: usize>(a: &[u64; L], b: &[u64; L]) -> bool {
    let wide = |&[low, high]: &[u64; 2]| u128::from(low) | u128::from(high) << 64;
    let pairs = a.as_chunks().0.iter().map(wide).zip(b.as_chunks().0.iter().map(wide));
    pairs.fold(false, |below, (a, b)| (a < b) | (below & (a == b)))
}

/// As [`with_limbs`], and with the limbs of an element in a file too. A wide fabric serves the narrow curves.
macro_rules! with_sizes {
    ($pack:expr, $word:ident, $element:ident => $body:expr) => {
        with_limbs!($pack.width, $word => if $pack.element_bytes() == 8 * $word {
            const $element: usize = $word;
            $body
        } else {
            const $element: usize = Width::W256.limbs();
            $body
        })
    };
}

/// Writes points from a file as the kernels take them, one after another. Infinity takes no branch,
/// since in a key it would tell of the weights.
pub struct Stager<'a> {
    pack: &'a CheckedPack,
    rest: &'a mut [u64],
}

impl<'a> Stager<'a> {
    pub fn new(pack: &'a CheckedPack, limbs: &'a mut [u64]) -> Self {
        Stager { pack, rest: limbs }
    }

    /// Puts `N` little-endian coordinates in the next `WORDS` words, before zeros. Gives those words,
    /// and one if the point is finite or else zero.
    #[inline(always)]
    fn take<const L: usize, const E: usize, const N: usize, const WORDS: usize>(
        &mut self,
        bytes: &[u8],
    ) -> Result<(&'a mut [[u64; L]], u64), PointFault> {
        let encoded: &[[[u8; 8]; E]; N] =
            bytes.as_chunks().0.as_chunks().0.first_chunk().ok_or(PointFault::NotCanonical)?;
        let words: [[u64; L]; N] = core::array::from_fn(|i| {
            core::array::from_fn(|limb| encoded[i].get(limb).map_or(0, |&bytes| u64::from_le_bytes(bytes)))
        });
        let p = &self.pack.modulus.as_chunks().0[0];
        if !reveal(words.iter().fold(true, |all, word| all & is_below(word, p))) {
            return Err(PointFault::NotCanonical);
        }
        let (point, rest) = core::mem::take(&mut self.rest).split_at_mut(WORDS * L);
        self.rest = rest;
        let point = point.as_chunks_mut().0;
        point[..N].copy_from_slice(&words);
        point[N..].fill([0; L]);
        Ok((point, u64::from(!is_zero(words.as_flattened()))))
    }

    /// Infinity is (0, 1, 0).
    #[inline(always)]
    fn projective<const L: usize, const E: usize, const N: usize, const WORDS: usize>(
        &mut self,
        bytes: &[u8],
    ) -> Result<(), PointFault> {
        let (point, finite) = self.take::<L, E, N, WORDS>(bytes)?;
        point[N / 2][0] |= 1 - finite;
        point[N][0] = finite;
        Ok(())
    }

    /// Fills [`G1`] words.
    pub fn g1(&mut self, bytes: &[u8]) -> Result<(), PointFault> {
        with_sizes!(self.pack, L, E => self.projective::<L, E, 2, G1>(bytes))
    }

    /// Fills [`PROJECTIVE_G2`] words.
    pub fn projective_g2(&mut self, bytes: &[u8]) -> Result<(), PointFault> {
        with_sizes!(self.pack, L, E => self.projective::<L, E, 4, PROJECTIVE_G2>(bytes))
    }

    /// For a public point. Says whether it is finite, and puts the generator in its place if not.
    #[inline(always)]
    fn affine<const L: usize, const E: usize, const N: usize>(
        &mut self,
        bytes: &[u8],
        generator: &[u64],
    ) -> Result<bool, PointFault> {
        let (point, finite) = self.take::<L, E, N, N>(bytes)?;
        if finite == 0 {
            point.as_flattened_mut().copy_from_slice(generator);
        }
        Ok(finite == 1)
    }

    pub fn affine_g1(&mut self, bytes: &[u8]) -> Result<bool, PointFault> {
        with_sizes!(self.pack, L, E => self.affine::<L, E, 2>(bytes, &self.pack.g1))
    }

    pub fn affine_g2(&mut self, bytes: &[u8]) -> Result<bool, PointFault> {
        with_sizes!(self.pack, L, E => self.affine::<L, E, 4>(bytes, &self.pack.g2))
    }

    /// Fills [`G2`] words.
    pub fn g2(&mut self, bytes: &[u8]) -> Result<(), PointFault> {
        with_sizes!(self.pack, L, E => {
            let (point, finite) = self.take::<L, E, 4, G2>(bytes)?;
            let infinite = u64::conditional_select(&u64::MAX, &0, Choice::from(finite as u8));
            let limbs = point.as_flattened_mut().iter_mut().zip(&self.pack.g2[..4 * L]);
            limbs.for_each(|(limb, generator)| *limb |= generator & infinite);
            point[4][0] = finite;
        });
        Ok(())
    }
}

/// The words of g1, those of infinity in G1, and those of g2.
pub fn generators(pack: &Pack) -> [Vec<u64>; 3] {
    let zero = vec![0; pack.width.limbs()];
    let one = [&[1], &zero[1..]].concat();
    [[&pack.g1[..], &one].concat(), [&zero[..], &one, &zero].concat(), [&pack.g2[..], &one].concat()]
}

/// Calls `found` with the index and the fault of each point of G1 that has one.
#[inline]
pub fn check_g1<E>(pack: &Pack, verdicts: &[u64], found: impl Fn(usize, PointFault) -> Result<(), E>) -> Result<(), E> {
    with_limbs!(pack.width, L => {
        for (index, verdict) in verdicts.as_chunks::<{ L * G1_VERDICT }>().0.iter().enumerate() {
            if !says_zero(verdict) {
                found(index, if says_zero(&verdict[..L]) { PointFault::OutsideSubgroup } else { PointFault::OffCurve })?;
            }
        }
    });
    Ok(())
}

/// The same for G2.
#[inline]
pub fn check_g2<E>(pack: &Pack, verdicts: &[u64], found: impl Fn(usize, PointFault) -> Result<(), E>) -> Result<(), E> {
    with_limbs!(pack.width, L => {
        for (index, verdict) in verdicts.as_chunks::<{ L * G2_VERDICT }>().0.iter().enumerate() {
            if !says_zero(&verdict[..2 * L]) || says_zero(&verdict[2 * L..]) {
                found(index, if says_zero(&verdict[..L]) { PointFault::OutsideSubgroup } else { PointFault::OffCurve })?;
            }
        }
    });
    Ok(())
}
