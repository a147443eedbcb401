//! Whole transforms, between coefficients and values at the roots of X^n + 1.

use alloc::vec;
use alloc::vec::Vec;

use scotopic_compute::{Cores, Error, Limbs, Memory, Place};
use scotopic_ntt_compiled::compiled;
use scotopic_ntt_kernels::Leaves;
use scotopic_ntt_kernels::words::slot;

use crate::{Lane, Matrix, Operand, Product, Rows, Step, Sweep, Tiles, Transform};

/// The slots for the leaves' twiddles, which no row reaches.
const POWERS: usize = slot(5);
const TWIDDLES: usize = slot(6);

/// Transforms polynomials that stand back to back, with a word below the prime for each coefficient. The values come
/// in a fixed order. It holds about three times their memory, which the caller must have reserved.
pub async fn forward(cores: &Cores, prime: usize, degree: usize, words: &[u64]) -> Result<Limbs, Error> {
    let (mut transform, limbs) = start(cores, prime, degree, words)?;
    let (matrix, mut operands) = (transform.matrix, Vec::new());
    for polynomial in words.chunks(degree * limbs) {
        let (place, tiled) = transform.job.memory.input(matrix.padded())?;
        tiled[matrix.unpadded() * limbs..].fill(0);
        matrix.runs(|from, to, count| {
            tiled[to * limbs..][..count * limbs].copy_from_slice(&polynomial[from * limbs..][..count * limbs])
        });
        operands.push(Operand { place, lanes: vec![Lane { prime, parameters: Vec::new() }] });
    }
    let (rows, values) = (transform.spread(&operands, None)?, transform.job.result(words.len() / limbs)?);
    transform.evaluate(prime, rows.iter().enumerate().map(|(index, rows)| (rows, values + index * degree)))?;
    Ok(transform.job.finish().await?.pop().unwrap_or_default())
}

/// Undoes [`forward`].
pub async fn inverse(cores: &Cores, prime: usize, degree: usize, words: &[u64]) -> Result<Limbs, Error> {
    let (mut transform, limbs) = start(cores, prime, degree, words)?;
    let (matrix, values) = (transform.matrix, transform.job.memory.stage(words)?);
    let scale = transform.tables.primes[prime].point_scale(degree);
    let (lane, mut products) = (Lane { prime, parameters: [scale, &vec![0; limbs]].concat() }, Vec::new());
    for tiles in transform.interpolate(prime, (0..words.len() / limbs / degree).map(|index| values + index * degree))? {
        let place = transform.job.memory.output(matrix.padded())?;
        products.push(Product { residues: vec![(tiles, lane.clone())], place });
    }
    transform.gather(&products, None)?;
    let untile = |memory: &mut Memory| {
        let mut result = Limbs::zeroed(words.len());
        for (product, polynomial) in products.iter().zip(result.chunks_mut(degree * limbs)) {
            let tiled = memory.read(product.place, matrix.padded());
            matrix.runs(|to, from, count| {
                polynomial[to * limbs..][..count * limbs].copy_from_slice(&tiled[from * limbs..][..count * limbs])
            });
        }
        result
    };
    transform.job.finish_with(untile).await
}

/// Also gives the limbs in a word.
fn start(cores: &Cores, prime: usize, degree: usize, words: &[u64]) -> Result<(Transform, usize), Error> {
    let ((library, tables), matrix) = (compiled(cores.geometry().width), Matrix::new(degree)?);
    let limbs = library.width.limbs();
    if prime >= tables.primes.len() || words.is_empty() || !words.len().is_multiple_of(degree * limbs) {
        return Err(Error::malformed("a transform takes whole polynomials modulo one of its primes"));
    }
    Ok((Transform::new(cores, library, matrix)?, limbs))
}

fn leaves(inverse: bool) -> [Step<'static>; 2] {
    [
        Step::Run(Leaves::Twiddles { inverse }.index(), [POWERS, 0, TWIDDLES]),
        Step::Run(Leaves::Butterflies { inverse }.index(), [slot(0), TWIDDLES, 0]),
    ]
}

impl Transform {
    /// Stores each polynomial's values. Those at place i are for the root of unity to the power 2 j + 1, where j has
    /// the reversed bits of i.
    pub fn evaluate<'a>(&mut self, prime: usize, each: impl Iterator<Item = (&'a Rows, Place)>) -> Result<(), Error> {
        let [twiddles, butterflies] = leaves(false);
        let steps =
            |(rows, to)| vec![Step::Take(rows, 0), twiddles, butterflies, Step::Store { slot: 0, count: 1, to }];
        let sweeps = each.map(|polynomial| Sweep { prime, steps: steps(polynomial), results: 0..0 });
        self.sweep(prime, false, &Vec::from_iter(sweeps)).map(drop)
    }

    /// Undoes that, as far as the rows.
    pub fn interpolate(&mut self, prime: usize, values: impl Iterator<Item = Place>) -> Result<Vec<Tiles>, Error> {
        let [twiddles, butterflies] = leaves(true);
        let steps = |from| vec![Step::Load { from, slot: 0, count: 1 }, twiddles, butterflies];
        self.sweep(prime, true, &Vec::from_iter(values.map(|from| Sweep { prime, steps: steps(from), results: 0..1 })))
    }

    fn sweep(&mut self, prime: usize, inverse: bool, sweeps: &[Sweep]) -> Result<Vec<Tiles>, Error> {
        let powers = self.tables.primes[prime].powers[usize::from(inverse)];
        let place = self.job.memory.stage(powers)?;
        self.job.schedule.broadcast(place, POWERS, Leaves::POWERS);
        Ok(self.rows(sweeps)?.into_iter().flatten().collect())
    }
}
