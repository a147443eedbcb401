//! Squared Euclidean distances from an encrypted query to a stored database's rows.

use alloc::string::ToString;
use alloc::vec::Vec;
use alloc::{format, vec};
use core::ops::Range;

use scotopic_compute::{Bytes, Cores, Error, Key, Request};
use scotopic_http::Parameters;
use scotopic_protocol::admin::Operation;
use scotopic_wide::integer::Integer as _;
use scotopic_wide::{Array, Matrix, Work};
use zeroize::Zeroizing;

use crate::files::{Content, Database, DistanceReply, Integers, Masks, Residues, fingerprint};
use crate::group::{Group, encode};

const MASKED: &str = "masked";
const CONSTANT_TIME: &str = "constant_time";
const DETERMINISTIC: &str = "deterministic";
const SLOT_BITS: &str = "slot_bits";
pub const OPTIONS: &[&str] = &[MASKED, CONSTANT_TIME, DETERMINISTIC, SLOT_BITS];

/// About as many squarings as a job of packing takes.
const PACKED_BITS_AT_ONCE: usize = 1024;

/// For each value.
const LOADING_INSTRUCTIONS: u64 = 8;

struct Rows {
    columns: usize,
    bits: usize,
    constant_time: bool,
    values: Zeroizing<Vec<u32>>,
    /// The sum of each row's squares.
    norms: Zeroizing<Vec<[u8; 16]>>,
    seed: Zeroizing<[u8; 32]>,
    recipients: Vec<[u8; 32]>,
}

pub fn grant(options: &Parameters) -> Result<Operation, Error> {
    Ok(if options.flag(MASKED)? { Operation::MaskedDistances } else { Operation::ReadDatabase })
}

pub async fn load(cores: Cores, file: Bytes) -> Result<Key, Error> {
    let database @ Database { columns, bits, constant_time, decimals, offset, names, .. } = Database::parse(&file)?;
    let bytes = size_of_val(database.values) + size_of_val(database.recipients) + 16 * database.rows() + names.len();
    cores.reserve(bytes)?;
    let (mut values, mut norms) = (
        Zeroizing::new(Vec::with_capacity(database.values.len())),
        Zeroizing::new(Vec::with_capacity(database.rows())),
    );
    for row in database.values.chunks(columns).map(|row| row.iter().map(|&value| u32::from_le_bytes(value))) {
        norms.push(row.clone().map(|value| u128::from(u64::from(value).pow(2))).sum::<u128>().to_le_bytes());
        values.extend(row);
        cores.worked(LOADING_INSTRUCTIONS * columns as u64).await;
    }
    let (seed, recipients) = (Zeroizing::new(*database.seed), database.recipients.into());
    let mut details = vec![
        ("rows", database.rows().to_string()),
        ("columns", columns.to_string()),
        ("bits", bits.to_string()),
        ("decimals", decimals.to_string()),
        ("offset", offset.to_string()),
        ("constant_time", constant_time.to_string()),
    ];
    details.extend((!names.is_empty()).then(|| ("names", names.to_string())));
    Ok(Key::new(Rows { columns, bits, constant_time, values, norms, seed, recipients }, bytes, details))
}

impl Rows {
    /// Refuses a slot that a distance could overflow, if the query is within the database's range.
    fn check_slot(&self, slot_bits: usize, n_bits: usize) -> Result<(), Error> {
        let least = (self.columns as u128 * ((1u128 << self.bits) - 1).pow(2)).ilog2() as usize + 1;
        if slot_bits == 0 || (least..n_bits).contains(&slot_bits) {
            return Ok(());
        }
        let message = format!("{SLOT_BITS} is {slot_bits}, and must be from {least} to {}", n_bits - 1);
        Err(Error::unprocessable("bad_value", message))
    }
}

