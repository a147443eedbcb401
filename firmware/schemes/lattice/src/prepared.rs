//! A job that lacks only its operands. Its commands depend on the parameters alone, so a key keeps them.

use alloc::vec::Vec;

use scotopic_compute::{Cores, Error, Place, Recording};
use scotopic_ntt::Transform;

use crate::files::File;
use crate::ring::Ring;

/// The most that a job's commands and tables take, while they are merged too.
pub const COMMAND_BYTES: usize = 2 << 20;

pub struct Prepared {
    job: Recording,
    operands: Vec<Place>,
    /// The words of one polynomial.
    size: usize,
    /// With the words of all.
    results: (Place, usize),
}

impl Prepared {
    /// `describe` is given the places of the operands and of the results, which are polynomials.
    pub fn new<const OPERANDS: usize, const RESULTS: usize>(
        cores: &Cores,
        ring: &Ring,
        describe: impl FnOnce(&mut Transform, [Place; OPERANDS], [Place; RESULTS]) -> Result<(), Error>,
    ) -> Result<Prepared, Error> {
        let mut transform = ring.transform(cores)?;
        let (operands, results) = (ring.places(&mut transform.job)?, ring.places(&mut transform.job)?);
        describe(&mut transform, operands, results)?;
        let (size, job) = (ring.size(), transform.job.record());
        Ok(Prepared { job, operands: operands.into(), size, results: (results[0], RESULTS * size) })
    }

    /// `write` puts each operand in the window, and `read` is given the results there.
    pub async fn run<O, T>(
        &self,
        cores: &Cores,
        operands: impl IntoIterator<Item = O>,
        write: impl Fn(O, &mut [u64]),
        read: impl FnOnce(&[u64]) -> T,
    ) -> Result<T, Error> {
        let mut job = cores.replay(&self.job)?;
        self.operands
            .iter()
            .zip(operands)
            .for_each(|(&place, operand)| write(operand, job.memory.fill(place, self.size)));
        job.finish_with(|memory| read(memory.read(self.results.0, self.results.1))).await
    }

    /// As [`run`](Self::run), for the polynomials of files as factors.
    pub async fn multiply<T>(
        &self,
        cores: &Cores,
        ring: &Ring,
        files: &[File<'_>],
        read: impl FnOnce(&[u64]) -> T,
    ) -> Result<T, Error> {
        self.run(cores, files.iter().flat_map(File::polynomials), |factor, to| ring.write_factor(factor, to), read)
            .await
    }
}
