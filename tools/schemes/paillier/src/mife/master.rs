//! The authority: set-up, users' keys and function keys.

use std::sync::OnceLock;

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_traits::{One, ToPrimitive};
use rayon::prelude::*;
use scotopic_paillier::files::{EncryptionKey, FunctionKey, MaskSource, Scalars, UserCiphertext};
use scotopic_paillier::limits::{MAX_ELEMENTS, MAX_KEY_EXPONENT_BITS, MAX_LENGTH, MAX_USERS};
use scotopic_paillier::mife_masks::UserMasks;
use scotopic_protocol::{SetupId, named, within};
use zeroize::Zeroizing;

use super::powers::Powers;
use super::{Domain, masks_of_round};
use crate::error::{invalid, require};
use crate::keys::centred;
use crate::primes::{self, Flavor};
use crate::random::{Random, TAIL_BITS};
use crate::wire::{self, Packed};
use crate::{Error, PublicKey, host_file};

/// 2^4 is above the square root of any security parameter up to 256.
const ROOT_LAMBDA_BITS: u64 = 4;
/// L is 2 to this times as large as the results need, so that a masked value all but never wraps.
const HEADROOM_BITS: u64 = 64;
const SEED_BITS: u64 = 256;
/// In version 1 each user has fixed masks in the place of a seed, and L has no headroom.
const VERSION: u16 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parameters {
    pub users: usize,
    /// Values of each user.
    pub length: usize,
    /// The largest magnitude of a value.
    pub bound: u64,
    /// The largest magnitude of a weight.
    pub weight_bound: u64,
}

impl Parameters {
    fn check(&self) -> Result<(), Error> {
        within("the number of users", self.users, 1, MAX_USERS)?;
        within("the number of a user's values", self.length, 1, MAX_LENGTH)?;
        within(
            "the number of users times one more than their length",
            self.users * (self.length + 1),
            1,
            MAX_ELEMENTS,
        )?;
        require!((1..1 << 31).contains(&self.weight_bound), "the bound on weights must be at least 1 and below 2^31");
        require!(self.bound > 0, "the bound on values must be at least 1");
        Ok(())
    }
}

/// It decrypts everything.
pub struct MasterKey {
    version: u16,
    setup: SetupId,
    parameters: Parameters,
    key: PublicKey,
    factors: [BigUint; 2],
    g: BigUint,
    /// s, user by user.
    secrets: Vec<BigInt>,
    /// Each user's seed, or in version 1 each user's masks.
    masking: Vec<BigUint>,
    powers: OnceLock<Powers>,
}

/// sigma is 2 to this, which is above sqrt(lambda) N^2.5.
fn sigma_bits(key: &PublicKey) -> u64 {
    (5 * key.n().bits()).div_ceil(2) + ROOT_LAMBDA_BITS
}

impl MasterKey {
    pub const NAME: &'static str = "mife-master-key";

