//! A small value that changes atomically, kept in two sectors.
//!
//! A change writes both, the staler first. So a power cut leaves one whole, and after the change
//! either sector can decay without bringing the old value back.

use serde::Serialize;
use serde::de::DeserializeOwned;
use zeroize::Zeroizing;

use crate::partition::Partition;
use crate::{Error, SECTOR, sha256};

/// A sector is a sequence number and the value, and then their SHA-256 at this offset.
const CHECKED_BYTES: usize = SECTOR - 32;

pub struct Slots {
    /// The staler first.
    sectors: [u64; 2],
    sequence: u64,
}

impl Slots {
    /// Slots whose contents do not matter.
    pub fn blank(sectors: [u64; 2]) -> Slots {
        Slots { sectors, sequence: 0 }
    }

    /// With the newest value, unless neither slot is intact.
    pub fn read<T: DeserializeOwned>(partition: &mut Partition, at: [u64; 2]) -> Result<Option<(Slots, T)>, Error> {
        let mut newest: Option<(Slots, T)> = None;
        for sectors in [at, [at[1], at[0]]] {
            let mut sector = Zeroizing::new([0; SECTOR]);
            partition.read(sectors[1], &mut *sector)?;
            let (checked, digest) = sector.split_at(CHECKED_BYTES);
            if digest == sha256(checked)
                && let Ok((sequence, value)) = postcard::from_bytes(checked)
                && newest.as_ref().is_none_or(|(slots, _)| sequence > slots.sequence)
            {
                newest = Some((Slots { sectors, sequence }, value));
            }
        }
        Ok(newest)
    }

    pub fn write(&mut self, partition: &mut Partition, value: &impl Serialize) -> Result<(), Error> {
        self.sequence = self.sequence.checked_add(1).ok_or(Error::Damaged("a sequence number has run out"))?;
        let mut sector = Zeroizing::new([0; SECTOR]);
        let (checked, digest) = sector.split_at_mut(CHECKED_BYTES);
        postcard::to_slice(&(self.sequence, value), checked).map_err(|_| Error::Damaged("a slot has overflowed"))?;
        digest.copy_from_slice(&sha256(checked));
        self.sectors.iter().try_for_each(|&number| partition.write(number, &*sector))
    }
}
