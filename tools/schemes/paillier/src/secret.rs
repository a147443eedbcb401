//! Modular arithmetic whose time depends on no secret, from crypto-bigint.

use crypto_bigint::modular::{BoxedMontyForm, BoxedMontyParams};
use crypto_bigint::{BoxedUint, Odd, Resize};
use num_bigint::BigUint;
use zeroize::Zeroizing;

use crate::Error;
use crate::error::invalid;

/// With room for a public number of bits, or for the value if that is longer.
pub fn fixed(value: &BigUint, bits: u64) -> Zeroizing<BoxedUint> {
    let bytes = Zeroizing::new(value.to_bytes_le());
    BoxedUint::from_le_slice_truncated(&bytes, bits.max(value.bits()).max(1) as u32).into()
}

pub fn plain(value: &BoxedUint) -> BigUint {
    BigUint::from_bytes_le(&Zeroizing::new(value.to_le_bytes()))
}

/// Only its length is public.
#[derive(Clone)]
pub struct Modulus(BoxedMontyParams);

impl Modulus {
    pub fn new(modulus: &BigUint) -> Result<Modulus, Error> {
        let odd = Odd::new((*fixed(modulus, 0)).clone()).into_option();
        Ok(Modulus(BoxedMontyParams::new(odd.ok_or_else(|| invalid("the modulus is even, and must be odd"))?)))
    }

    pub fn get(&self) -> &Odd<BoxedUint> {
        self.0.modulus()
    }

    pub fn reduce(&self, value: &BoxedUint) -> BoxedMontyForm {
        let wide = value.resize(value.bits_precision().max(self.0.bits_precision()));
        BoxedMontyForm::new(wide.rem(self.get().as_nz_ref()), &self.0)
    }

    pub fn residue(&self, value: &BigUint) -> BoxedMontyForm {
        self.reduce(&fixed(value, self.0.bits_precision().into()))
    }

    /// For an exponent of at most a public number of bits.
    pub fn power(&self, base: &BigUint, exponent: &BigUint, bits: u64) -> BigUint {
        plain(&self.residue(base).pow(&fixed(exponent, bits)).retrieve())
    }
}

/// Two coprime moduli, for the Chinese remainder theorem.
#[derive(Clone)]
pub struct Halves {
    pub moduli: [Modulus; 2],
    /// Modulo each, the inverse of the other.
    pub inverses: [BoxedMontyForm; 2],
    whole: Modulus,
}

impl Halves {
    pub fn new([a, b]: [&BigUint; 2]) -> Result<Halves, Error> {
        let moduli = [Modulus::new(a)?, Modulus::new(b)?];
        let [first, second] = [0, 1].map(|own| moduli[own].reduce(moduli[1 - own].get()).invert().into_option());
        let inverses = first.zip(second).ok_or_else(|| invalid("p and q must differ"))?.into();
        Ok(Halves { moduli, inverses, whole: Modulus::new(&(a * b))? })
    }

    /// The integer below their product that has these residues.
    pub fn join(&self, residues: [BoxedMontyForm; 2]) -> BigUint {
        let term = |own: usize| {
            let scaled = (&residues[own] * &self.inverses[own]).retrieve();
            self.whole.reduce(&scaled) * self.whole.reduce(self.moduli[1 - own].get())
        };
        plain(&(term(0) + term(1)).retrieve())
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand::rngs::StdRng;

    use super::*;
    use crate::random::Random;

    #[test]
    fn it_agrees_with_num_bigint_at_any_lengths() {
        let mut random = StdRng::seed_from_u64(1);
        for (bits, base_bits, exponent_bits) in [(65, 0, 0), (64, 300, 1), (521, 64, 700), (1025, 1025, 64)] {
            let a = random.bits(bits) | BigUint::from(1u8);
            let (b, base, exponent) = (&a * 256u16 + 1u8, random.bits(base_bits), random.bits(exponent_bits));
            let halves = Halves::new([&a, &b]).unwrap();
            assert_eq!(halves.moduli[0].power(&base, &exponent, 64), base.modpow(&exponent, &a));
            assert_eq!(halves.join(halves.moduli.each_ref().map(|modulus| modulus.residue(&base))), base % (a * b));
        }
    }
}
