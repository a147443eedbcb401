//! The baby-step table: for each j below 2^bits, the fingerprint of e(g1, g2)^j.
//!
//! A fingerprint is the low 64 bits of an element's plain constant coefficient, which an element
//! shares with its inverse. Entries are sorted into buckets of one cache line, 80% full. An entry
//! whose bucket is full goes to a second one that its tag chooses, as in a cuckoo filter, so a
//! lookup takes at most two probes.

mod file;
mod sizing;

use alloc::string::String;
use alloc::vec::Vec;
use core::hint::select_unpredictable;

pub use file::{Header, Loader};
use scotopic_secret::probe;
pub use sizing::{MIN_AUTOMATIC_BITS, QUICK_BITS, bits_for_stored};

/// The least and the most bits of an index.
pub const MIN_BITS: u32 = 8;
pub const MAX_BITS: u32 = 27;
/// The least and the most bits of a fingerprint that an entry keeps, beside those that choose its
/// bucket. Fewer than the most serve only to provoke collisions. Fewer than the least would leave
/// a bucket too few others to spill into.
pub const MIN_FINGERPRINT_BITS: u32 = 4;
pub const MAX_FINGERPRINT_BITS: u32 = 34;
const MAX_NAME_BYTES: usize = 32;

// An entry holds, from its lowest bit: the spill flag, the index, the tag, and a bit that is set.
/// In a bucket's first entry: some entry has moved from this bucket to its other one.
const SPILLED: u64 = 1;
const TAG_SHIFT: u32 = 1 + MAX_BITS;
const OCCUPIED: u64 = 1 << MAX_FINGERPRINT_BITS;
const SLOTS: usize = 8;
/// The entries that a fingerprint may match.
pub(crate) const CANDIDATES: usize = 2 * SLOTS;
const BYTES_PER_ENTRY: usize = 10;
const MAX_EVICTIONS: u32 = 500;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("a table has 2^{MIN_BITS} to 2^{MAX_BITS} entries, not 2^{0}")]
    Bits(u32),
    #[error("a table keeps {MIN_FINGERPRINT_BITS} to {MAX_FINGERPRINT_BITS} bits of a fingerprint, not {0}")]
    FingerprintBits(u32),
    #[error("a table's curve has a name of at most {MAX_NAME_BYTES} bytes")]
    Name,
    #[error("there is not enough memory for a table of {bytes} bytes")]
    OutOfMemory { bytes: usize },
    #[error("this appliance's memory holds a table of at most 2^{bits} entries")]
    TooLarge { bits: u32 },
    #[error("the table has no room for entry {0}")]
    Full(u32),
    #[error("this is not a table file")]
    Magic,
    #[error("the table file has format version {0}, which this release cannot read")]
    Version(u32),
    #[error("the table file is damaged: it has {found} bytes, where its header calls for {expected}")]
    Length { expected: u64, found: u64 },
    #[error("the table file is damaged: its checksum is wrong")]
    Checksum,
    #[error("the table was made for the curve {found:?}, not for {expected}")]
    WrongCurve { expected: String, found: String },
    #[error("the table's entries are not those of the curve {0}")]
    Contents(String),
}

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Bucket([u64; SLOTS]);

impl Bucket {
    /// Entries fill a bucket from its start.
    #[inline]
    fn push(&mut self, entry: u64) -> bool {
        self.0.iter_mut().find(|slot| **slot == 0).map(|slot| *slot = entry).is_some()
    }

    #[inline]
    fn has_spilled(&self) -> bool {
        self.0[0] & SPILLED != 0
    }

    /// Takes no branch.
    #[inline]
    fn holds(&self, tag: u64) -> bool {
        // Only a matching entry leaves zero, and only zero less one has its top bit set.
        self.0.iter().fold(0, |any, entry| any | (entry >> TAG_SHIFT ^ tag).wrapping_sub(1)) >> 63 == 1
    }

