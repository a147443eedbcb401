//! Multi-input functional encryption for inner products: Abdalla et al.'s construction over the Paillier scheme of
//! Agrawal, Libert and Stehlé. Each round has its own masks and function keys.

mod master;
mod powers;
mod record;

pub use master::{MasterKey, Parameters};
use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use rayon::prelude::*;
pub use record::Record;
use record::Use;
use scotopic_paillier::files::{Content, EncryptionKey, Integers, UserCiphertext};
use scotopic_paillier::mife_masks::UserMasks;
use scotopic_paillier::routes as paths;
use scotopic_protocol::SetupId;
use scotopic_protocol::remote::Key;
use zeroize::Zeroizing;

use crate::details::Details;
use crate::error::{invalid, require};
use crate::random::Random;
use crate::wire::{self, Packed};
use crate::{Appliance, Error, PublicKey, keys};

/// What a user's values must keep to.
struct Domain {
    length: usize,
    bound: u64,
    mask_modulus: BigUint,
}

impl Domain {
    fn of(key: &EncryptionKey) -> Domain {
        Domain { length: key.length(), bound: key.bound, mask_modulus: wire::integer(key.mask_modulus) }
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

fn user_masks(key: &EncryptionKey) -> UserMasks {
    UserMasks::new(key.masks, key.length(), key.mask_modulus.bits())
}

fn masks_of_round(masks: &UserMasks, round: u64, modulus: &BigUint) -> Result<Vec<BigUint>, Error> {
    let bytes = masks.of_round(round).map_err(|error| invalid(error.message))?;
    let integers = Integers { size: bytes.len() / masks.length(), bytes: &bytes };
    Ok(integers.iter().map(|u| wire::integer(u) % modulus).collect())
}

/// What the record keeps of an encryption with a key's file.
fn use_of(key: &EncryptionKey, round: u64, x: &[BigInt]) -> Result<Use, Error> {
    Ok(Use::File(user_masks(key).tag(round, Packed::new(&Domain::of(key).residues(x)?, 1).all())))
}

/// A user's ciphertext for one round. The appliance sees the values, and the key.
pub fn encrypt(
    appliance: &dyn Appliance,
    key: Key,
    round: u64,
    x: &[BigInt],
    record: &Record,
) -> Result<Vec<u8>, Error> {
    let (values, used) = match key {
        Key::File(file) => (values_file(file, x)?, use_of(&EncryptionKey::parse(file)?, round, x)?),
        Key::Stored(name) => {
            let details = Details::of(appliance, name, EncryptionKey::NAME)?;
            let (length, bound, mask_modulus) =
                (details.get("length")?, details.get("bound")?, details.get("mask_modulus")?);
            (Domain { length, bound, mask_modulus }.file(x)?, Use::Stored)
        }
    };
    let reply = appliance.call(paths::MIFE_ENCRYPT, Some(key), &[(paths::ROUND, &round.to_string())], &[&values])?;
    require!(UserCiphertext::parse(&reply)?.round == round, "the appliance's reply does not fit the request");
    record.release(reply.to_vec(), used)
}

/// A user's ciphertext for one round.
pub fn encrypt_on_host(
    key: &[u8],
    round: u64,
    x: &[BigInt],
    record: &Record,
    random: &mut impl Random,
) -> Result<Vec<u8>, Error> {
    let key = EncryptionKey::parse(key)?;
    let (domain, n) = (Domain::of(&key), PublicKey::new(wire::integer(key.n))?);
    let (residues, masks) = (domain.residues(x)?, masks_of_round(&user_masks(&key), round, &domain.mask_modulus)?);
    let r = random.below(&(n.n() >> 2));
    let square = n.modulus();
    let powers = wire::integers(key.bases).par_iter().map(|base| square.power(base, &r, n.n().bits())).collect();
    let masked = residues.into_iter().zip(masks).map(|(x, u)| (x + u) % &domain.mask_modulus);
    record.release(ciphertext(key.setup, key.user, round, &n, powers, masked)?, use_of(&key, round, x)?)
}

/// From g^r and each h^r, and the masked values.
fn ciphertext(
    setup: SetupId,
    user: usize,
    round: u64,
    key: &PublicKey,
    mut powers: Vec<BigUint>,
    masked: impl Iterator<Item = BigUint>,
) -> Result<Vec<u8>, Error> {
    powers[1..].iter_mut().zip(masked).for_each(|(power, w)| *power = (w * key.n() + 1u8) * &*power % key.square());
    let (n, elements) = (Packed::one(key.n()), Packed::new(&powers, key.square().bits()));
    Ok(UserCiphertext { setup, user, round, n: n.first(), elements: elements.all() }.write()?)
}

/// The inner product, from every user's ciphertext of the key's round, in any order.
pub fn decrypt(appliance: &dyn Appliance, key: Key, ciphertexts: &[&[u8]]) -> Result<BigInt, Error> {
    read_result(&appliance.call(paths::MIFE_DECRYPT, Some(key), &[], ciphertexts)?)
}

/// The integer that a decryption's reply stands for.
pub fn read_result(reply: &[u8]) -> Result<BigInt, Error> {
    let (modulus, mut values) = wire::read_residues(reply, Content::Integers)?;
    require!(values.len() == 1, "the appliance's reply does not fit the request");
    Ok(keys::centred(values.remove(0), &modulus))
}
