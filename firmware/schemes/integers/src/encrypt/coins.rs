//! The random numbers of one encryption.

use rand_chacha::ChaCha20Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};
use scotopic_compute::Limbs;
use scotopic_store::Random;

use crate::Group;
use crate::long::bits;

pub struct Coins {
    /// Each 2b, in `size` limbs.
    multipliers: Limbs,
    size: usize,
    /// m + 2r, with a bias of 2^([`Group::noise_bits`] + 1).
    pub noise: Limbs,
}

impl Coins {
    /// CNT takes up to 2.5 MB, so the appliance's generator gives only a key for ChaCha20.
    pub fn draw(random: &Random, group: &Group, bit: u8) -> Coins {
        let mut stream = ChaCha20Rng::from_seed(random.array());
        Coins::from_limbs(group, bit, || stream.next_u64())
    }

    pub fn from_limbs(group: &Group, bit: u8, mut next: impl FnMut() -> u64) -> Coins {
        let mut fill_even = |limbs: &mut [u64], bits: usize| {
            limbs.fill_with(&mut next);
            bits::trim(limbs, bits);
            limbs[0] &= !1;
        };
        let size = (group.multiplier_bits + 1).div_ceil(64);
        let mut multipliers = Limbs::zeroed(group.multipliers() * size);
        multipliers.chunks_mut(size).for_each(|multiplier| fill_even(multiplier, group.multiplier_bits + 1));
        let mut noise = Limbs::zeroed((group.noise_bits + 2).div_ceil(64));
        fill_even(&mut noise, group.noise_bits + 2);
        noise[0] |= u64::from(bit & 1);
        Coins { multipliers, size, noise }
    }

    /// Each 2b. CMNT's come row by row.
    pub fn multipliers(&self) -> core::slice::Chunks<'_, u64> {
        self.multipliers.chunks(self.size)
    }
}
