//! Keys and ciphertexts for multi-input inner products. Users are numbered from zero.
//!
//! Version 1 has only round 0, and a shorter L. A file is written in the oldest version that holds it.

use alloc::vec::Vec;

use scotopic_protocol::file::Reader;
use scotopic_protocol::{Error, SetupId, named, within};

use super::integers::counts;
use super::{Integer, Integers, Scalars};
use crate::limits::{MAX_ELEMENTS, MAX_KEY_EXPONENT_BITS, MAX_LENGTH, MAX_MASK_BITS, MAX_USERS};

const USERS: &str = "the number of users";
const LENGTH: &str = "the number of a user's values";
const NEWEST: u16 = 2;
const VERSION_1_MASK_BITS: usize = 128;

fn read_mask_modulus<'a>(body: &mut Reader<'a>, version: u16) -> Result<Integer<'a>, Error> {
    Integer::read_modulus(body, 0, if version == 1 { VERSION_1_MASK_BITS } else { MAX_MASK_BITS })
}

/// The rest of a block that starts with a count.
fn read_round(body: &mut Reader, version: u16) -> Result<u64, Error> {
    body.reserved(4)?;
    if version == 1 { body.reserved(8).map(|()| 0) } else { body.array().map(u64::from_le_bytes) }
}

/// Two counts and a u64.
fn head(first: usize, second: usize, third: u64) -> Vec<u8> {
    [&counts([first, second, 0, 0])[..8], &third.to_le_bytes()].concat()
}

/// What a user's masks u come from.
#[derive(Clone, Copy)]
pub enum MaskSource<'a> {
    /// It gives new masks for each round.
    Seed(&'a [u8; 32]),
    /// Version 1: u\[j\] for each value, below L. They serve for round 0 alone.
    Fixed(Integers<'a>),
}

/// One user's. The masks are secret.
#[derive(Clone, Copy)]
pub struct EncryptionKey<'a> {
    pub setup: SetupId,
    pub user: usize,
    pub users: usize,
    /// The largest magnitude of a value. Whoever encrypts checks it, as the appliance gets residues.
    pub bound: u64,
    pub n: Integer<'a>,
    /// L.
    pub mask_modulus: Integer<'a>,
    /// g, and then g^s\[j\] for each value, modulo N^2.
    pub bases: Integers<'a>,
    pub masks: MaskSource<'a>,
}

impl<'a> EncryptionKey<'a> {
    pub const NAME: &'static str = "mife-encryption-key";

    /// The user's number of values.
    pub fn length(&self) -> usize {
        self.bases.count().saturating_sub(1)
    }

    pub fn parse(bytes: &'a [u8]) -> Result<Self, Error> {
        let (version, setup, mut body) = named::open_up_to(bytes, Self::NAME, NEWEST)?;
        let (user, users) = (body.count()?, within(USERS, body.count()?, 1, MAX_USERS)?);
        within("the user's number", user, 0, users - 1)?;
        let bound = u64::from_le_bytes(body.array()?);
        let (n, mask_modulus) = (Integer::read_n(&mut body)?, read_mask_modulus(&mut body, version)?);
        let bases = Integers::read(&mut body, "the number of bases", MAX_LENGTH + 1)?;
        let length = within(LENGTH, bases.count() - 1, 1, MAX_LENGTH)?;
        let masks = match version {
            1 => MaskSource::Fixed(Integers::read(&mut body, LENGTH, MAX_LENGTH)?),
            _ => MaskSource::Seed(body.take(32)?.first_chunk().ok_or(Error::Malformed("it has no seed"))?),
        };
        if matches!(masks, MaskSource::Fixed(masks) if masks.count() != length) {
            return Err(Error::Malformed("it must have one base more than it has masks"));
        }
        body.finish().map(|()| EncryptionKey { setup, user, users, bound, n, mask_modulus, bases, masks })
    }

    pub fn write(&self) -> Result<Vec<u8>, Error> {
        let EncryptionKey { setup, user, users, bound, n, mask_modulus: l, bases, masks } = *self;
        let (version, masks): (_, [&[u8]; 2]) = match masks {
            MaskSource::Fixed(masks) => (1, [&masks.head(), masks.bytes]),
            MaskSource::Seed(seed) => (2, [seed, &[]]),
        };
        let public = [&head(user, users, bound)[..], &n.head(), n.0, &l.head(), l.0, &bases.head(), bases.bytes];
        let bytes = named::write_version(Self::NAME, version, setup, &[&public[..], &masks].concat())?;
        EncryptionKey::parse(&bytes)?;
        Ok(bytes)
    }
}

