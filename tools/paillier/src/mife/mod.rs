//! Multi-input functional encryption for inner products: Abdalla et al.'s construction over the Paillier scheme of
//! Agrawal, Libert and Stehlé.

mod master;
mod powers;

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use rayon::prelude::*;
use scotopic_client::Key;
use scotopic_paillier::files::{Content, EncryptionKey, UserCiphertext};
use scotopic_paillier::routes as paths;
use scotopic_protocol::SetupId;
use zeroize::Zeroizing;

use crate::appliance::Details;
use crate::error::require;
use crate::random::Random;
use crate::wire::{self, Packed};
use crate::{Appliance, Error, PublicKey, keys};
pub use master::{MasterKey, Parameters};

/// What a user's values must keep to.
struct Domain {
    length: usize,
    bound: u64,
    mask_modulus: BigUint,
}

impl Domain {
    fn of(key: &EncryptionKey) -> Domain {
        Domain { length: key.masks.count(), bound: key.bound, mask_modulus: wire::integer(key.mask_modulus) }
    }

    fn residues(&self, x: &[BigInt]) -> Result<Vec<BigUint>, Error> {
        let Domain { length, bound, mask_modulus } = self;
        require!(x.len() == *length, "wrong dimension: there are {} values, and the key takes {length}", x.len());
        require!(mask_modulus.is_odd(), "the masks' modulus is even, and must be odd");
        let residue = |(index, x): (usize, &BigInt)| {
            let is_within = *x.magnitude() <= (*bound).into();
            require!(is_within, "value {index} is out of bounds: its magnitude may be at most {bound}");
            Ok(x.mod_floor(&mask_modulus.clone().into()).into_parts().1)
        };
        x.iter().enumerate().map(residue).collect()
    }

    fn file(&self, x: &[BigInt]) -> Result<Zeroizing<Vec<u8>>, Error> {
        wire::residues(Content::Integers, &self.mask_modulus, &self.residues(x)?)
    }
}

/// The body of a request to encrypt with this key's file.
pub fn values_file(key: &[u8], x: &[BigInt]) -> Result<Zeroizing<Vec<u8>>, Error> {
    Domain::of(&EncryptionKey::parse(key)?).file(x)
}

/// A user's ciphertext. The appliance sees the values.
pub fn encrypt(appliance: &dyn Appliance, key: Key, x: &[BigInt]) -> Result<Vec<u8>, Error> {
    let values = match key {
        Key::File(file) => values_file(file, x)?,
        Key::Stored(name) => {
            let details = Details::of(appliance, name, EncryptionKey::NAME)?;
            let mask_modulus = details.get::<u128>("mask_modulus")?.into();
            Domain { length: details.get("length")?, bound: details.get("bound")?, mask_modulus }.file(x)?
        }
    };
    let reply = appliance.call(paths::MIFE_ENCRYPT, Some(key), &[], &[&values])?;
    UserCiphertext::parse(&reply)?;
    Ok(reply.to_vec())
}

pub fn encrypt_on_host(key: &[u8], x: &[BigInt], random: &mut impl Random) -> Result<Vec<u8>, Error> {
    let key = EncryptionKey::parse(key)?;
    let (domain, n) = (Domain::of(&key), PublicKey::new(wire::integer(key.n))?);
    let (x, r) = (domain.residues(x)?, random.below(&(n.n() >> 2)));
    let powers = wire::integers(key.bases).par_iter().map(|base| base.modpow(&r, n.square())).collect();
    let masked = x.into_iter().zip(key.masks.iter()).map(|(x, u)| (x + wire::integer(u)) % &domain.mask_modulus);
    ciphertext(key.setup, key.user, &n, powers, masked)
}

/// From g^r and each h^r, and the masked values.
fn ciphertext(
    setup: SetupId,
    user: usize,
    key: &PublicKey,
    mut powers: Vec<BigUint>,
    masked: impl Iterator<Item = BigUint>,
) -> Result<Vec<u8>, Error> {
    powers[1..].iter_mut().zip(masked).for_each(|(power, w)| *power = (w * key.n() + 1u8) * &*power % key.square());
    let (n, elements) = (Packed::one(key.n()), Packed::new(&powers, key.square().bits()));
    Ok(UserCiphertext { setup, user, n: n.first(), elements: elements.all() }.write()?)
}

/// The inner product, from every user's ciphertext in any order.
pub fn decrypt(appliance: &dyn Appliance, key: Key, ciphertexts: &[&[u8]]) -> Result<BigInt, Error> {
    read_result(&appliance.call(paths::MIFE_DECRYPT, Some(key), &[], ciphertexts)?)
}

/// The integer that a decryption's reply stands for.
pub fn read_result(reply: &[u8]) -> Result<BigInt, Error> {
    let (modulus, mut values) = wire::read_residues(reply, Content::Integers)?;
    require!(values.len() == 1, "the appliance's reply does not fit the request");
    Ok(keys::centred(values.remove(0), &modulus))
}
