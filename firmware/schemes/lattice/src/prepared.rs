//! A batch that lacks only its operands. Its commands depend on the parameters alone, so a key keeps them.

use alloc::rc::Rc;
use alloc::vec::Vec;

use scotopic_compute::{Batch, Cores, Error, Limbs, Place};
use scotopic_ntt::Transform;

use crate::ring::Ring;

/// The most that a batch's commands and tables take, while they are merged too.
pub const COMMAND_BYTES: usize = 2 << 20;

pub struct Prepared {
    batch: Batch,
    operands: Vec<Place>,
}

impl Prepared {
    /// `describe` is given the places of the operands and of the results, which are polynomials.
    pub fn new<const OPERANDS: usize, const RESULTS: usize>(
        cores: &Cores,
        ring: &Ring,
        describe: impl FnOnce(&mut Transform, [Place; OPERANDS], [Place; RESULTS]) -> Result<(), Error>,
    ) -> Result<Prepared, Error> {
        let mut transform = ring.transform(cores)?;
        let operands = ring.places(&mut transform.batch)?;
        let results = ring.places(&mut transform.batch)?;
        results.iter().for_each(|&place| transform.batch.collect(place, ring.size()));
        describe(&mut transform, operands, results)?;
        Ok(Prepared { batch: transform.batch, operands: operands.into() })
    }

    pub async fn run(&self, cores: &Cores, operands: impl IntoIterator<Item = Limbs>) -> Vec<Limbs> {
        let mut batch = self.batch.clone();
        self.operands.iter().zip(operands).for_each(|(&place, limbs)| batch.supply(place, Rc::new(limbs)));
        cores.run(batch).await
    }
}
