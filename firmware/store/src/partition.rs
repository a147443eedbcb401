//! The store's part of the card, which it shares with the boot image.

use alloc::boxed::Box;
use core::ops::Range;

use crate::{Card, Error, PARTITION_TYPE, SECTOR};

const FAT32: u8 = 0x0c;
const TABLE: Range<usize> = 446..510;
const SIGNATURE: [u8; 2] = [0x55, 0xaa];
/// In a new table, the boot partition runs from 1 MiB to 64 MiB, and the store has the rest.
const BOOT: Range<u32> = 2048..131_072;

/// The first sectors of the partition's areas. Each slot has a 4 KiB page to itself.
pub const IDENTITY: Range<u64> = 0..32;
pub const SEED_SLOTS: [u64; 2] = [32, 40];
pub const ROOT_SLOTS: [u64; 2] = [48, 56];
const LOGS: u64 = 64;
const LEAST_SECTORS: u64 = 5 * 2048;

pub struct Partition {
    card: Box<dyn Card>,
    sectors: Range<u64>,
}

/// Gives a blank card a boot partition, which it leaves unformatted, and one for the store.
pub fn write_partition_table(card: &mut dyn Card) -> Result<(), Error> {
    let end = u32::try_from(card.sectors()).unwrap_or(u32::MAX);
    check_size(end.saturating_sub(BOOT.end).into())?;
    let mut sector = [0; SECTOR];
    let partitions = [(FAT32, BOOT), (PARTITION_TYPE, BOOT.end..end)];
    for (entry, (kind, sectors)) in sector[TABLE].as_chunks_mut::<16>().0.iter_mut().zip(partitions) {
        // These cylinder addresses say that only the linear ones count.
        entry[1..8].copy_from_slice(&[0xfe, 0xff, 0xff, kind, 0xfe, 0xff, 0xff]);
        entry[8..].copy_from_slice([sectors.start, sectors.end - sectors.start].map(u32::to_le_bytes).as_flattened());
    }
    sector[TABLE.end..].copy_from_slice(&SIGNATURE);
    Ok(card.write(0, &sector)?)
}

fn check_size(sectors: u64) -> Result<(), Error> {
    let (found, least) = (sectors * SECTOR as u64, LEAST_SECTORS * SECTOR as u64);
    if found >= least { Ok(()) } else { Err(Error::TooSmall { found, least }) }
}

impl Partition {
    pub fn find(mut card: Box<dyn Card>) -> Result<Partition, Error> {
        let mut sector = [0; SECTOR];
        if card.sectors() > 0 {
            card.read(0, &mut sector)?;
        }
        let mut entries = sector[TABLE].as_chunks::<16>().0.iter().filter(|_| sector.ends_with(&SIGNATURE));
        let entry = entries.find(|entry| entry[4] == PARTITION_TYPE).ok_or(Error::NoPartition)?;
        let [first, count] = [2, 3].map(|field| u64::from(u32::from_le_bytes(entry.as_chunks().0[field])));
        if first == 0 || first + count > card.sectors() {
            return Err(Error::Damaged("the store's partition does not lie within it"));
        }
        check_size(count)?;
        Ok(Partition { card, sectors: first..first + count })
    }

    /// The sectors that one of the two logs may take.
    pub fn log(&self, second: bool) -> Range<u64> {
        self.half(second).start..self.spare_identity(second)
    }

    /// Where an identity waits, behind a log, while the usual place is rewritten.
    pub fn spare_identity(&self, second: bool) -> u64 {
        self.half(second).end - (IDENTITY.end - IDENTITY.start)
    }

    /// A log of version 1 may reach its end.
    pub fn half(&self, second: bool) -> Range<u64> {
        let length = (self.sectors.end - self.sectors.start - LOGS) / 2;
        let first = LOGS + u64::from(second) * length;
        first..first + length
    }

    pub fn read(&mut self, first: u64, bytes: &mut [u8]) -> Result<(), Error> {
        Ok(self.card.read(self.sectors.start + first, bytes)?)
    }

    pub fn write(&mut self, first: u64, bytes: &[u8]) -> Result<(), Error> {
        Ok(self.card.write(self.sectors.start + first, bytes)?)
    }
}
