//! Key generation. The modulus is a multiple of a secret prime, and every element is near one.

use num_bigint::{BigUint, RandBigInt};
use rand::{CryptoRng, Rng};
use rayon::prelude::*;
use scotopic_integers::files::{Origin, PublicKey, SEED_BYTES, SecretKey, size_for};
use scotopic_integers::{Group, Variant};
use scotopic_protocol::SetupId;
use zeroize::Zeroizing;

use crate::{Error, rows};

/// Two files.
pub struct KeyPair {
    pub secret: Zeroizing<Vec<u8>>,
    pub public: Vec<u8>,
}

pub fn generate(group: &'static Group, rng: &mut (impl Rng + CryptoRng)) -> Result<KeyPair, Error> {
    let prime =
        glass_pumpkin::prime::from_rng(group.secret_bits, rng).map_err(|error| Error::Prime(error.to_string()))?;
    // Every odd cofactor in this range gives a modulus of the group's length.
    let half = power_of_two(group.modulus_bits - 1) / &prime;
    let cofactor = rng.gen_biguint_range(&(&half + 1u8), &(&half * 2u8)) | BigUint::from(1u8);
    let (count, bits) = group.listed();
    let (seed, listed): (_, Vec<_>) = match group.variant {
        Variant::Cmnt => (vec![], (0..count).map(|_| near_multiple(group, &prime, &cofactor, rng)).collect()),
        Variant::Cnt => {
            let seed = rng.r#gen::<[u8; SEED_BYTES]>().to_vec();
            let rests: Vec<_> = (0..count).into_par_iter().map(|row| rows::row(group, &seed, row) % &prime).collect();
            let quotients = power_of_two(bits) / &prime - 1u8;
            (seed, rests.iter().map(|rest| near_multiple(group, &prime, &quotients, rng) + &prime - rest).collect())
        }
    };
    let origin = Origin { group, setup: SetupId(rng.r#gen()) };
    let modulus = to_bytes(&(&cofactor * &prime), group.modulus_bits);
    let listed: Vec<u8> = listed.iter().flat_map(|integer| to_bytes(integer, bits)).collect();
    Ok(KeyPair {
        secret: SecretKey { origin, prime: &Zeroizing::new(to_bytes(&prime, group.secret_bits)) }.write()?.into(),
        public: PublicKey { origin, modulus: &modulus, seed: &seed, listed: &listed }.write()?,
    })
}

/// The prime times a number from 1 to below `quotients`, with an element's noise.
fn near_multiple(group: &Group, prime: &BigUint, quotients: &BigUint, rng: &mut impl Rng) -> BigUint {
    let (one, bound) = (BigUint::from(1u8), power_of_two(group.element_noise_bits));
    prime * rng.gen_biguint_range(&one, quotients) + rng.gen_biguint_range(&one, &(&bound * 2u8)) - bound
}

fn power_of_two(exponent: usize) -> BigUint {
    BigUint::from(1u8) << exponent
}

fn to_bytes(integer: &BigUint, bits: usize) -> Vec<u8> {
    let mut bytes = integer.to_bytes_le();
    bytes.resize(size_for(bits), 0);
    bytes
}
