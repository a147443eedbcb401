//! What the emulator's clock cannot see by itself. The firmware adds up its price in TPIDR_EL1, which has no other use,
//! and which a board ignores.

use aarch64_cpu::registers::{Readable, TPIDR_EL1, Writeable};
use scotopic_isa::boards::clock::{CARD_WRITE_NANOS, LINE_NANOS, PROBE_NANOS};
use scotopic_store::{Card, CardFault};

fn charge(nanos: u64) {
    TPIDR_EL1.set(TPIDR_EL1.get().wrapping_add(nanos));
}

pub fn charge_probes(probes: u64) {
    charge(probes * PROBE_NANOS);
}

/// Of the DMA window.
pub fn charge_lines(lines: u64) {
    charge(lines * LINE_NANOS);
}

/// A card whose writes are charged for.
pub struct Metered<C>(pub C);

impl<C: Card> Card for Metered<C> {
    fn sectors(&self) -> u64 {
        self.0.sectors()
    }

    fn read(&mut self, first: u64, bytes: &mut [u8]) -> Result<(), CardFault> {
        self.0.read(first, bytes)
    }

    fn write(&mut self, first: u64, bytes: &[u8]) -> Result<(), CardFault> {
        charge(CARD_WRITE_NANOS);
        self.0.write(first, bytes)
    }
}
