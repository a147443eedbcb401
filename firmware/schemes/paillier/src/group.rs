//! Paillier's ciphertexts under one N, for g = N + 1.

use alloc::format;
use alloc::vec::Vec;

use scotopic_compute::{Cores, Error};
use scotopic_wide::{Array, Exponents, Ring, Work};
use zeroize::Zeroizing;

use crate::body::reply;
use crate::files::{Content, Integer, Integers};

/// With this many bits more than N, a random integer's residue is as good as uniform.
pub const SPARE_BITS: usize = 128;

pub struct Group {
    /// Modulo N^2.
    pub ring: Ring,
    n: Vec<u8>,
}

pub fn not_coprime() -> Error {
    Error::unprocessable("bad_ciphertext", "a ciphertext is not coprime to N")
}

/// 1 + m N, for an m of at most twice N's length.
pub fn encode(work: &mut Work, m: &(impl scotopic_wide::integer::Integer + ?Sized), result: usize) {
    let shape = work.ring().shape();
    work.import(m, work.ring().bits(), result);
    work.multiply(result, shape.n(), result);
    work.multiply(result, shape.radix(), result);
    work.add(result, shape.one(), result);
}

impl Group {
    pub async fn new(cores: &Cores, n: Integer<'_>) -> Result<Group, Error> {
        let ring = Ring::squared(cores, n.0, n.bits()).await?;
        Ok(Group { ring, n: n.0[..Integers::size_for(n.bits())].into() })
    }

    pub fn n(&self) -> Integer<'_> {
        Integer(&self.n)
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        self.ring.bytes() + self.n.len()
    }

    /// Refuses zero, and what is not below N^2.
    pub fn check_range(&self, ciphertexts: Integers) -> Result<(), Error> {
        for (index, ciphertext) in ciphertexts.iter().enumerate() {
            let fault = match ciphertext.bits() {
                0 => "zero",
                _ if self.ring.holds(ciphertext.0) => continue,
                _ => "not below N^2",
            };
            return Err(Error::unprocessable("bad_ciphertext", format!("ciphertext {index} is {fault}")));
        }
        Ok(())
    }

    /// The caller must still [check](Self::check_coprime) or [invert](Self::invert) them.
    pub async fn import_in_range(&self, cores: &Cores, ciphertexts: Integers<'_>) -> Result<Array, Error> {
        self.check_range(ciphertexts)?;
        self.ring.import(cores, ciphertexts.count(), 2 * self.n().bits(), |index| ciphertexts.get(index).0).await
    }

    pub async fn check_coprime(&self, cores: &Cores, elements: &Array) -> Result<(), Error> {
        self.ring.are_units(cores, elements).await?.then_some(()).ok_or_else(not_coprime)
    }

    pub async fn invert(&self, cores: &Cores, elements: &Array) -> Result<Array, Error> {
        self.ring.invert(cores, elements).await?.ok_or_else(not_coprime)
    }

    /// With every check.
    pub async fn import(&self, cores: &Cores, ciphertexts: Integers<'_>) -> Result<Array, Error> {
        let elements = self.import_in_range(cores, ciphertexts).await?;
        self.check_coprime(cores, &elements).await.map(|()| elements)
    }

    /// Encryptions with a nonce of one, which hide nothing.
    pub async fn encode(&self, cores: &Cores, plaintexts: Integers<'_>) -> Result<Array, Error> {
        let each = |work: &mut Work, index, result| encode(work, plaintexts.get(index).0, result);
        self.ring.elements(cores, plaintexts.count(), each).await
    }

    /// Multiplies each element by its nonce to the power N.
    pub async fn hide(&self, cores: &Cores, elements: &Array, nonces: &Array) -> Result<Array, Error> {
        let zeros = self.ring.powers(cores, nonces, None, Exponents::single(&self.n, self.n().bits())).await?;
        self.ring.multiply(cores, elements, &zeros).await
    }

    /// [Hides](Self::hide) with fresh nonces.
    pub async fn rerandomise(&self, cores: &Cores, elements: &Array) -> Result<Array, Error> {
        let mut nonce = Zeroizing::new(alloc::vec![0; Integers::size_for(self.n().bits() + SPARE_BITS)]);
        let draw = |work: &mut Work, _, result| {
            cores.random().fill(&mut nonce);
            work.import(&nonce[..], 8 * nonce.len(), result);
        };
        let nonces = self.ring.elements(cores, elements.count(), draw).await?;
        self.hide(cores, elements, &nonces).await
    }

    pub async fn reply(&self, cores: &Cores, elements: &Array) -> Result<Vec<u8>, Error> {
        reply(Content::Ciphertexts, self.n(), &self.ring.export(cores, elements).await?)
    }
}
