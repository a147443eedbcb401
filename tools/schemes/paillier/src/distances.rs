//! The client's side of squared distances. It encrypts the query and decrypts the reply itself.

use num_bigint::{BigInt, BigUint};
use num_traits::One;
use scotopic_paillier::files::{self, Content, DistanceReply, Masks};
use scotopic_paillier::limits::MAX_VALUES;
use scotopic_paillier::routes as paths;
use scotopic_protocol::remote::Key;
use zeroize::Zeroizing;

use crate::database::Layout;
use crate::error::{invalid, require};
use crate::random::Random;
use crate::{Appliance, Error, Number, PrivateKey, PublicKey, number, wire};

/// The file of an encrypted query.
pub fn encrypt_query(key: &PublicKey, x: &[BigInt], random: &mut impl Random) -> Result<Zeroizing<Vec<u8>>, Error> {
    let terms = x.iter().map(|x| x * -2).chain([x.iter().map(|x| x * x).sum()]);
    let plaintexts: Vec<_> = terms.map(|term| key.residue(&term)).collect();
    wire::residues(Content::Ciphertexts, key.n(), &key.encrypt(&plaintexts, random))
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// As in [`Layout::map`].
    pub decimals: Option<usize>,
    pub masked: bool,
    pub constant_time: bool,
    /// Leaves out the re-randomising.
    pub deterministic: bool,
    /// A ciphertext for each row.
    pub unpacked: bool,
}

/// Asks for the distances from `query` to each row.
pub fn ask(
    appliance: &dyn Appliance,
    database: Key,
    key: &PrivateKey,
    query: &[Number],
    options: Options,
    random: &mut impl Random,
) -> Result<Opened, Error> {
    let layout = Layout::of(database, appliance)?;
    let x = layout.map(query, options.decimals)?;
    let slot_bits = if options.unpacked { 0 } else { layout.slot_bits(&x) };
    let (Options { masked, constant_time, deterministic, .. }, slot_text) = (options, slot_bits.to_string());
    let flags = [("masked", masked), ("constant_time", constant_time), ("deterministic", deterministic)];
    let mut parameters: Vec<_> =
        flags.into_iter().filter(|&(_, is_set)| is_set).map(|(name, _)| (name, "true")).collect();
    parameters.extend((slot_bits > 0).then_some(("slot_bits", slot_text.as_str())));
    let reply =
        appliance.call(paths::DISTANCES, Some(database), &parameters, &[&encrypt_query(key.public(), &x, random)?])?;
    let view = DistanceReply::parse(&reply)?;
    let fits = (view.rows, view.slot_bits, view.nonce.is_some()) == (layout.rows, slot_bits, masked);
    require!(fits, "the appliance's reply does not fit the request");
    Opened::new(&reply, key, layout.decimals)
}

/// A reply, with its plaintexts.
pub struct Opened {
    reply: Vec<u8>,
    plaintexts: Vec<BigUint>,
    decimals: usize,
}

impl Opened {
    /// `decimals` are the database's.
    pub fn new(reply: &[u8], key: &PrivateKey, decimals: usize) -> Result<Opened, Error> {
        let view = DistanceReply::parse(reply)?;
        require!(wire::integer(view.n) == *key.public().n(), "the reply is for another key");
        Ok(Opened { reply: reply.into(), plaintexts: key.decrypt(&wire::integers(view.ciphertexts))?, decimals })
    }

    /// For a reply without masks.
    pub fn distances(&self) -> Result<Distances, Error> {
        let reply = DistanceReply::parse(&self.reply)?;
        require!(reply.nonce.is_none(), "the distances are masked");
        unpack(reply, &self.plaintexts, self.decimals)
    }

    /// The client's share of masked distances: the reply, and then files of its plaintexts.
    pub fn to_share(&self) -> Result<Vec<u8>, Error> {
        let (n, mut share) = (wire::integer(DistanceReply::parse(&self.reply)?.n), self.reply.clone());
        for part in self.plaintexts.chunks(MAX_VALUES) {
            share.extend_from_slice(&wire::residues(Content::Plaintexts, &n, part)?);
        }
        Ok(share)
    }
}

/// Takes the masks off a client's share, with the database's file.
pub fn unmask(database: &[u8], share: &[u8]) -> Result<Distances, Error> {
    let (database, parts) = (files::Database::parse(database)?, wire::split(share)?);
    let reply = DistanceReply::parse(parts.first().copied().unwrap_or_default())?;
    require!(reply.rows == database.rows(), "the share has {} rows, and the database {}", reply.rows, database.rows());
    let nonce = reply.nonce.ok_or_else(|| invalid("the distances are not masked"))?;
    let (masks, n, mut plaintexts) = (Masks::new(database.seed, nonce, reply.n), wire::integer(reply.n), Vec::new());
    for part in &parts[1..] {
        let unmasked = |masked| (masked + &n - BigUint::from_bytes_le(&masks.draw()) % &n) % &n;
        plaintexts.extend(wire::read_residues(part, Content::Plaintexts)?.1.into_iter().map(unmasked));
    }
    require!(plaintexts.len() == reply.ciphertexts.count(), "the share does not have a plaintext for each ciphertext");
    unpack(reply, &plaintexts, database.decimals)
}

fn unpack(reply: DistanceReply, plaintexts: &[BigUint], decimals: usize) -> Result<Distances, Error> {
    // No distance is nearly this long, and a plaintext under the wrong mask is longer.
    const UNPACKED_BITS: usize = 256;
    let slots = DistanceReply::slots(reply.n, reply.slot_bits);
    let width = if reply.slot_bits == 0 { UNPACKED_BITS } else { reply.slot_bits };
    let (ones, mut values) = ((BigUint::one() << width) - 1u8, Vec::new());
    for plaintext in plaintexts {
        let used = slots.min(reply.rows - values.len());
        let fits = plaintext.bits() <= (used * width) as u64;
        require!(fits, "a distance overflows its slot: the reply is damaged, or is from another database");
        values.extend((0..used).map(|slot| plaintext >> (slot * width) & &ones));
    }
    Ok(Distances { values, decimals: 2 * decimals })
}

/// Squared, one for each row, as integers over 10^`decimals`.
#[derive(Debug, PartialEq, Eq)]
pub struct Distances {
    pub values: Vec<BigUint>,
    pub decimals: usize,
}

impl Distances {
    /// The `k` nearest rows, counted from zero. Of equally near ones the earlier comes first.
    pub fn nearest(&self, k: usize) -> Vec<usize> {
        let mut rows: Vec<_> = (0..self.values.len()).collect();
        rows.sort_by_key(|&row| &self.values[row]);
        rows.truncate(k);
        rows
    }

    /// One row's, exactly.
    pub fn text(&self, row: usize) -> String {
        number::decimal(&self.values[row].clone().into(), self.decimals)
    }
}
