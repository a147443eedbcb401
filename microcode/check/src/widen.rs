//! A pack for a wider fabric than it was compiled for.
//!
//! Its instructions compute the same elements in any Montgomery form, so only its words change.

use alloc::vec;
use alloc::vec::Vec;

use scotopic_isa::{MODULUS_ROWS, SCALE_BITS, Width};

use crate::{CheckedPack, Error, Pack};

impl CheckedPack {
    /// The same pack for a fabric of this width, which must not be narrower. The pack's self-test shows whether the
    /// result is right, as it is for any that the compiler wrote.
    pub fn widened(pack: Pack, width: Width) -> Result<CheckedPack, Error> {
        if pack.width == width {
            return CheckedPack::new(pack);
        } else if pack.width > width {
            return Err(Error::Malformed("its words are wider than the fabric's"));
        }
        pack.check_sizes()?;
        let (narrow, limbs) = (pack.width.limbs(), width.limbs());
        let extend = |words: &[u64]| -> Vec<u64> {
            words.chunks(narrow).flat_map(|word| word.iter().copied().chain(vec![0; limbs - narrow])).collect()
        };
        let p = extend(&pack.modulus[..narrow]);
        let (one, gain) = ([vec![1], vec![0; limbs - 1]].concat(), width.bits() - pack.width.bits());

        // Two constants stand for R itself: R^2 reads a plain integer, and 1 writes one.
        let radix_squared = shifted(&one, 2 * pack.width.radix_bits(), &p);
        let convert = |word: &[u64]| match word {
            _ if word == one => shifted(word, 0, &p),
            _ if word == radix_squared => shifted(word, 2 * gain, &p),
            _ => shifted(word, gain, &p),
        };
        let constants = extend(&pack.constants).chunks(limbs).flat_map(convert).collect();
        let mut modulus = [p.clone(), inverse(&p)].concat();
        modulus.resize(MODULUS_ROWS * limbs, 0);
        let (g1, g2, known_answer) = (extend(&pack.g1), extend(&pack.g2), pack.known_answer.as_deref().map(extend));
        CheckedPack::new(Pack { width, modulus, constants, g1, g2, known_answer, ..pack })
    }
}

/// Subtracts `factor` times `b`, and says whether that borrowed.
fn subtract(a: &mut [u64], b: &[u64], factor: u64) -> bool {
    let borrow = a.iter_mut().zip(b.iter().chain([&0])).fold(0, |borrow, (a, &b)| {
        let term = u128::from(b) * u128::from(factor) + u128::from(borrow);
        let wrapped;
        (*a, wrapped) = a.overflowing_sub(term as u64);
        (term >> 64) as u64 + u64::from(wrapped)
    });
    borrow != 0
}

/// word · 2^bits mod p, for a word below p. Their top limbs are zero.
fn shifted(word: &[u64], bits: usize, p: &[u64]) -> Vec<u64> {
    let (mut value, mut reduced) = (word.to_vec(), word.to_vec());
    for _ in 0..bits {
        value.iter_mut().fold(0, |carry, limb| core::mem::replace(limb, *limb << 1 | carry) >> 63);
        reduced.copy_from_slice(&value);
        if !subtract(&mut reduced, p, 1) {
            core::mem::swap(&mut value, &mut reduced);
        }
    }
    value
}

/// 1/p mod R for an odd p, by long division from the lowest limb.
fn inverse(p: &[u64]) -> Vec<u64> {
    // Each of Newton's steps doubles the bits that are right.
    let low = (0..6).fold(1u64, |low, _| low.wrapping_mul(2u64.wrapping_sub(low.wrapping_mul(p[0]))));
    let mut rest = [vec![1u64], vec![0; p.len()]].concat();
    let digit = |place: usize| {
        let digit = rest[place].wrapping_mul(low);
        subtract(&mut rest[place..], p, digit);
        if place < p.len() { digit } else { digit % (1 << SCALE_BITS) }
    };
    (0..=p.len()).map(digit).collect()
}