/// g^r, and then (1 + w\[j\] N) g^(s\[j\] r) for each masked value w\[j\] = x\[j\] + u\[j\] mod L.
#[derive(Clone, Copy)]
pub struct UserCiphertext<'a> {
    pub setup: SetupId,
    pub user: usize,
    /// It only gives a mix-up a clear refusal. What binds the ciphertext to its round is its masks.
    pub round: u64,
    pub n: Integer<'a>,
    pub elements: Integers<'a>,
}

impl<'a> UserCiphertext<'a> {
    pub const NAME: &'static str = "mife-ciphertext";

    pub fn parse(bytes: &'a [u8]) -> Result<Self, Error> {
        let (version, setup, mut body) = named::open_up_to(bytes, Self::NAME, NEWEST)?;
        let user = within("the user's number", body.count()?, 0, MAX_USERS - 1)?;
        let round = read_round(&mut body, version)?;
        let n = Integer::read_n(&mut body)?;
        let elements = Integers::read(&mut body, "the number of elements", MAX_LENGTH + 1)?;
        within(LENGTH, elements.count() - 1, 1, MAX_LENGTH)?;
        body.finish().map(|()| UserCiphertext { setup, user, round, n, elements })
    }

    pub fn write(&self) -> Result<Vec<u8>, Error> {
        let UserCiphertext { setup, user, round, n, elements } = *self;
        let parts = [&head(user, 0, round)[..], &n.head(), n.0, &elements.head(), elements.bytes];
        let bytes = named::write_version(Self::NAME, if round == 0 { 1 } else { 2 }, setup, &parts)?;
        UserCiphertext::parse(&bytes)?;
        Ok(bytes)
    }
}

/// For the weights y, in one round. They are public, and the exponents and the mask are secret.
#[derive(Clone, Copy)]
pub struct FunctionKey<'a> {
    pub setup: SetupId,
    pub round: u64,
    pub n: Integer<'a>,
    /// L.
    pub mask_modulus: Integer<'a>,
    /// z, the sum of every u\[i\]\[j\] y\[i\]\[j\] for that round's masks, modulo L.
    pub mask: Integer<'a>,
    /// For each user, the sum of every s\[i\]\[j\] y\[i\]\[j\] over the integers.
    pub exponents: Scalars<'a>,
    /// Signed and little-endian, user by user.
    pub weights: &'a [[u8; 4]],
}

impl<'a> FunctionKey<'a> {
    pub const NAME: &'static str = "mife-function-key";

    pub fn users(&self) -> usize {
        self.exponents.values.count()
    }

    /// Values of each user.
    pub fn length(&self) -> usize {
        self.weights.len().checked_div(self.users()).unwrap_or(0)
    }

    pub fn parse(bytes: &'a [u8]) -> Result<Self, Error> {
        let (version, setup, mut body) = named::open_up_to(bytes, Self::NAME, NEWEST)?;
        let (length, round) = (within(LENGTH, body.count()?, 1, MAX_LENGTH)?, read_round(&mut body, version)?);
        let (n, mask_modulus) = (Integer::read_n(&mut body)?, read_mask_modulus(&mut body, version)?);
        let (mask, exponents) = (Integer::read(&mut body)?, Scalars::read(&mut body, MAX_KEY_EXPONENT_BITS)?);
        let users = within(USERS, exponents.values.count(), 1, MAX_USERS)?;
        within("the number of users times one more than their length", users * (length + 1), 1, MAX_ELEMENTS)?;
        let weights = body.take(4 * users * length)?.as_chunks().0;
        body.finish().map(|()| FunctionKey { setup, round, n, mask_modulus, mask, exponents, weights })
    }

    pub fn write(&self) -> Result<Vec<u8>, Error> {
        let FunctionKey { setup, round, n, mask_modulus: l, mask, exponents, weights } = *self;
        if self.users() * self.length() != weights.len() {
            return Err(Error::Malformed("its users have different numbers of weights"));
        }
        let version = if round == 0 && l.bits() <= VERSION_1_MASK_BITS { 1 } else { 2 };
        let (head, values) = (head(self.length(), 0, round), exponents.values);
        let moduli = [&head[..], &n.head(), n.0, &l.head(), l.0];
        let rest = [&mask.head(), mask.0, &exponents.head(), &values.head(), values.bytes, weights.as_flattened()];
        let bytes = named::write_version(Self::NAME, version, setup, &[&moduli[..], &rest].concat())?;
        FunctionKey::parse(&bytes)?;
        Ok(bytes)
    }
}
