//! A database for encrypted distances, and the reply to a query.
//!
//! A query for x is a file of ciphertexts: one of -2 x\[j\] for each column, then one of the sum of every x\[j\]^2.

use alloc::vec;
use alloc::vec::Vec;

use scotopic_protocol::{Error, SetupId, named, within};
use scotopic_secret::reveal;
use scotopic_store::{Random, sha256};
use zeroize::Zeroizing;

use super::integers::{counts, flag};
use super::{Integer, Integers};
use crate::limits::{MAX_CELLS, MAX_COLUMNS, MAX_RECIPIENTS, MAX_ROWS};

const MAX_DECIMALS: usize = 18;
const MAX_NAMES_BYTES: usize = 64 << 10;

/// Names a public key: the SHA-256 of N, little-endian and without zeros at its top.
pub fn fingerprint(n: Integer) -> [u8; 32] {
    sha256(n.trimmed())
}

/// The values and the seed are secret.
#[derive(Clone, Copy)]
pub struct Database<'a> {
    pub columns: usize,
    /// Each value is below 2^`bits`, for 1 to 32 bits.
    pub bits: usize,
    /// Whether every query runs in constant time.
    pub constant_time: bool,
    /// The number v is stored as v 10^`decimals` - `offset`. A query must be mapped in the same way.
    pub decimals: usize,
    pub offset: i64,
    /// The columns' names as a JSON list, for clients to match. Without any it is empty, and the file has version 1.
    pub names: &'a str,
    /// The source of its [`Masks`].
    pub seed: &'a [u8; 32],
    /// The [`fingerprint`] of each public key that may get masked distances. A reply under an N that is not
    /// a product of two large primes could show more than its plaintext, so the owner must vouch for each.
    pub recipients: &'a [[u8; 32]],
    /// Little-endian, row by row.
    pub values: &'a [[u8; 4]],
}

impl<'a> Database<'a> {
    pub const NAME: &'static str = "distance-database";

    pub fn rows(&self) -> usize {
        self.values.len().checked_div(self.columns).unwrap_or(0)
    }

    /// No value steers a branch.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, Error> {
        let (version, _, mut body) = named::open_up_to(bytes, Self::NAME, 2)?;
        let rows = within("the number of rows", body.count()?, 1, MAX_ROWS)?;
        let columns = within("the number of columns", body.count()?, 1, MAX_COLUMNS)?;
        let cells = within("the number of values", rows * columns, 1, MAX_CELLS)?;
        let bits = within("the values' length in bits", body.count()?, 1, 32)?;
        let constant_time = flag(body.count()?)?;
        let recipients = within("the number of recipients", body.count()?, 0, MAX_RECIPIENTS)?;
        let decimals = within("the number of decimals", body.count()?, 0, MAX_DECIMALS)?;
        let offset = i64::from_le_bytes(body.array()?);
        let seed = &body.take(32)?.as_chunks().0[0];
        let (recipients, values) = (body.take(32 * recipients)?.as_chunks().0, body.take(4 * cells)?.as_chunks().0);
        let length =
            if version > 1 { within("the length of the names", body.count()?, 1, MAX_NAMES_BYTES)? } else { 0 };
        let names = str::from_utf8(body.take(length)?).map_err(|_| Error::Malformed("its names are not UTF-8"))?;
        body.finish()?;
        if reveal(u64::from(values.iter().fold(0, |any, &value| any | u32::from_le_bytes(value))) >> bits != 0) {
            return Err(Error::Malformed("a value has more bits than the database declares"));
        }
        Ok(Database { columns, bits, constant_time, decimals, offset, names, seed, recipients, values })
    }

    pub fn write(&self) -> Result<Vec<u8>, Error> {
        if self.rows() * self.columns != self.values.len() {
            return Err(Error::Malformed("its last row is not whole"));
        }
        let (has_names, length) = (!self.names.is_empty(), (self.names.len() as u32).to_le_bytes());
        let parts = [
            &counts([self.rows(), self.columns, self.bits, self.constant_time.into()])[..],
            &counts([self.recipients.len(), self.decimals, 0, 0])[..8],
            &self.offset.to_le_bytes(),
            self.seed,
            self.recipients.as_flattened(),
            self.values.as_flattened(),
            if has_names { &length[..] } else { &[] },
            self.names.as_bytes(),
        ];
        let bytes = named::write_version(Self::NAME, 1 + u16::from(has_names), SetupId::UNKNOWN, &parts)?;
        Database::parse(&bytes)?;
        Ok(bytes)
    }
}

/// What a masked reply adds to each of its plaintexts in turn, modulo N. The database's owner can draw
/// them again from the reply's nonce.
pub struct Masks(Random, usize);

impl Masks {
    pub fn new(seed: &[u8; 32], nonce: &[u8; 32], n: Integer) -> Masks {
        // With 128 bits more than N, a mask's residue is as good as uniform.
        Masks(Random::new(&Zeroizing::new([*seed, *nonce].concat())), Integers::size_for(n.bits() + 128))
    }

    /// The next one, little-endian.
    pub fn draw(&self) -> Zeroizing<Vec<u8>> {
        let mut mask = Zeroizing::new(vec![0; self.1]);
        self.0.fill(&mut mask);
        mask
    }
}

#[derive(Clone, Copy)]
pub struct DistanceReply<'a> {
    pub rows: usize,
    /// Bits for each distance in a packed plaintext, whose first is at its low end. Zero if not packed.
    pub slot_bits: usize,
    /// For its [`Masks`], if it has any.
    pub nonce: Option<&'a [u8; 32]>,
    pub n: Integer<'a>,
    pub ciphertexts: Integers<'a>,
}

impl<'a> DistanceReply<'a> {
    pub const NAME: &'static str = "distance-reply";

    /// Distances in each plaintext but the last.
    pub fn slots(n: Integer, slot_bits: usize) -> usize {
        n.bits().saturating_sub(1).checked_div(slot_bits).unwrap_or(1)
    }

    pub fn parse(bytes: &'a [u8]) -> Result<Self, Error> {
        let (_, mut body) = named::open(bytes, Self::NAME)?;
        let rows = within("the number of rows", body.count()?, 1, MAX_ROWS)?;
        let (slot_bits, is_masked) = (body.count()?, flag(body.count()?)?);
        body.reserved(4)?;
        let nonce = if is_masked { Some(&body.take(32)?.as_chunks().0[0]) } else { None };
        let n = Integer::read_n(&mut body)?;
        within("a slot's length in bits", slot_bits, 0, n.bits() - 1)?;
        let ciphertexts = Integers::read(&mut body, "the number of ciphertexts", MAX_ROWS)?;
        if ciphertexts.count() != rows.div_ceil(Self::slots(n, slot_bits)) {
            return Err(Error::Malformed("its ciphertexts do not match its rows"));
        }
        body.finish().map(|()| DistanceReply { rows, slot_bits, nonce, n, ciphertexts })
    }

    pub fn write(&self) -> Result<Vec<u8>, Error> {
        let DistanceReply { rows, slot_bits, nonce, n, ciphertexts } = *self;
        let head = counts([rows, slot_bits, nonce.is_some().into(), 0]);
        let nonce = nonce.map_or(&[][..], |nonce| nonce);
        let parts = [&head, nonce, &n.head(), n.0, &ciphertexts.head(), ciphertexts.bytes];
        let bytes = named::write(Self::NAME, SetupId::UNKNOWN, &parts)?;
        DistanceReply::parse(&bytes)?;
        Ok(bytes)
    }
}
