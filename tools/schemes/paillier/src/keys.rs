//! Paillier's keys, with g = N + 1, and what their holders compute for themselves.

use crypto_bigint::BoxedUint;
use num_bigint::{BigInt, BigUint};
use num_integer::Integer as _;
use num_traits::{One, Zero};
use rayon::prelude::*;
use scotopic_paillier::files;
use scotopic_paillier::limits::{MAX_N_BITS, MIN_N_BITS};
use scotopic_protocol::remote::Key;
use scotopic_protocol::within;
use zeroize::Zeroizing;

use crate::details::Details;
use crate::error::{invalid, require};
use crate::primes::{self, Flavor};
use crate::random::Random;
use crate::secret::{Halves, Modulus, fixed};
use crate::square::Square;
use crate::wire::{self, Packed};
use crate::{Appliance, Error};

pub const DEFAULT_BITS: usize = 2048;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PublicKey {
    n: BigUint,
    square: BigUint,
}

impl PublicKey {
    pub fn new(n: BigUint) -> Result<PublicKey, Error> {
        within("the length of N in bits", n.bits() as usize, MIN_N_BITS, MAX_N_BITS)?;
        require!(n.is_odd(), "the modulus is even, and must be odd");
        Ok(PublicKey { square: &n * &n, n })
    }

    /// The one that belongs to a private key.
    pub fn of(key: Key, appliance: &dyn Appliance) -> Result<PublicKey, Error> {
        match key {
            Key::File(file) => PublicKey::new(wire::integer(files::PrivateKey::parse(file)?.n)),
            Key::Stored(name) => {
                let n: String = Details::of(appliance, name, files::PrivateKey::NAME)?.get("n")?;
                PublicKey::new(BigUint::parse_bytes(n.as_bytes(), 16).unwrap_or_default())
            }
        }
    }

    pub fn n(&self) -> &BigUint {
        &self.n
    }

    pub fn square(&self) -> &BigUint {
        &self.square
    }

    /// N^2, for work with secrets.
    pub(crate) fn modulus(&self) -> Modulus {
        Modulus::new(&self.square).expect("N is odd")
    }

    pub fn fingerprint(&self) -> [u8; 32] {
        files::fingerprint(Packed::one(&self.n).first())
    }

    pub(crate) fn fingerprint_hex(&self) -> String {
        format!("{:064x}", BigUint::from_bytes_be(&self.fingerprint()))
    }

    /// A warning, if N is shorter than the default.
    pub fn weakness(&self) -> Option<String> {
        let bits = self.n.bits();
        (bits < DEFAULT_BITS as u64).then(|| format!("N has {bits} bits, and fewer than {DEFAULT_BITS} are not safe"))
    }

    /// The largest magnitude that a plaintext stands for, as in python-paillier. The middle third of the
    /// residues stands for nothing, and so shows some overflows.
    pub fn largest(&self) -> BigUint {
        &self.n / 3u8 - 1u8
    }

    pub fn residue(&self, value: &BigInt) -> BigUint {
        value.mod_floor(&self.n.clone().into()).into_parts().1
    }

    /// The integer that a plaintext stands for.
    pub fn signed(&self, plaintext: BigUint) -> Result<BigInt, Error> {
        let value = centred(plaintext, &self.n);
        match *value.magnitude() <= self.largest() {
            true => Ok(value),
            false => Err(Error::Overflow("a plaintext stands for no number; it wrapped, or the key is wrong".into())),
        }
    }

    /// Whether a ciphertext is coprime to N is left to whoever computes with it.
    pub(crate) fn check(&self, ciphertexts: &[BigUint]) -> Result<(), Error> {
        for (index, ciphertext) in ciphertexts.iter().enumerate() {
            require!(!ciphertext.is_zero(), "ciphertext {index} is zero");
            require!(*ciphertext < self.square, "ciphertext {index} is not below N^2; is it for another key?");
        }
        Ok(())
    }

