//! Decryption of a multi-input inner product.
//!
//! The users' elements to their weights, over each user's first element to its exponent, make 1 + m N.
//! m is the inner product of the weights with the masked values. It is signed and far smaller than N, and
//! the result is m - z modulo L.

use alloc::string::ToString;
use alloc::vec::Vec;
use alloc::{format, vec};

use scotopic_compute::{Bytes, Cores, Error, Key, Limbs, Request};
use scotopic_protocol::{SetupId, file};
use scotopic_secret::reveal;
use scotopic_wide::integer::{are_equal, shift_down};
use scotopic_wide::{Array, Exponents, Ring, Weights, Work};
use zeroize::Zeroizing;

use crate::body::{exponents, reply, same_modulus};
use crate::files::{Content, FunctionKey, Integer, Integers, UserCiphertext};
use crate::group::Group;

struct Decryptor {
    setup: SetupId,
    round: u64,
    users: usize,
    length: usize,
    group: Group,
    /// The weights are this much too large, so that none is negative.
    lift: u32,
    weights: Weights,
    exponents: Zeroizing<Vec<u8>>,
    exponent_bits: usize,
    is_signed: bool,
    /// The digits 0 and (N - 1)/2. Adding them makes a negative m positive.
    half: Limbs,
    mask_modulus: Vec<u8>,
    /// Modulo L.
    masking: Ring,
    /// -z - (N - 1)/2.
    unmask: Array,
}

pub async fn load(cores: Cores, file: Bytes) -> Result<Key, Error> {
    let key @ FunctionKey { setup, round, n, mask_modulus: l, mask, .. } = FunctionKey::parse(&file)?;
    let (users, length, stored) = (key.users(), key.length(), exponents(key.exponents));
    if !reveal(scotopic_wide::integer::is_below(mask.0, l.0)) {
        return Err(Error::unprocessable("bad_key", "the key's mask is not below L"));
    }
    let (group, masking) = (Group::new(&cores, n).await?, Ring::new(&cores, l.0, l.bits()).await?);
    cores.reserve(2 * file.len())?;
    let signed = key.weights.iter().map(|&weight| i32::from_le_bytes(weight));
    let lift = signed.clone().fold(0, i32::min).unsigned_abs();
    let weights = Weights::new(signed.map(|weight| lift.wrapping_add_signed(weight)));

    let digit = group.ring.digit_limbs();
    let mut half = Limbs::zeroed(2 * digit);
    half[digit..].copy_from_slice(group.ring.n());
    shift_down(&mut half[digit..], 1);
    let [_, other] = masking.slots();
    let unmask = masking.elements(&cores, 1, |work, _, result| {
        work.import(&half[digit..], n.bits(), result);
        work.import(mask.0, l.bits(), other);
        work.add(result, other, result);
        work.negate(result);
    });
    let unmask = unmask.await?;

    let bytes = group.bytes() + weights.bytes() + stored.bytes.len() + size_of_val(&*half) + masking.bytes();
    let details = vec![
        ("bits", n.bits().to_string()),
        ("users", users.to_string()),
        ("length", length.to_string()),
        ("round", round.to_string()),
    ];
    let decryptor = Decryptor {
        setup,
        round,
        users,
        length,
        group,
        lift,
        weights,
        exponents: Zeroizing::new(stored.bytes.into()),
        exponent_bits: stored.bits,
        is_signed: key.exponents.signed,
        half,
        mask_modulus: l.0[..Integers::size_for(l.bits())].into(),
        masking,
        unmask,
    };
    Ok(Key::new(decryptor, bytes, details))
}

