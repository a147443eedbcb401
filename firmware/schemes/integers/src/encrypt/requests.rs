//! From a key's file to an [`Encryptor`], and from a file of bits to their ciphertexts.

use alloc::string::ToString;
use alloc::vec;
use alloc::vec::Vec;

use scotopic_compute::{Bytes, Cores, Error, Key, Request, limbs};

use super::{Coins, Encryptor};
use crate::Variant;
use crate::files::{Ciphertext, Plaintext, PublicKey, size_for};

pub async fn load(cores: Cores, variant: Variant, file: Bytes) -> Result<Key, Error> {
    let encryptor = Encryptor::load(&cores, &PublicKey::parse(variant, &file)?).await?;
    let group = encryptor.origin.group;
    let details = vec![("group", group.name.into()), ("modulus_bits", group.modulus_bits.to_string())];
    let bytes = encryptor.bytes();
    Ok(Key::new(encryptor, bytes, details))
}

pub async fn run(cores: Cores, request: Request) -> Result<Vec<u8>, Error> {
    let (key, Plaintext(plaintext)) = (request.key::<Encryptor>()?, Plaintext::parse(&request.body)?);
    let (origin, size) = (key.origin, size_for(key.origin.group.modulus_bits));
    let length = Ciphertext::check_count(origin.group, plaintext.len())? * size;
    cores.reserve(key.working_bytes(&cores) + 2 * length)?;
    let mut integers = Vec::with_capacity(length);
    for &bit in plaintext {
        let ciphertext = key.encrypt(&cores, &Coins::draw(cores.random(), origin.group, bit)).await?;
        limbs::append(&mut integers, &ciphertext, size);
    }
    Ok(Ciphertext { origin, integers: &integers }.write()?)
}
