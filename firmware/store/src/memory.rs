//! A card in memory, for tests and fuzzing.

use alloc::collections::BTreeMap;
use alloc::rc::Rc;
use core::cell::RefCell;

use crate::{Card, CardFault, SECTOR};

/// Sectors that were never written are zero, and take no room. Clones share their contents.
#[derive(Clone)]
pub struct MemoryCard {
    sectors: u64,
    written: Rc<RefCell<BTreeMap<u64, [u8; SECTOR]>>>,
}

impl MemoryCard {
    pub fn new(sectors: u64) -> Self {
        Self { sectors, written: Rc::default() }
    }

    /// A second card with the same contents.
    pub fn duplicate(&self) -> Self {
        Self { sectors: self.sectors, written: Rc::new((*self.written).clone()) }
    }

    /// Each sector that has been written, by its number.
    pub fn contents(&self) -> BTreeMap<u64, [u8; SECTOR]> {
        self.written.borrow().clone()
    }

    fn check(&self, first: u64, bytes: usize) {
        assert!(bytes.is_multiple_of(SECTOR) && first + (bytes / SECTOR) as u64 <= self.sectors, "not within the card");
    }
}

impl Card for MemoryCard {
    fn sectors(&self) -> u64 {
        self.sectors
    }

    fn read(&mut self, first: u64, bytes: &mut [u8]) -> Result<(), CardFault> {
        self.check(first, bytes.len());
        for (number, sector) in (first..).zip(bytes.as_chunks_mut().0) {
            *sector = self.written.borrow().get(&number).copied().unwrap_or([0; SECTOR]);
        }
        Ok(())
    }

    fn write(&mut self, first: u64, bytes: &[u8]) -> Result<(), CardFault> {
        self.check(first, bytes.len());
        self.written.borrow_mut().extend((first..).zip(bytes.as_chunks().0.iter().copied()));
        Ok(())
    }
}
