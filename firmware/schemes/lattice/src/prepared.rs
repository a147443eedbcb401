//! A job that lacks only its operands. Its commands depend on the parameters alone, so a key keeps them.

use alloc::rc::Rc;
use alloc::vec::Vec;

use scotopic_compute::{Cores, Error, Limbs, Place, Recording};
use scotopic_ntt::Transform;

use crate::ring::Ring;

/// The most that a job's commands and tables take, while they are merged too.
pub const COMMAND_BYTES: usize = 2 << 20;

pub struct Prepared {
    job: Recording,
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
        let operands = ring.places(&mut transform.job)?;
        let results = ring.places(&mut transform.job)?;
        results.iter().for_each(|&place| transform.job.collect(place, ring.size()));
        describe(&mut transform, operands, results)?;
        Ok(Prepared { job: transform.job.record(), operands: operands.into() })
    }

    pub async fn run(&self, cores: &Cores, operands: impl IntoIterator<Item = Limbs>) -> Result<Vec<Limbs>, Error> {
        let mut job = cores.replay(&self.job)?;
        self.operands.iter().zip(operands).for_each(|(&place, limbs)| job.memory.supply(place, Rc::new(limbs)));
        job.finish().await
    }
}
