//! A card whose writes an emulator's clock is told of.

use core::marker::PhantomData;

use scotopic_isa::boards::clock::CARD_WRITE_NANOS;
use scotopic_store::{Card, CardFault};

use crate::Machine;

pub struct Metered<M, C>(C, PhantomData<M>);

impl<M, C> Metered<M, C> {
    pub fn new(card: C) -> Self {
        Metered(card, PhantomData)
    }
}

impl<M: Machine, C: Card> Card for Metered<M, C> {
    fn sectors(&self) -> u64 {
        self.0.sectors()
    }

    fn read(&mut self, first: u64, bytes: &mut [u8]) -> Result<(), CardFault> {
        self.0.read(first, bytes)
    }

    fn write(&mut self, first: u64, bytes: &[u8]) -> Result<(), CardFault> {
        M::charge(CARD_WRITE_NANOS);
        self.0.write(first, bytes)
    }
}