    #[inline]
    fn find(&self, tag: u64, found: &mut impl FnMut(u32)) {
        for &entry in self.0.iter().filter(|&&entry| entry >> TAG_SHIFT == tag) {
            found(index_of(entry));
        }
    }
}

#[inline]
fn index_of(entry: u64) -> u32 {
    (entry >> 1) as u32 & ((1 << MAX_BITS) - 1)
}

pub struct Table {
    curve: String,
    bits: u32,
    fingerprint_bits: u32,
    buckets: Vec<Bucket>,
    /// Buckets with the spill flag.
    spilled: usize,
}

fn bucket_count(bits: u32) -> usize {
    bytes_for(bits) / size_of::<Bucket>()
}

/// The memory of a table of 2^`bits` entries.
pub const fn bytes_for(bits: u32) -> usize {
    BYTES_PER_ENTRY << bits
}

/// The largest table that fits this much memory.
pub fn bits_within(bytes: usize) -> u32 {
    (MIN_BITS..=MAX_BITS).rfind(|&bits| bytes_for(bits) <= bytes).unwrap_or(0)
}

/// The fewest bits of a table that reaches this bound.
pub fn bits_for(bound: u64) -> u32 {
    (u64::BITS - bound.saturating_sub(1).leading_zeros()).div_ceil(2).max(MIN_BITS)
}

impl Table {
    /// Checks a table's parameters without allocating it.
    pub fn check(curve: &str, bits: u32, fingerprint_bits: u32) -> Result<(), Error> {
        if !(MIN_BITS..=MAX_BITS).contains(&bits) {
            Err(Error::Bits(bits))
        } else if !(MIN_FINGERPRINT_BITS..=MAX_FINGERPRINT_BITS).contains(&fingerprint_bits) {
            Err(Error::FingerprintBits(fingerprint_bits))
        } else if curve.len() > MAX_NAME_BYTES {
            Err(Error::Name)
        } else {
            Ok(())
        }
    }

    /// An empty table.
    pub fn new(curve: &str, bits: u32, fingerprint_bits: u32) -> Result<Table, Error> {
        let mut table = Table::reserve(curve, bits, fingerprint_bits)?;
        table.clear_next(usize::MAX);
        Ok(table)
    }

    /// A table with room for its buckets, but none yet.
    pub(crate) fn reserve(curve: &str, bits: u32, fingerprint_bits: u32) -> Result<Table, Error> {
        Table::check(curve, bits, fingerprint_bits)?;
        let mut buckets = Vec::new();
        buckets.try_reserve_exact(bucket_count(bits)).map_err(|_| Error::OutOfMemory { bytes: bytes_for(bits) })?;
        Ok(Table { curve: curve.into(), bits, fingerprint_bits, buckets, spilled: 0 })
    }

    /// Gives a reserved table at most so many of the empty buckets that it lacks, and says how many.
    pub(crate) fn clear_next(&mut self, most: usize) -> usize {
        let count = most.min(bucket_count(self.bits) - self.buckets.len());
        self.buckets.resize(self.buckets.len() + count, Bucket::default());
        count
    }

    pub fn curve(&self) -> &str {
        &self.curve
    }

    pub fn bits(&self) -> u32 {
        self.bits
    }

    pub fn fingerprint_bits(&self) -> u32 {
        self.fingerprint_bits
    }

    /// The number of cache lines.
    pub fn buckets(&self) -> usize {
        self.buckets.len()
    }

    /// The largest magnitude that a search tries: it takes no more giant steps than there are entries.
    pub fn reach(&self) -> u64 {
        1 << (2 * self.bits)
    }

    /// Returns the number of probes.
    #[inline]
    pub fn insert(&mut self, index: u32, fingerprint: u64) -> Result<u32, Error> {
        if index >> self.bits != 0 {
            return Err(Error::Full(index));
        }
        let (home, entry) = (self.scale(fingerprint), self.tag(fingerprint) << TAG_SHIFT | u64::from(index) << 1);
        if self.buckets[home].push(entry) { Ok(1) } else { self.spill(home, entry).ok_or(Error::Full(index)) }
    }

