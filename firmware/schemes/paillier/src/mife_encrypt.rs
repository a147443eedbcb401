//! One user's encryption for multi-input inner products.

use alloc::boxed::Box;
use alloc::string::ToString;
use alloc::vec::Vec;
use alloc::{format, vec};

use scotopic_compute::{Bytes, Cores, Error, Key, Limbs, Request};
use scotopic_protocol::SetupId;
use scotopic_wide::integer::{Integer as _, is_below, shift_down};
use scotopic_wide::{Array, Exponents, Ring, Work};
use zeroize::Zeroizing;

use crate::body::{check_below, residues, same_modulus};
use crate::files::{Content, EncryptionKey, Integer, Integers, UserCiphertext};
use crate::group::{Group, encode};

struct Encryptor {
    setup: SetupId,
    user: usize,
    group: Group,
    teeth: [Array; 4],
    mask_modulus: [u8; 16],
    /// Modulo L.
    masking: Ring,
    masks: Array,
}

pub async fn load(cores: Cores, file: Bytes) -> Result<Key, Error> {
    let EncryptionKey { setup, user, users, bound, n, mask_modulus: l, bases, masks } = EncryptionKey::parse(&file)?;
    check_below(masks, l).map_err(|_| Error::refused("bad_key", "one of the key's masks is not below L"))?;
    let (group, masking) = (Group::new(&cores, n).await?, Ring::new(&cores, l.0, l.bits()).await?);
    group.ring.reserve(&cores, 3 * bases.count())?;
    let bases = group.import(&cores, bases).await.map_err(|error| match error.code {
        "bad_ciphertext" => Error::refused("bad_key", "one of the key's bases is not below N^2 and coprime to N"),
        _ => error,
    })?;
    let teeth = group.ring.teeth(&cores, &bases, n.bits() - 2).await?;
    let masks = masking.import(&cores, masks.count(), l.bits(), |index| masks.get(index).0).await?;
    let mask_modulus = core::array::from_fn(|i| l.0[i]);
    let details = vec![
        ("bits", n.bits().to_string()),
        ("users", users.to_string()),
        ("length", masks.count().to_string()),
        ("user", user.to_string()),
        ("bound", bound.to_string()),
        ("mask_modulus", u128::from_le_bytes(mask_modulus).to_string()),
    ];
    let bytes = group.bytes() + teeth.len() * bases.bytes() + masking.bytes() + masks.bytes();
    Ok(Key { value: Box::new(Encryptor { setup, user, group, teeth, mask_modulus, masking, masks }), bytes, details })
}

/// Uniform from zero to N/4. The number of tries says nothing of the result.
fn draw_exponent(cores: &Cores, group: &Group) -> Zeroizing<Vec<u8>> {
    let (bits, mut quarter) = (group.n().bits() - 2, Limbs::zeroed(group.ring.digit_limbs()));
    group.n().0.copy_to(&mut quarter);
    shift_down(&mut quarter, 2);
    let mut exponent = Zeroizing::new(vec![0; Integers::size_for(bits)]);
    loop {
        cores.random().fill(&mut exponent[..bits.div_ceil(8)]);
        exponent[bits.div_ceil(8) - 1] >>= bits.next_multiple_of(8) - bits;
        if !is_below(&*quarter, &exponent[..]) {
            return exponent;
        }
    }
}

pub async fn run(cores: Cores, request: Request) -> Result<Vec<u8>, Error> {
    let Encryptor { setup, user, group, teeth, mask_modulus, masking, masks } = request.key()?;
    let (x, length, ring) = (residues(&request.body, Content::Integers)?, masks.count(), &group.ring);
    same_modulus(x.modulus, Integer(mask_modulus))?;
    if x.values.count() != length {
        let message = format!("there are {} values, and the key is for {length}", x.values.count());
        return Err(Error::refused("wrong_dimension", message));
    }
    ring.reserve(&cores, 2 * length)?;

    let [_, other] = masking.slots();
    let mask = |work: &mut Work, index, result| {
        work.import(x.values.get(index).0, x.modulus.bits(), result);
        work.load(other, masks.get(index));
        work.add(result, other, result);
        work.export(result);
    };
    let masked = masking.elements(&cores, length, mask).await?;

    let (exponent, n, [_, other]) = (draw_exponent(&cores, group), group.n(), ring.slots());
    let powers = ring.comb(&cores, teeth, Exponents::single(&exponent, n.bits() - 2)).await?;
    let combine = |work: &mut Work, index: usize, result| {
        work.load(result, powers.get(index));
        if index > 0 {
            encode(work, masked.get(index - 1), other);
            work.multiply(result, other, result);
        }
        work.export(result);
    };
    let size = Integers::size_for(2 * n.bits());
    let bytes = &ring.elements(&cores, length + 1, combine).await?.to_bytes(size);
    Ok(UserCiphertext { setup: *setup, user: *user, n, elements: Integers { size, bytes } }.write()?)
}
