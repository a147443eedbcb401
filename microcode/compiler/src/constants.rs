//! The field, and the constants that blocks load from the start of data memory.

use num_bigint::BigUint;
use num_traits::ToPrimitive;
use scotopic_check::Pack;
use scotopic_isa::{MODULUS_ROWS, RADIX_BITS, WIDTH, Word};

/// The low word of an integer.
pub fn word(value: &BigUint) -> Word {
    let mut limbs = value.iter_u64_digits();
    std::array::from_fn(|_| limbs.next().unwrap_or(0))
}

pub struct Constants {
    pub p: BigUint,
    /// R mod p.
    pub radix: BigUint,
    /// In Montgomery form.
    pub words: Vec<Word>,
}

impl Constants {
    pub fn new(p: BigUint) -> Constants {
        assert!(p.bit(0) && p.bits() <= WIDTH as u64, "the modulus must be odd and fit a word");
        let radix = (BigUint::from(1u8) << RADIX_BITS) % &p;
        let mut words = vec![Word::default(); 2];
        words[Pack::ONE] = word(&radix);
        Constants { p, radix, words }
    }

    pub fn modulus_rows(&self) -> [Word; MODULUS_ROWS] {
        let inverse = self.p.modinv(&(BigUint::from(1u8) << RADIX_BITS)).expect("p is odd");
        [word(&self.p), word(&inverse), word(&(&inverse >> WIDTH))]
    }

    /// The residue as an integer of at most this magnitude, if it is one.
    pub fn small(&self, value: &BigUint, limit: i64) -> Option<i64> {
        let within = |value: &BigUint| value.to_i64().filter(|&value| value <= limit);
        within(value).or_else(|| within(&(&self.p - value)).map(|magnitude| -magnitude))
    }

    /// The address of a residue, which is added if it is new.
    pub fn address(&mut self, value: &BigUint) -> usize {
        let montgomery = word(&(value * &self.radix % &self.p));
        self.words.iter().position(|&known| known == montgomery).unwrap_or_else(|| {
            self.words.push(montgomery);
            self.words.len() - 1
        })
    }
}