impl Decryptor {
    /// Each user's elements, in the users' order.
    fn gather<'a>(&self, mut body: &'a [u8]) -> Result<Vec<Integers<'a>>, Error> {
        let mut found = vec![None; self.users];
        while !body.is_empty() {
            let (_, first, rest) = file::split(body)?;
            let UserCiphertext { setup, user, round, n, elements } = UserCiphertext::parse(first)?;
            let refused = |code, fault: &str| Error::unprocessable(code, format!("user {user}'s ciphertext {fault}"));
            if setup.conflicts_with(self.setup) {
                return Err(refused("wrong_key", "belongs to another set-up"));
            }
            same_modulus(n, self.group.n())?;
            if round != self.round {
                return Err(refused(
                    "wrong_round",
                    &format!("is of round {round}, and the key is for round {}", self.round),
                ));
            }
            if elements.count() != self.length + 1 {
                let fault = format!("has {} values, and the key is for {}", elements.count() - 1, self.length);
                return Err(refused("wrong_dimension", &fault));
            }
            self.group.check_range(elements).map_err(|error| error.about(&format!("user {user}")))?;
            match found.get_mut(user) {
                Some(place @ None) => *place = Some(elements),
                Some(_) => return Err(refused("wrong_dimension", "is there twice")),
                None => return Err(refused("wrong_dimension", &format!("is beyond the key's {} users", self.users))),
            }
            body = rest;
        }
        let missing = |user| Error::unprocessable("missing_user", format!("user {user}'s ciphertext is missing"));
        found.into_iter().enumerate().map(|(user, elements)| elements.ok_or_else(|| missing(user))).collect()
    }

    /// Three elements whose product is 1 + m N.
    async fn factors(&self, cores: &Cores, ciphertexts: &[Integers<'_>]) -> Result<Array, Error> {
        let Decryptor { users, length, ref group, .. } = *self;
        let (ring, element) = (&group.ring, |index: usize| ciphertexts[index / length].get(1 + index % length).0);
        let products = ring.weighted_product(cores, &self.weights, element).await?;
        let firsts = ring.import(cores, users, 2 * group.n().bits(), |user| ciphertexts[user].get(0).0).await?;
        // This also checks that every element is coprime to N.
        let inverses = group.invert(cores, &Array::of(firsts.iter().chain([products.get(1)]))).await?;

        let (lift, all) = (u64::from(self.lift).to_le_bytes(), Array::of(inverses.iter().skip(users)));
        let lift = Exponents::single(&lift, self.lift.checked_ilog2().unwrap_or(0) as usize + 1);
        let lowered = ring.powers(cores, &all, None, lift).await?;
        let (bits, size, bytes) = (self.exponent_bits, self.exponents.len() / users, &self.exponents[..]);
        let (bases, signs) = (Array::of(inverses.iter().take(users)), self.is_signed.then_some(&firsts));
        let opened = ring.power_products(cores, &bases, signs, Exponents { bits, size, bytes }).await?;
        Ok(Array::of([products.get(0), lowered.get(0), opened.get(0)].into_iter()))
    }
}

pub async fn run(cores: Cores, request: Request) -> Result<Vec<u8>, Error> {
    let key @ Decryptor { group, masking, .. } = request.key()?;
    let (ring, [_, second, third]) = (&group.ring, group.ring.slots());
    ring.reserve(&cores, 3 * key.users)?;
    let factors = key.factors(&cores, &key.gather(&request.body)?).await?;
    let open = |work: &mut Work, _, result| {
        [result, second, third].into_iter().zip(factors.iter()).for_each(|(slot, factor)| work.load(slot, factor));
        [second, third].into_iter().for_each(|factor| work.multiply(result, factor, result));
        work.reveal(result);
        work.load(second, &key.half);
        work.add(result, second, result);
    };
    let digits = ring.elements(&cores, 1, open).await?;
    let (low, high) = digits.get(0).split_at(ring.digit_limbs());
    if !reveal(are_equal(low, &[1u64][..])) {
        return Err(Error::unprocessable(
            "bad_ciphertext",
            "a ciphertext was not made with this set-up's key for its user",
        ));
    }

    let [_, other] = masking.slots();
    let unmask = |work: &mut Work, _, result| {
        work.import(high, group.n().bits(), result);
        work.load(other, key.unmask.get(0));
        work.add(result, other, result);
        work.export(result);
    };
    reply(Content::Integers, Integer(&key.mask_modulus), &masking.elements(&cores, 1, unmask).await?)
}