    /// With an N of `bits` bits.
    pub fn generate(bits: usize, parameters: Parameters, random: &mut impl Random) -> Result<MasterKey, Error> {
        parameters.check()?;
        let factors = primes::pair(bits, Flavor::Safe, random)?;
        let (key, count) = (PublicKey::new(&factors[0] * &factors[1])?, parameters.users * parameters.length);
        Ok(MasterKey {
            version: VERSION,
            setup: SetupId(random.r#gen()),
            g: key.modulus().power(&random.below(key.square()), &(key.n() << 1), 0),
            secrets: (0..count).map(|_| random.gaussian(sigma_bits(&key))).collect(),
            masking: (0..parameters.users).map(|_| random.bits(SEED_BITS)).collect(),
            powers: OnceLock::new(),
            parameters,
            key,
            factors,
        })
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<MasterKey, Error> {
        let (version, setup, body) = named::open_up_to(bytes, MasterKey::NAME, VERSION)?;
        let ([users, length, low, high, weight_bound], [p, q, g, secrets, masking]) =
            host_file::read_body(bytes, body, MAX_KEY_EXPONENT_BITS)?;
        let bound = u64::from(high) << 32 | u64::from(low);
        let parameters =
            Parameters { users: users as usize, length: length as usize, bound, weight_bound: weight_bound.into() };
        parameters.check()?;
        let count = parameters.users * parameters.length;
        let expected = [count, if version == 1 { count } else { parameters.users }];
        require!([secrets.count(), masking.count()] == expected, "the file is malformed: it lacks a user's secrets");
        let [p, q, g] = [p, q, g].map(|field| wire::integer(field.get(0)));
        let key = PublicKey::new(&p * &q)?;
        let secrets: Vec<_> = secrets.iter().map(|secret| BigInt::from_signed_bytes_le(secret.0)).collect();
        let masking = wire::integers(masking);
        let is_sound = p.bits().abs_diff(q.bits()) <= 1
            && p.gcd(&q).is_one()
            && g < *key.square()
            && wire::bits(&secrets) <= sigma_bits(&key) + TAIL_BITS;
        let master = MasterKey {
            version,
            setup,
            parameters,
            key,
            factors: [p, q],
            g,
            secrets,
            masking,
            powers: OnceLock::new(),
        };
        let largest = master.largest_masking();
        require!(
            is_sound && master.masking.iter().all(|each| *each <= largest),
            "the file is malformed: a secret is out of its range"
        );
        Ok(master)
    }

    pub fn to_bytes(&self) -> Result<Zeroizing<Vec<u8>>, Error> {
        let Parameters { users, length, bound, weight_bound } = self.parameters;
        let counts = [users as u32, length as u32, bound as u32, (bound >> 32) as u32, weight_bound as u32];
        let [p, q, g] = [&self.factors[0], &self.factors[1], &self.g].map(Packed::one);
        let secrets = Packed::signed(&self.secrets, sigma_bits(&self.key) + TAIL_BITS);
        let masking = Packed::new(&self.masking, self.largest_masking().bits());
        host_file::write(MasterKey::NAME, self.version, self.setup, &counts, &[p, q, g, secrets, masking])
    }

    pub fn parameters(&self) -> Parameters {
        self.parameters
    }

    /// N.
    pub fn modulus(&self) -> &PublicKey {
        &self.key
    }

    /// L. It is odd, and above twice the largest result.
    pub fn mask_modulus(&self) -> BigUint {
        let Parameters { users, length, bound, weight_bound } = self.parameters;
        let span = BigUint::from(bound) * weight_bound * (2 * users * length);
        (span << if self.version == 1 { 0 } else { HEADROOM_BITS }) + 1u8
    }

    fn largest_masking(&self) -> BigUint {
        (if self.version == 1 { self.mask_modulus() } else { BigUint::one() << SEED_BITS }) - 1u8
    }

    /// A user's s, and part of `masking`.
    fn of_user(&self, user: usize) -> Result<(&[BigInt], Packed), Error> {
        let Parameters { users, length, .. } = self.parameters;
        let (user, each) = (within("the user's number", user, 0, users - 1)?, self.masking.len() / users);
        let masking = Packed::new(&self.masking[user * each..][..each], self.largest_masking().bits());
        Ok((&self.secrets[user * length..][..length], masking))
    }

    fn source<'a>(&self, masking: &'a Packed) -> Result<MaskSource<'a>, Error> {
        let seed = || masking.first().0.first_chunk().map(MaskSource::Seed).ok_or_else(|| invalid("a seed is short"));
        if self.version == 1 { Ok(MaskSource::Fixed(masking.all())) } else { seed() }
    }

    /// A user's s, and u in this round.
    fn in_round(&self, user: usize, round: u64) -> Result<(&[BigInt], Vec<BigUint>), Error> {
        let ((secrets, masking), modulus) = (self.of_user(user)?, self.mask_modulus());
        let masks = UserMasks::new(self.source(&masking)?, secrets.len(), modulus.bits() as usize);
        Ok((secrets, masks_of_round(&masks, round, &modulus)?))
    }

