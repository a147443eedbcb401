//! The table file: a header, the buckets, and the XXH64 of both. Integers are little-endian.
//!
//! The 64-byte header holds `SCOTABLE`; the version, the index bits and the fingerprint bits as
//! u32; twelve zero bytes; and the curve's name, padded with zeros.

use alloc::string::String;

use xxhash_rust::xxh64::Xxh64;

use super::{Bucket, Error, MAX_NAME_BYTES, Table, bucket_count};

const MAGIC: &[u8; 8] = b"SCOTABLE";
const VERSION: u32 = 1;
/// The size of the header and of a bucket.
const BLOCK: usize = size_of::<Bucket>();
const CHECKSUM_BYTES: usize = 8;
const BUCKETS_PER_WRITE: usize = 64;

fn file_bytes(bits: u32) -> u64 {
    (BLOCK * (1 + bucket_count(bits)) + CHECKSUM_BYTES) as u64
}

impl Table {
    pub fn file_bytes(&self) -> u64 {
        file_bytes(self.bits)
    }

    /// Hands the file to `sink` in pieces.
    pub fn write<E>(&self, mut sink: impl FnMut(&[u8]) -> Result<(), E>) -> Result<(), E> {
        let mut hash = Xxh64::new(0);
        let mut emit = |bytes: &[u8]| {
            hash.update(bytes);
            sink(bytes)
        };
        let mut header = [0; BLOCK];
        header[..8].copy_from_slice(MAGIC);
        header[8..20].copy_from_slice([VERSION, self.bits, self.fingerprint_bits].map(u32::to_le_bytes).as_flattened());
        header[BLOCK - MAX_NAME_BYTES..][..self.curve.len()].copy_from_slice(self.curve.as_bytes());
        emit(&header)?;
        let mut buffer = [[[0; 8]; super::SLOTS]; BUCKETS_PER_WRITE];
        for buckets in self.buckets.chunks(BUCKETS_PER_WRITE) {
            buffer.iter_mut().zip(buckets).for_each(|(bytes, bucket)| *bytes = bucket.0.map(u64::to_le_bytes));
            emit(buffer[..buckets.len()].as_flattened().as_flattened())?;
        }
        sink(&hash.digest().to_le_bytes())
    }
}

/// What a table file's first bytes say.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Header {
    pub curve: String,
    pub bits: u32,
    pub fingerprint_bits: u32,
}

impl Header {
    pub const BYTES: usize = BLOCK;

    /// Reads the start of a file of `length` bytes.
    pub fn parse(start: &[u8], length: u64) -> Result<Header, Error> {
        let header: &[u8; BLOCK] =
            start.first_chunk().filter(|header| header.starts_with(MAGIC)).ok_or(Error::Magic)?;
        let [version, bits, fingerprint_bits] = [2, 3, 4].map(|i| u32::from_le_bytes(header.as_chunks().0[i]));
        if version != VERSION {
            return Err(Error::Version(version));
        }
        let name = header[BLOCK - MAX_NAME_BYTES..].split(|&byte| byte == 0).next().unwrap_or_default();
        let curve = String::from_utf8_lossy(name).into_owned();
        Table::check(&curve, bits, fingerprint_bits)?;
        if length != file_bytes(bits) {
            return Err(Error::Length { expected: file_bytes(bits), found: length });
        }
        Ok(Header { curve, bits, fingerprint_bits })
    }
}

/// Reads a table file as it arrives, straight into the table's own memory.
pub struct Loader {
    curve: String,
    length: u64,
    received: u64,
    /// The start of a block that is not yet whole, or the checksum.
    partial: [u8; BLOCK],
    hash: Xxh64,
    table: Option<Table>,
}

impl Loader {
    /// For a file of `length` bytes that must be for this curve.
    pub fn new(curve: &str, length: u64) -> Loader {
        Loader { curve: curve.into(), length, received: 0, partial: [0; BLOCK], hash: Xxh64::new(0), table: None }
    }

    /// Takes the next bytes, in pieces of any size. A bad header is refused as soon as it is whole.
    pub fn feed(&mut self, mut bytes: &[u8]) -> Result<(), Error> {
        let (held, found) = (self.received as usize % BLOCK, self.received + bytes.len() as u64);
        if found > self.length {
            return Err(Error::Length { expected: self.length, found });
        }
        self.received = found;
        if held > 0 {
            let (head, rest) = bytes.split_at(bytes.len().min(BLOCK - held));
            self.partial[held..][..head.len()].copy_from_slice(head);
            if held + head.len() < BLOCK {
                return Ok(());
            }
            self.take(&[self.partial])?;
            bytes = rest;
        }
        let (blocks, rest) = bytes.as_chunks();
        self.partial[..rest.len()].copy_from_slice(rest);
        self.take(blocks)
    }

    fn take(&mut self, mut blocks: &[[u8; BLOCK]]) -> Result<(), Error> {
        self.hash.update(blocks.as_flattened());
        if let (None, [header, rest @ ..]) = (&self.table, blocks) {
            let header = Header::parse(header, self.length)?;
            if header.curve != self.curve {
                return Err(Error::WrongCurve { expected: self.curve.clone(), found: header.curve });
            }
            self.table = Some(Table::reserve(&header.curve, header.bits, header.fingerprint_bits)?);
            blocks = rest;
        }
        if let Some(table) = &mut self.table {
            let bucket =
                |block: &[u8; BLOCK]| Bucket(core::array::from_fn(|i| u64::from_le_bytes(block.as_chunks().0[i])));
            let first = table.buckets.len();
            table.buckets.extend(blocks.iter().map(bucket));
            table.spilled += table.buckets[first..].iter().filter(|bucket| bucket.has_spilled()).count();
        }
        Ok(())
    }

    pub fn finish(self) -> Result<Table, Error> {
        let table = self.table.ok_or(Error::Magic)?;
        if self.received != self.length || table.buckets.len() != bucket_count(table.bits) {
            Err(Error::Length { expected: self.length, found: self.received })
        } else if self.partial[..CHECKSUM_BYTES] != self.hash.digest().to_le_bytes() {
            Err(Error::Checksum)
        } else {
            Ok(table)
        }
    }
}