    /// On the host.
    pub fn encrypt(&self, plaintexts: &[BigUint], random: &mut impl Random) -> Vec<BigUint> {
        let bare = Vec::from_iter(plaintexts.iter().map(|m| self.bare(m)));
        self.rerandomise(&bare, random)
    }

    /// A plaintext's ciphertext, with no randomness.
    pub(crate) fn bare(&self, plaintext: &BigUint) -> BigUint {
        plaintext * &self.n + 1u8
    }

    /// On the host, each with a uniform nonce of its own.
    pub fn rerandomise(&self, ciphertexts: &[BigUint], random: &mut impl Random) -> Vec<BigUint> {
        let nonces: Vec<_> = ciphertexts.iter().map(|_| random.below(&self.n)).collect();
        let (square, n) = (Square::new(&self.n).expect("N is odd"), fixed(&self.n, 0));
        ciphertexts.par_iter().zip(nonces).map(|(c, r)| square.power(c, &r, &n, self.n.bits() as u32)).collect()
    }
}

/// The residue of least magnitude.
pub(crate) fn centred(residue: BigUint, modulus: &BigUint) -> BigInt {
    if residue > modulus >> 1 { BigInt::from(residue) - BigInt::from(modulus.clone()) } else { residue.into() }
}

#[derive(Clone)]
pub struct PrivateKey {
    public: PublicKey,
    pub(crate) factors: [BigUint; 2],
    halves: Halves,
    /// p^2 and q^2.
    squares: [Square; 2],
}

impl PrivateKey {
    pub fn generate(bits: usize, random: &mut impl Random) -> Result<PrivateKey, Error> {
        let [p, q] = primes::pair(bits, Flavor::Any, random)?;
        PrivateKey::new(PublicKey::new(&p * &q)?, p, q)
    }

    pub fn new(public: PublicKey, p: BigUint, q: BigUint) -> Result<PrivateKey, Error> {
        require!(&p * &q == public.n, "the private key is damaged: p times q is not N");
        require!(p.bits().min(q.bits()) >= MIN_N_BITS as u64 / 4, "a factor has fewer than {} bits", MIN_N_BITS / 4);
        require!(primes::is_prime(&p) && primes::is_prime(&q), "a factor of N is not prime");
        require!(public.n.gcd(&((&p - 1u8) * (&q - 1u8))).is_one(), "N shares a factor with (p - 1)(q - 1)");
        let (halves, squares) = (Halves::new([&p, &q])?, [Square::new(&p)?, Square::new(&q)?]);
        Ok(PrivateKey { public, factors: [p, q], halves, squares })
    }

    /// The file that the appliance takes.
    pub fn to_binary(&self) -> Result<Zeroizing<Vec<u8>>, Error> {
        let [n, p, q] = [&self.public.n, &self.factors[0], &self.factors[1]].map(Packed::one);
        Ok(files::PrivateKey { n: n.first(), p: p.first(), q: q.first() }.write()?.into())
    }

    pub fn public(&self) -> &PublicKey {
        &self.public
    }

    /// On the host.
    pub fn decrypt(&self, ciphertexts: &[BigUint]) -> Result<Vec<BigUint>, Error> {
        self.public.check(ciphertexts)?;
        let decrypt = |(index, c): (usize, &BigUint)| {
            let halves = [0, 1].map(|own| {
                let (p, one) = (&self.halves.moduli[own], BoxedUint::one());
                // c^(p - 1) is 1 - m q p modulo p^2.
                let exponent = Zeroizing::new(p.get().wrapping_sub(&one));
                let [low, high] = self.squares[own].power_in_parts(c, &exponent, self.factors[own].bits() as u32);
                (*low == one).then(|| -p.reduce(&high) * &self.halves.inverses[own])
            });
            let [Some(low), Some(high)] = halves else {
                return Err(invalid(format!("ciphertext {index} is not coprime to N")));
            };
            Ok(self.halves.join([low, high]))
        };
        ciphertexts.par_iter().enumerate().map(decrypt).collect()
    }
}
