//! Arrays under one modulus, and Paillier's private key.

use alloc::vec::Vec;

use scotopic_protocol::{Error, SetupId, named};

use super::{Integer, Integers};
use crate::limits::{MAX_BITS, MAX_N_BITS, MAX_VALUES, MIN_N_BITS};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    /// Below any odd modulus.
    Integers,
    /// Below N.
    Plaintexts,
    /// An encryption's r, below N and coprime to it. They are for known answers; the appliance draws its own.
    Nonces,
    /// Below N^2, and coprime to N.
    Ciphertexts,
}

impl Content {
    pub const fn name(self) -> &'static str {
        match self {
            Content::Integers => "modular-integers",
            Content::Plaintexts => "paillier-plaintexts",
            Content::Nonces => "paillier-nonces",
            Content::Ciphertexts => "paillier-ciphertexts",
        }
    }
}

#[derive(Clone, Copy)]
pub struct Residues<'a> {
    pub content: Content,
    /// N, for ciphertexts too.
    pub modulus: Integer<'a>,
    pub values: Integers<'a>,
}

impl<'a> Residues<'a> {
    pub fn parse(bytes: &'a [u8], content: Content) -> Result<Self, Error> {
        let (_, mut body) = named::open(bytes, content.name())?;
        let modulus = match content {
            Content::Integers => Integer::read_modulus(&mut body, 0, MAX_BITS)?,
            _ => Integer::read_n(&mut body)?,
        };
        let values = Integers::read(&mut body, "the number of values", MAX_VALUES)?;
        body.finish().map(|()| Residues { content, modulus, values })
    }

    pub fn write(&self) -> Result<Vec<u8>, Error> {
        let Residues { content, modulus, values } = *self;
        let parts = [&modulus.head(), modulus.0, &values.head(), values.bytes];
        let bytes = named::write(content.name(), SetupId::UNKNOWN, &parts)?;
        Residues::parse(&bytes, content)?;
        Ok(bytes)
    }
}

/// For g = N + 1. The factors' lengths are public.
#[derive(Clone, Copy)]
pub struct PrivateKey<'a> {
    pub n: Integer<'a>,
    pub p: Integer<'a>,
    pub q: Integer<'a>,
}

impl<'a> PrivateKey<'a> {
    pub const NAME: &'static str = "paillier-private-key";

    pub fn parse(bytes: &'a [u8]) -> Result<Self, Error> {
        let (_, mut body) = named::open(bytes, Self::NAME)?;
        let n = Integer::read_n(&mut body)?;
        let mut factor = || Integer::read_modulus(&mut body, MIN_N_BITS / 4, MAX_N_BITS);
        let (p, q) = (factor()?, factor()?);
        body.finish().map(|()| PrivateKey { n, p, q })
    }

    pub fn write(&self) -> Result<Vec<u8>, Error> {
        let PrivateKey { n, p, q } = *self;
        let bytes = named::write(Self::NAME, SetupId::UNKNOWN, &[&n.head(), n.0, &p.head(), p.0, &q.head(), q.0])?;
        PrivateKey::parse(&bytes)?;
        Ok(bytes)
    }
}
