//! Keys and ciphertexts for multi-input inner products. Users are numbered from zero.

use alloc::vec::Vec;

use scotopic_protocol::limits::within;
use scotopic_protocol::{Error, SetupId, named};

use super::integers::counts;
use super::{Integer, Integers, Scalars};
use crate::limits::{MAX_ELEMENTS, MAX_KEY_EXPONENT_BITS, MAX_LENGTH, MAX_MASK_BITS, MAX_USERS};

const USERS: &str = "the number of users";
const LENGTH: &str = "the number of a user's values";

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
    /// u\[j\] for each value, below L.
    pub masks: Integers<'a>,
}

impl<'a> EncryptionKey<'a> {
    pub const NAME: &'static str = "mife-encryption-key";

    pub fn parse(bytes: &'a [u8]) -> Result<Self, Error> {
        let (setup, mut body) = named::open(bytes, Self::NAME)?;
        let (user, users) = (body.count()?, within(USERS, body.count()?, 1, MAX_USERS)?);
        within("the user's number", user, 0, users - 1)?;
        let bound = u64::from_le_bytes(body.array()?);
        let (n, mask_modulus) = (Integer::read_n(&mut body)?, Integer::read_modulus(&mut body, 0, MAX_MASK_BITS)?);
        let bases = Integers::read(&mut body, "the number of bases", MAX_LENGTH + 1)?;
        let masks = Integers::read(&mut body, LENGTH, MAX_LENGTH)?;
        if bases.count() != masks.count() + 1 {
            return Err(Error::Malformed("it must have one base more than it has masks"));
        }
        body.finish().map(|()| EncryptionKey { setup, user, users, bound, n, mask_modulus, bases, masks })
    }

    pub fn write(&self) -> Result<Vec<u8>, Error> {
        let EncryptionKey { setup, user, users, bound, n, mask_modulus: l, bases, masks } = *self;
        let head = [&counts([user, users, 0, 0])[..8], &bound.to_le_bytes()].concat();
        let parts = [&head[..], &n.head(), n.0, &l.head(), l.0, &bases.head(), bases.bytes, &masks.head(), masks.bytes];
        let bytes = named::write(Self::NAME, setup, &parts)?;
        EncryptionKey::parse(&bytes)?;
        Ok(bytes)
    }
}

/// g^r, and then (1 + w\[j\] N) g^(s\[j\] r) for each masked value w\[j\] = x\[j\] + u\[j\] mod L.
#[derive(Clone, Copy)]
pub struct UserCiphertext<'a> {
    pub setup: SetupId,
    pub user: usize,
    pub n: Integer<'a>,
    pub elements: Integers<'a>,
}

impl<'a> UserCiphertext<'a> {
    pub const NAME: &'static str = "mife-ciphertext";

    pub fn parse(bytes: &'a [u8]) -> Result<Self, Error> {
        let (setup, mut body) = named::open(bytes, Self::NAME)?;
        let user = within("the user's number", body.count()?, 0, MAX_USERS - 1)?;
        body.reserved(12)?;
        let n = Integer::read_n(&mut body)?;
        let elements = Integers::read(&mut body, "the number of elements", MAX_LENGTH + 1)?;
        within(LENGTH, elements.count() - 1, 1, MAX_LENGTH)?;
        body.finish().map(|()| UserCiphertext { setup, user, n, elements })
    }

    pub fn write(&self) -> Result<Vec<u8>, Error> {
        let UserCiphertext { setup, user, n, elements } = *self;
        let parts = [&counts([user, 0, 0, 0]), &n.head(), n.0, &elements.head(), elements.bytes];
        let bytes = named::write(Self::NAME, setup, &parts)?;
        UserCiphertext::parse(&bytes)?;
        Ok(bytes)
    }
}

/// For the weights y. They are public, and the exponents and the mask are secret.
#[derive(Clone, Copy)]
pub struct FunctionKey<'a> {
    pub setup: SetupId,
    pub n: Integer<'a>,
    /// L.
    pub mask_modulus: Integer<'a>,
    /// z, the sum of every u\[i\]\[j\] y\[i\]\[j\], modulo L.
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
        let (setup, mut body) = named::open(bytes, Self::NAME)?;
        let length = body.count_block(LENGTH, MAX_LENGTH)?;
        let (n, mask_modulus) = (Integer::read_n(&mut body)?, Integer::read_modulus(&mut body, 0, MAX_MASK_BITS)?);
        let (mask, exponents) = (Integer::read(&mut body)?, Scalars::read(&mut body, MAX_KEY_EXPONENT_BITS)?);
        let users = within(USERS, exponents.values.count(), 1, MAX_USERS)?;
        within("the number of users times one more than their length", users * (length + 1), 1, MAX_ELEMENTS)?;
        let weights = body.take(4 * users * length)?.as_chunks().0;
        body.finish().map(|()| FunctionKey { setup, n, mask_modulus, mask, exponents, weights })
    }

    pub fn write(&self) -> Result<Vec<u8>, Error> {
        let FunctionKey { setup, n, mask_modulus: l, mask, exponents, weights } = *self;
        if self.users() * self.length() != weights.len() {
            return Err(Error::Malformed("its users have different numbers of weights"));
        }
        let (head, values) = (counts([self.length(), 0, 0, 0]), exponents.values);
        let moduli = [&head, &n.head(), n.0, &l.head(), l.0];
        let rest = [&mask.head(), mask.0, &exponents.head(), &values.head(), values.bytes, weights.as_flattened()];
        let bytes = named::write(Self::NAME, setup, &[&moduli[..], &rest].concat())?;
        FunctionKey::parse(&bytes)?;
        Ok(bytes)
    }
}
