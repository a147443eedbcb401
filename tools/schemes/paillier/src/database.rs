//! A database for encrypted distances, and how numbers become its integers.

use num_bigint::BigInt;
use num_traits::ToPrimitive;
use scotopic_paillier::files;
use scotopic_paillier::limits::{MAX_COLUMNS, MAX_ROWS};
use scotopic_protocol::remote::Key;
use scotopic_protocol::within;
use zeroize::Zeroizing;

use crate::details::Details;
use crate::error::{invalid, require};
use crate::names::{read_names, write_names};
use crate::plain::check_finite;
use crate::random::Random;
use crate::{Appliance, Error, Number, PublicKey};

const VALUE_BITS: u64 = 32;
const MAX_DECIMALS: usize = 18;
/// A query may lie this far outside the database's range.
const QUERY_BITS: u64 = 64;

#[derive(Clone, Debug)]
pub struct Options {
    /// Round to this many. Without it every value is exact.
    pub decimals: Option<usize>,
    /// Whether every query must run in constant time, as it must by default.
    pub constant_time: bool,
    /// The keys that may get masked distances.
    pub recipients: Vec<PublicKey>,
    /// One for each column, or none. Every client that may use the database can list them.
    pub names: Vec<String>,
}

impl Default for Options {
    fn default() -> Self {
        Options { decimals: None, constant_time: true, recipients: Vec::new(), names: Vec::new() }
    }
}

/// The most that any value has.
pub fn decimals<'a>(values: impl IntoIterator<Item = &'a Number>) -> usize {
    values.into_iter().map(Number::decimals).max().unwrap_or(0)
}

/// The file of a database, from its values row by row.
pub fn build(
    values: &[Number],
    columns: usize,
    options: &Options,
    random: &mut impl Random,
) -> Result<Zeroizing<Vec<u8>>, Error> {
    check_finite(values)?;
    within("the number of columns", columns, 1, MAX_COLUMNS)?;
    within("the number of rows", values.len() / columns, 1, MAX_ROWS)?;
    require!([0, columns].contains(&options.names.len()), "there must be a name for each column, or none");
    let decimals = options.decimals.unwrap_or_else(|| decimals(values));
    let too_wide = || {
        invalid(format!(
            "with {decimals} decimals, the values span more than {VALUE_BITS} bits; round them to fewer, or rescale"
        ))
    };
    let too_long = || invalid("the values do not fit in 64 bits");
    if decimals > MAX_DECIMALS {
        return Err(too_wide());
    }
    let scaled = values.iter().map(|value| value.scaled(decimals).to_i128()).collect::<Option<Vec<_>>>();
    let scaled = Zeroizing::new(scaled.ok_or_else(too_wide)?);
    // The offset is public, so it is zero unless a value needs it.
    let needs_offset = scaled.iter().any(|&value| u32::try_from(value).is_err());
    let offset = scaled.iter().copied().min().filter(|_| needs_offset).unwrap_or(0);
    let stored = scaled.iter().map(|value| value.checked_sub(offset)?.to_u32());
    let stored = stored.collect::<Option<Vec<_>>>().ok_or_else(too_wide)?;
    let database = files::Database {
        columns,
        bits: stored.iter().fold(1, |all, value| all | value).ilog2() as usize + 1,
        constant_time: options.constant_time,
        decimals,
        offset: offset.to_i64().ok_or_else(too_long)?,
        names: &write_names(&options.names)?,
        seed: &Zeroizing::new(random.r#gen()),
        recipients: &Vec::from_iter(options.recipients.iter().map(PublicKey::fingerprint)),
        values: &Zeroizing::new(Vec::from_iter(stored.into_iter().map(u32::to_le_bytes))),
    };
    Ok(database.write()?.into())
}

/// The names of a database's columns, if it has any.
pub fn names(database: Key, appliance: &dyn Appliance) -> Result<Vec<String>, Error> {
    match database {
        Key::File(file) => read_names(files::Database::parse(file)?.names.as_bytes()),
        Key::Stored(name) => {
            let details = Details::of(appliance, name, files::Database::NAME)?;
            read_names(details.get::<String>("names").unwrap_or_default().as_bytes())
        }
    }
}

/// What is public about a database.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    pub rows: usize,
    pub columns: usize,
    pub bits: usize,
    pub decimals: usize,
    pub offset: i64,
}

impl Layout {
    pub fn parse(file: &[u8]) -> Result<Layout, Error> {
        let view @ files::Database { columns, bits, decimals, offset, .. } = files::Database::parse(file)?;
        Ok(Layout { rows: view.rows(), columns, bits, decimals, offset })
    }

    pub fn of(database: Key, appliance: &dyn Appliance) -> Result<Layout, Error> {
        let details = match database {
            Key::File(file) => return Layout::parse(file),
            Key::Stored(name) => Details::of(appliance, name, files::Database::NAME)?,
        };
        Ok(Layout {
            rows: details.get("rows")?,
            columns: details.get("columns")?,
            bits: within("the values' length in bits", details.get("bits")?, 1, VALUE_BITS as usize)?,
            decimals: within("the number of decimals", details.get("decimals")?, 0, MAX_DECIMALS)?,
            offset: details.get("offset")?,
        })
    }

    /// A query's integers. It is rounded only if `decimals` is given, which must be the database's.
    pub fn map(&self, query: &[Number], decimals: Option<usize>) -> Result<Vec<BigInt>, Error> {
        let Layout { columns, decimals: own, offset, .. } = *self;
        check_finite(query)?;
        require!(query.len() == columns, "the query has {} values, and the database {columns} columns", query.len());
        require!(decimals.is_none_or(|decimals| decimals == own), "the database has {own} decimals");
        let is_exact = decimals.is_some() || self::decimals(query) <= own;
        require!(is_exact, "the query has more decimals than the database; give {own} as the decimals to round it");
        let mapped: Vec<_> = query.iter().map(|value| value.scaled(own) - offset).collect();
        require!(mapped.iter().all(|x| x.bits() <= QUERY_BITS), "the query lies too far from the database's values");
        Ok(mapped)
    }

    /// Bits that hold any distance from this query. For one within the database's range, they show nothing of it.
    pub fn slot_bits(&self, query: &[BigInt]) -> usize {
        let top = (1u64 << self.bits) - 1;
        let difference = query.iter().map(|x| x.bits().max((top - x).bits()) as usize).fold(self.bits, usize::max);
        2 * difference + self.columns.next_power_of_two().ilog2() as usize
    }
}
