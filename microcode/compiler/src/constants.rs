//! The field, and the constants that blocks load from the start of data memory.

use num_bigint::BigUint;
use num_traits::ToPrimitive;
use scotopic_check::Pack;
use scotopic_isa::Width;

use crate::words::{power_of_two, word};

pub struct Constants {
    pub width: Width,
    pub p: BigUint,
    /// R mod p.
    pub radix: BigUint,
    /// In Montgomery form.
    pub words: Vec<Vec<u64>>,
}

impl Constants {
    pub fn new(width: Width, p: BigUint) -> Constants {
        assert!(p.bit(0) && p.bits() <= width.bits() as u64, "the modulus must be odd and fit a word");
        let radix = power_of_two(width.radix_bits()) % &p;
        let mut words = vec![vec![0; width.limbs()]; 2];
        words[Pack::ONE] = word(width, &radix);
        Constants { width, p, radix, words }
    }

    /// The residue as an integer of at most this magnitude, if it is one.
    pub fn small(&self, value: &BigUint, limit: i64) -> Option<i64> {
        let within = |value: &BigUint| value.to_i64().filter(|&value| value <= limit);
        within(value).or_else(|| within(&(&self.p - value)).map(|magnitude| -magnitude))
    }

    /// The address of a residue, which is added if it is new.
    pub fn address(&mut self, value: &BigUint) -> usize {
        let montgomery = word(self.width, &(value * &self.radix % &self.p));
        self.words.iter().position(|known| *known == montgomery).unwrap_or_else(|| {
            self.words.push(montgomery);
            self.words.len() - 1
        })
    }
}