    /// g^r, and then each g^(s r).
    fn powers(&self, secrets: &[BigInt], r: &BigInt) -> Vec<BigUint> {
        let powers = self.powers.get_or_init(|| Powers::new(&self.g, &self.factors));
        rayon::iter::once(&BigInt::one()).chain(secrets).map(|secret| powers.power(&(secret * r))).collect()
    }

    /// The file with which a user, counted from zero, encrypts.
    pub fn user_key(&self, user: usize) -> Result<Zeroizing<Vec<u8>>, Error> {
        let ((secrets, masking), Parameters { users, bound, .. }) = (self.of_user(user)?, self.parameters);
        let bases = Packed::new(&self.powers(secrets, &BigInt::one()), self.key.square().bits());
        let (n, l) = (Packed::one(self.key.n()), Packed::one(&self.mask_modulus()));
        let (n, mask_modulus, bases, masks) = (n.first(), l.first(), bases.all(), self.source(&masking)?);
        Ok(EncryptionKey { setup: self.setup, user, users, bound, n, mask_modulus, bases, masks }.write()?.into())
    }

    /// The ciphertext that this user's key would give, many times faster. It keeps no record of rounds.
    pub fn encrypt(&self, user: usize, round: u64, x: &[BigInt], random: &mut impl Random) -> Result<Vec<u8>, Error> {
        let ((secrets, masks), Parameters { length, bound, .. }) = (self.in_round(user, round)?, self.parameters);
        let domain = Domain { length, bound, mask_modulus: self.mask_modulus() };
        let masked = domain.residues(x)?.into_iter().zip(masks).map(|(x, u)| (x + u) % &domain.mask_modulus);
        let powers = self.powers(secrets, &random.below(&(self.key.n() >> 2)).into());
        super::ciphertext(self.setup, user, round, &self.key, powers, masked)
    }

    /// A user's values, as the authority can read them.
    pub fn open(&self, ciphertext: UserCiphertext) -> Result<Vec<BigInt>, Error> {
        let ((secrets, masks), elements) =
            (self.in_round(ciphertext.user, ciphertext.round)?, wire::integers(ciphertext.elements));
        let fits = ciphertext.setup == self.setup && elements.len() == secrets.len() + 1;
        require!(fits, "the ciphertext is from another set-up");
        let (n, square, modulus) = (self.key.n(), self.key.square(), self.mask_modulus());
        let order = BigInt::from((&self.factors[0] >> 1) * (&self.factors[1] >> 1));
        let secretly = self.key.modulus();
        let value = |((c, s), u): ((&BigUint, &BigInt), &BigUint)| {
            let blinding = secretly.power(&elements[0], (-s).mod_floor(&order).magnitude(), n.bits());
            let (w, one) = (blinding * c % square).div_rem(n);
            require!(one.is_one() && w < modulus, "the ciphertext is damaged");
            Ok(centred((w + &modulus - u) % &modulus, &modulus))
        };
        elements[1..].par_iter().zip(secrets).zip(&masks).map(value).collect()
    }

