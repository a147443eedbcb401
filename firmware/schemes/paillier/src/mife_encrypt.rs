//! One user's encryption for multi-input inner products.

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use alloc::{format, vec};

use scotopic_compute::{Bytes, Claim, Cores, Error, Key, Limbs, Request};
use scotopic_protocol::SetupId;
use scotopic_secret::reveal;
use scotopic_wide::integer::{Integer as _, is_below, shift_down};
use scotopic_wide::{Array, Exponents, Ring, Work};
use zeroize::Zeroizing;

use crate::body::{check_below, residues, same_modulus};
use crate::files::{Content, EncryptionKey, Integer, Integers, MaskSource, UserCiphertext};
use crate::group::{Group, encode};
use crate::mife_masks::{UserMasks, fingerprint};

/// The parameter that names the round.
pub const ROUND: &str = "round";

struct Encryptor {
    setup: SetupId,
    user: usize,
    group: Group,
    teeth: [Array; 4],
    mask_modulus: Vec<u8>,
    /// Modulo L.
    masking: Ring,
    masks: UserMasks,
}

/// For a public integer above zero.
fn decimal(integer: Integer) -> String {
    let (mut rest, mut digits) = (integer.trimmed().to_vec(), Vec::new());
    while rest.iter().any(|&byte| byte != 0) {
        digits.push(rest.iter_mut().rev().fold(0, |carry, byte| {
            let both = u16::from_le_bytes([*byte, carry]);
            *byte = (both / 10) as u8;
            (both % 10) as u8
        }));
    }
    digits.iter().rev().map(|digit| char::from(b'0' + digit)).collect()
}

pub async fn load(cores: Cores, file: Bytes) -> Result<Key, Error> {
    let key @ EncryptionKey { setup, user, users, bound, n, mask_modulus: l, bases, masks } =
        EncryptionKey::parse(&file)?;
    if let MaskSource::Fixed(masks) = masks {
        check_below(masks, l).map_err(|_| Error::unprocessable("bad_key", "one of the key's masks is not below L"))?;
    }
    let (group, masking) = (Group::new(&cores, n).await?, Ring::new(&cores, l.0, l.bits()).await?);
    group.ring.reserve(&cores, 3 * bases.count())?;
    let bases = group.import(&cores, bases).await.map_err(|error| match error.code {
        "bad_ciphertext" => Error::unprocessable("bad_key", "one of the key's bases is not below N^2 and coprime to N"),
        _ => error,
    })?;
    let teeth = group.ring.teeth(&cores, &bases, n.bits() - 2).await?;
    let (masks, mask_modulus) =
        (UserMasks::new(masks, key.length(), l.bits()), l.0[..Integers::size_for(l.bits())].into());
    let details = vec![
        ("bits", n.bits().to_string()),
        ("users", users.to_string()),
        ("length", key.length().to_string()),
        ("user", user.to_string()),
        ("bound", bound.to_string()),
        ("mask_modulus", decimal(l)),
        Claim::detail(fingerprint(setup, n, user)),
    ];
    let bytes = group.bytes() + teeth.len() * bases.bytes() + masking.bytes() + masks.bytes();
    Ok(Key::new(Encryptor { setup, user, group, teeth, mask_modulus, masking, masks }, bytes, details))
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
        if !reveal(is_below(&*quarter, &exponent[..])) {
            return exponent;
        }
    }
}

pub async fn run(cores: Cores, request: Request) -> Result<Vec<u8>, Error> {
    let Encryptor { setup, user, group, teeth, mask_modulus, masking, masks } = request.key()?;
    let (x, length, ring) = (residues(&request.body, Content::Integers)?, masks.length(), &group.ring);
    same_modulus(x.modulus, Integer(mask_modulus))?;
    if x.values.count() != length {
        let message = format!("there are {} values, and the key is for {length}", x.values.count());
        return Err(Error::unprocessable("wrong_dimension", message));
    }
    ring.reserve(&cores, 2 * length)?;
    let round = request.parameters.number(ROUND)?.unwrap_or(0);
    let drawn = masks.of_round(round)?;
    let u = Integers { size: drawn.len() / length, bytes: &drawn };
    cores.claim(Claim { key: fingerprint(*setup, group.n(), *user), round, tag: masks.tag(round, x.values) });

    let [_, other] = masking.slots();
    let mask = |work: &mut Work, index, result| {
        work.import(x.values.get(index).0, x.modulus.bits(), result);
        work.import(u.get(index).0, masks.bits(), other);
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
    Ok(UserCiphertext { setup: *setup, user: *user, round, n, elements: Integers { size, bytes } }.write()?)
}
