//! The field, and the constants that blocks load from the start of data memory.

use num_bigint::BigUint;
use num_traits::ToPrimitive;
use scotopic_check::Pack;
use scotopic_isa::Width;

/// The limbs of an integer's low word.
pub fn word(width: Width, value: &BigUint) -> Vec<u64> {
    value.iter_u64_digits().chain(std::iter::repeat(0)).take(width.limbs()).collect()
}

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
        let radix = (BigUint::from(1u8) << width.radix_bits()) % &p;
        let mut words = vec![vec![0; width.limbs()]; 2];
        words[Pack::ONE] = word(width, &radix);
        Constants { width, p, radix, words }
    }

    pub fn modulus_rows(&self) -> Vec<u64> {
        let inverse = self.p.modinv(&(BigUint::from(1u8) << self.width.radix_bits())).expect("p is odd");
        [&self.p, &inverse, &(&inverse >> self.width.bits())].map(|row| word(self.width, row)).concat()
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