    /// The file that gives the inner product with these weights, user by user, of one round's values.
    pub fn function_key(&self, round: u64, y: &[BigInt]) -> Result<Zeroizing<Vec<u8>>, Error> {
        let Parameters { users, length, weight_bound, .. } = self.parameters;
        require!(
            y.len() == users * length,
            "wrong dimension: {} weights are not {length} for each of {users} users",
            y.len()
        );
        let weight = |(index, y): (usize, &BigInt)| {
            let (user, place, is_within) = (index / length, index % length, *y.magnitude() <= weight_bound.into());
            require!(
                is_within,
                "user {user}'s weight {place} is out of bounds: its magnitude may be at most {weight_bound}"
            );
            Ok(y.to_i32().unwrap_or_default().to_le_bytes())
        };
        let weights = y.iter().enumerate().map(weight).collect::<Result<Vec<_>, _>>()?;

        let dot = |(s, y): (&[BigInt], &[BigInt])| s.iter().zip(y).map(|(s, y)| s * y).sum();
        let exponents: Vec<BigInt> = self.secrets.chunks(length).zip(y.chunks(length)).map(dot).collect();
        // The length of the exponents is public, so it follows from the weights and not from the secrets.
        let sizes = y.chunks(length).map(|row| row.iter().map(BigInt::magnitude).sum::<BigUint>().bits());
        let bits = sigma_bits(&self.key) + TAIL_BITS + sizes.max().unwrap_or(0);
        let modulus = self.mask_modulus();
        let mut z = BigInt::ZERO;
        for (user, y) in y.chunks(length).enumerate() {
            z += self.in_round(user, round)?.1.into_iter().zip(y).map(|(u, y)| y * BigInt::from(u)).sum::<BigInt>();
        }
        let z = Packed::new(&[z.mod_floor(&modulus.clone().into()).magnitude()], modulus.bits());

        let (n, l, exponents) = (Packed::one(self.key.n()), Packed::one(&modulus), Packed::signed(&exponents, bits));
        let exponents = Scalars { bits: bits as usize, signed: true, values: exponents.all() };
        let (n, mask_modulus, mask) = (n.first(), l.first(), z.first());
        Ok(FunctionKey { setup: self.setup, round, n, mask_modulus, mask, exponents, weights: &weights }
            .write()?
            .into())
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use rand::SeedableRng;
    use rand::rngs::StdRng;

    use super::*;

    #[test]
    fn a_set_up_has_the_schemes_real_parameters() {
        let parameters = Parameters { users: 8, length: 4, bound: 100, weight_bound: 9 };
        let master = MasterKey::generate(1024, parameters, &mut StdRng::seed_from_u64(1)).unwrap();
        let (n, square, [p, q]) = (master.key.n(), master.key.square(), &master.factors);
        // The 2N-th residues are the group of order p'q', and g generates it.
        let is_killed = |order: BigUint| master.g.modpow(&order, square).is_one();
        assert!(is_killed((p >> 1) * (q >> 1)) && !is_killed(p >> 1) && !is_killed(q >> 1));
        let variance = master.secrets.iter().map(|s| s.magnitude().pow(2)).sum::<BigUint>() / master.secrets.len();
        assert!(variance > n.pow(5) * 128u8);
        assert!(master.mask_modulus() > BigUint::from(2u32 * 8 * 4 * 100 * 9) << 64);

        let key = master.user_key(7).unwrap();
        let bases = wire::integers(EncryptionKey::parse(&key).unwrap().bases);
        let inverse = master.g.modinv(square).unwrap();
        for (h, s) in bases[1..].iter().zip(&master.secrets[28..]) {
            assert_eq!(*h, if *s < 0.into() { &inverse } else { &master.g }.modpow(s.magnitude(), square));
        }
        assert_eq!(MasterKey::from_bytes(&master.to_bytes().unwrap()).unwrap().user_key(7).unwrap(), key);

        // No mask serves twice, and a function key has neither them nor a seed.
        let rounds = [0, 1, 1 << 32].into_iter().flat_map(|round| (0..8).map(move |user| (user, round)));
        let masks = BTreeSet::from_iter(rounds.flat_map(|(user, round)| master.in_round(user, round).unwrap().1));
        assert_eq!(masks.len(), 3 * 8 * 4);
        let function = master.function_key(1, &vec![1.into(); 32]).unwrap();
        for secret in masks.iter().chain(&master.masking).map(BigUint::to_bytes_le) {
            assert!(secret.len() > 8 && !function.windows(secret.len()).any(|part| part == secret));
        }
    }
}