pub async fn run(cores: Cores, request: Request) -> Result<Vec<u8>, Error> {
    let (database, options) = (request.key::<Rows>()?, &request.parameters);
    let (is_masked, is_deterministic) = (options.flag(MASKED)?, options.flag(DETERMINISTIC)?);
    let constant_time = options.flag(CONSTANT_TIME)? || is_masked || database.constant_time;
    if constant_time {
        cores.declare_constant_time();
    }
    let (slot_bits, rows, columns) =
        (options.number::<u32>(SLOT_BITS)?.unwrap_or(0) as usize, database.norms.len(), database.columns);
    let Residues { modulus: n, values: query, .. } = Residues::parse(&request.body, Content::Ciphertexts)?;
    if is_masked && is_deterministic {
        return Err(Error::bad_parameter("a masked reply cannot be deterministic"));
    } else if is_masked && !database.recipients.contains(&fingerprint(n)) {
        return Err(Error::forbidden("the query's key is not among the database's recipients"));
    } else if query.count() != columns + 1 {
        let message = format!("the query has {} ciphertexts, and the database needs {}", query.count(), columns + 1);
        return Err(Error::unprocessable("wrong_dimension", message));
    }
    database.check_slot(slot_bits, n.bits())?;

    let group = Group::new(&cores, n).await?;
    let ring = &group.ring;
    ring.reserve(&cores, 2 * (rows + columns))?;
    let query = group.import(&cores, query).await?;
    let matrix = Matrix { values: &database.values, bits: database.bits, constant_time };
    let mut elements = ring.matrix_powers(&cores, &Array::of(query.iter().take(columns)), matrix).await?;
    // The digits 1 and m are 1 + m N without its factor of R, which the query's norm takes instead.
    let add_norms = |work: &mut Work, some: Range<usize>| {
        let (count, digit) = (some.len(), ring.digit_limbs());
        let (norm, common) = (|index| ring.slot(count + index), ring.slot(2 * count));
        work.load(ring.slot(0), elements.span(some.clone()));
        work.fill(norm(0), count * ring.words(), |limbs| {
            for (limbs, norm) in limbs.chunks_exact_mut(2 * digit).zip(&database.norms[some]) {
                limbs[0] = 1;
                norm[..].copy_to(&mut limbs[digit..]);
            }
        });
        work.load(common, query.get(columns));
        work.multiply(common, ring.shape().radix(), common);
        for (index, total) in (0..count).map(|index| (index, ring.slot(index))) {
            work.multiply(total, norm(index), total);
            work.multiply(total, common, total);
        }
    };
    elements = ring.blocks(&cores, rows, add_norms).await?;
    if slot_bits > 0 {
        elements = pack(&cores, &group, &elements, slot_bits).await?;
    }

    let nonce = is_masked.then(|| cores.random().array());
    if let Some(nonce) = &nonce {
        let masks = Masks::new(&database.seed, nonce, n);
        let draw = |work: &mut Work, _, result| encode(work, &masks.draw()[..], result);
        elements = ring.multiply(&cores, &elements, &ring.elements(&cores, elements.count(), draw).await?).await?;
    }
    if !is_deterministic {
        elements = group.rerandomise(&cores, &elements).await?;
    }
    let size = Integers::size_for(2 * n.bits());
    let bytes = &ring.export(&cores, &elements).await?.to_bytes(size);
    Ok(DistanceReply { rows, slot_bits, nonce: nonce.as_ref(), n, ciphertexts: Integers { size, bytes } }.write()?)
}

/// Horner's rule, from the last slot down.
async fn pack(cores: &Cores, group: &Group, distances: &Array, slot_bits: usize) -> Result<Array, Error> {
    let (ring, rows, [_, other]) = (&group.ring, distances.count(), group.ring.slots());
    let slots = DistanceReply::slots(group.n(), slot_bits).min(rows);
    let (mut packed, at_once) = (Array::of([ring.one()].into_iter()), PACKED_BITS_AT_ONCE.div_ceil(slot_bits));
    for first in (0..slots).step_by(at_once).rev() {
        let advance = |work: &mut Work, index: usize, result| {
            work.load(result, packed.get(index));
            for row in (first..slots.min(first + at_once)).rev().map(|slot| index * slots + slot) {
                if row < rows {
                    work.square(result, slot_bits);
                    work.load(other, distances.get(row));
                    work.multiply(result, other, result);
                }
            }
        };
        packed = ring.elements(cores, rows.div_ceil(slots), advance).await?;
    }
    Ok(packed)
}
