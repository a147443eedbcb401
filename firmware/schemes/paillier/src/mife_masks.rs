//! A user's masks for each round of a multi-input inner product. The appliance and the host derive them alike.

use alloc::{format, vec};

use scotopic_compute::Error;
use scotopic_protocol::SetupId;
use scotopic_store::{Random, Wiped, sha256};

use crate::files::{Integer, Integers, MaskSource};
use crate::group::SPARE_BITS;

/// Names a user's key, whatever its file or its stored copy is called. Each ciphertext shows it.
pub fn fingerprint(setup: SetupId, n: Integer, user: usize) -> u128 {
    let digest = sha256(&[&setup.0[..], &(user as u32).to_le_bytes(), n.trimmed()].concat());
    u128::from_be_bytes(core::array::from_fn(|i| digest[i]))
}

pub struct UserMasks {
    /// The seed, or the fixed masks.
    secret: Wiped,
    is_fixed: bool,
    length: usize,
    modulus_bits: usize,
}

impl UserMasks {
    pub fn new(source: MaskSource, length: usize, modulus_bits: usize) -> UserMasks {
        let (secret, is_fixed) = match source {
            MaskSource::Seed(seed) => (&seed[..], false),
            MaskSource::Fixed(masks) => (masks.bytes, true),
        };
        UserMasks { secret: Wiped(secret.into()), is_fixed, length, modulus_bits }
    }

    /// The user's number of values.
    pub fn length(&self) -> usize {
        self.length
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        self.secret.len()
    }

    /// Each integer that [`UserMasks::of_round`] gives is below 2 to this.
    pub fn bits(&self) -> usize {
        if self.is_fixed { self.modulus_bits } else { 8 * Integers::size_for(self.modulus_bits + SPARE_BITS) }
    }

    /// An integer for each value, all of one size. Their residues modulo L are the masks.
    pub fn of_round(&self, round: u64) -> Result<Wiped, Error> {
        if !self.is_fixed {
            let mut masks = Wiped(vec![0; self.length * self.bits() / 8]);
            self.generator(b'm', round).fill(&mut masks.0);
            return Ok(masks);
        } else if round == 0 {
            return Ok(Wiped(self.secret.to_vec()));
        }
        let message = format!("this set-up has format version 1, and so only round 0; round {round} needs a new one");
        Err(Error::unprocessable("wrong_round", message))
    }

    /// Tells a retry from other values, which are below L. Without the key it shows nothing of them, nor whether two
    /// rounds had the same.
    pub fn tag(&self, round: u64, values: Integers) -> [u8; 16] {
        let size = Integers::size_for(self.modulus_bits);
        let mut even = Wiped(vec![0; size * values.count()]);
        for (place, value) in even.0.chunks_exact_mut(size).zip(values.iter()) {
            let common = size.min(values.size);
            place[..common].copy_from_slice(&value.0[..common]);
        }
        let generator = self.generator(b't', round);
        generator.mix(&even);
        generator.array()
    }

    fn generator(&self, purpose: u8, round: u64) -> Random {
        Random::new(&Wiped([&self.secret[..], &[purpose], &round.to_le_bytes()].concat()))
    }
}
