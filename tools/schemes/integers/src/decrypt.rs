//! A bit is the parity of its ciphertext's distance from the nearest multiple of the secret.

use num_bigint::BigUint;
use scotopic_integers::Variant;
use scotopic_integers::files::{Ciphertext, Origin, SecretKey};

use crate::Error;

/// Noise must be this many bits shorter than the secret. A random integer's is, once in about 2^14 times.
const MARGIN_BITS: usize = 16;

pub struct Decryptor {
    origin: Origin,
    prime: BigUint,
}

impl Decryptor {
    pub fn parse(variant: Variant, file: &[u8]) -> Result<Decryptor, Error> {
        let SecretKey { origin, prime } = SecretKey::parse(variant, file)?;
        Ok(Decryptor { origin, prime: BigUint::from_bytes_le(prime) })
    }

    /// The magnitude of each integer's noise, of which the bit is the lowest.
    pub fn noise(&self, file: &[u8]) -> Result<Vec<BigUint>, Error> {
        let ciphertext = Ciphertext::parse(self.origin.group.variant, file)?;
        if ciphertext.origin.group != self.origin.group || ciphertext.origin.setup.conflicts_with(self.origin.setup) {
            return Err(Error::WrongKey);
        }
        let rests = ciphertext.each().map(|integer| BigUint::from_bytes_le(integer) % &self.prime);
        Ok(rests.map(|rest| (&self.prime - &rest).min(rest)).collect())
    }

    /// A byte for each bit.
    pub fn decrypt(&self, file: &[u8]) -> Result<Vec<u8>, Error> {
        let most = (self.origin.group.secret_bits - MARGIN_BITS) as u64;
        let bit = |(index, noise): (usize, &BigUint)| {
            (noise.bits() <= most).then(|| noise.bit(0).into()).ok_or(Error::Noise(index + 1))
        };
        self.noise(file)?.iter().enumerate().map(bit).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_largest_fresh_noise_is_within_the_margin() {
        for group in Variant::ALL.into_iter().flat_map(Variant::groups) {
            let factors = if group.variant == Variant::Cmnt { 2 } else { 1 };
            let largest = (factors * group.element_noise_bits + group.growth_bits()).max(group.noise_bits + 2) + 1;
            assert!(largest <= group.secret_bits - MARGIN_BITS, "{group:?}");
        }
    }
}