    /// Moves an entry from a full bucket to its other one, where it may displace another.
    fn spill(&mut self, mut bucket: usize, mut entry: u64) -> Option<u32> {
        for probes in 2..MAX_EVICTIONS {
            self.spilled += usize::from(!self.buckets[bucket].has_spilled());
            self.buckets[bucket].0[0] |= SPILLED;
            bucket = self.other(bucket, entry >> TAG_SHIFT);
            if self.buckets[bucket].push(entry) {
                return Some(probes);
            }
            // The first slot holds the flag, and stays.
            let victim = 1 + ((entry >> 1) as usize + probes as usize) % (SLOTS - 1);
            core::mem::swap(&mut entry, &mut self.buckets[bucket].0[victim]);
        }
        None
    }

    /// Calls `found` with each index that may have this fingerprint. Returns the number of probes.
    #[inline]
    pub fn lookup(&self, fingerprint: u64, mut found: impl FnMut(u32)) -> u32 {
        let (home, tag) = (self.scale(fingerprint), self.tag(fingerprint));
        let bucket = &self.buckets[home];
        bucket.find(tag, &mut found);
        if !bucket.has_spilled() {
            return 1;
        }
        self.buckets[self.other(home, tag)].find(tag, &mut found);
        2
    }

    /// By one probe and no branch: whether the first bucket matches, and whether the second may.
    #[inline]
    pub(crate) fn probe_first(&self, fingerprint: u64) -> (bool, bool) {
        // The compiler unrolls the search of a copy, but not of what lies behind a mark.
        let bucket = *probe(&self.buckets[self.scale(fingerprint)]);
        (bucket.holds(self.tag(fingerprint)), bucket.has_spilled())
    }

    /// By one probe and no branch: whether the second bucket matches, and is not also the first.
    #[inline]
    pub(crate) fn probe_second(&self, fingerprint: u64) -> bool {
        let (home, tag) = (self.scale(fingerprint), self.tag(fingerprint));
        let other = self.other(home, tag);
        let bucket = *probe(&self.buckets[other]);
        bucket.holds(tag) & (other != home)
    }

    /// How many of these lookups need a second probe, on average.
    pub(crate) fn expected_spills(&self, lookups: usize) -> usize {
        (lookups * self.spilled).div_ceil(self.buckets.len())
    }

    /// Gives the index of each entry in both buckets and whether it matches, by two probes and no branch.
    #[inline]
    pub(crate) fn candidates(&self, fingerprint: u64, mut each: impl FnMut(u32, bool)) {
        let (home, tag) = (self.scale(fingerprint), self.tag(fingerprint));
        let other = self.other(home, tag);
        // No entry has this tag, so a bucket that comes twice matches once.
        let second_tag = select_unpredictable(other == home, u64::MAX, tag);
        for (bucket, tag) in [(home, tag), (other, second_tag)] {
            let Bucket(entries) = *probe(&self.buckets[bucket]);
            entries.into_iter().for_each(|entry| each(index_of(entry), entry >> TAG_SHIFT == tag));
        }
    }

    /// Maps 64 uniform bits to a bucket, by the highest of them.
    #[inline]
    fn scale(&self, bits: u64) -> usize {
        (((bits >> 32) * u64::from(self.buckets.len() as u32)) >> 32) as usize
    }

    #[inline]
    fn tag(&self, fingerprint: u64) -> u64 {
        OCCUPIED | fingerprint & ((1 << self.fingerprint_bits) - 1)
    }

    /// A reflection, so it leads from either of an entry's buckets to the other.
    #[inline]
    fn other(&self, bucket: usize, tag: u64) -> usize {
        const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
        // With a linear hash, short tags would give evenly spaced mirrors, and buckets few neighbours.
        let mixed = tag.wrapping_mul(GOLDEN_RATIO);
        let mirror = self.scale((mixed ^ mixed >> 32).wrapping_mul(GOLDEN_RATIO));
        mirror + select_unpredictable(mirror < bucket, self.buckets.len(), 0) - bucket
    }
}
