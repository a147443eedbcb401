//! Whole transforms, between coefficients and values at the roots of X^n + 1.

use alloc::vec;
use alloc::vec::Vec;

use scotopic_compute::{Cores, Error, Limbs, Memory};
use scotopic_ntt_compiled::{compiled, for_degree};
use scotopic_ntt_kernels::Leaves;
use scotopic_ntt_kernels::words::slot;

use crate::{Lane, Matrix, Operand, Product, Step, Sweep, Transform};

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
    let sweeps = rows.iter().enumerate().map(|(index, rows)| {
        let ([twiddles, butterflies], to) = (leaves(false), values + index * degree);
        let steps = vec![Step::Take(rows, 0), twiddles, butterflies, Step::Store { slot: 0, count: 1, to }];
        Sweep { prime, steps, results: 0..0 }
    });
    sweep(&mut transform, prime, false, &Vec::from_iter(sweeps))?;
    Ok(transform.job.finish().await?.pop().unwrap_or_default())
}

/// Undoes [`forward`].
pub async fn inverse(cores: &Cores, prime: usize, degree: usize, words: &[u64]) -> Result<Limbs, Error> {
    let (mut transform, limbs) = start(cores, prime, degree, words)?;
    let (matrix, values) = (transform.matrix, transform.job.memory.stage(words)?);
    let sweeps = (0..words.len() / limbs / degree).map(|index| {
        let ([twiddles, butterflies], from) = (leaves(true), values + index * degree);
        Sweep { prime, steps: vec![Step::Load { from, slot: 0, count: 1 }, twiddles, butterflies], results: 0..1 }
    });
    let scale = for_degree(transform.tables.primes[prime].point_scales, matrix.degree());
    let (lane, mut products) = (Lane { prime, parameters: [scale, &vec![0; limbs]].concat() }, Vec::new());
    for tiles in sweep(&mut transform, prime, true, &Vec::from_iter(sweeps))? {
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

fn sweep(transform: &mut Transform, prime: usize, inverse: bool, sweeps: &[Sweep]) -> Result<Vec<crate::Tiles>, Error> {
    transform.job.broadcast(transform.tables.primes[prime].powers[usize::from(inverse)], POWERS)?;
    Ok(transform.rows(sweeps)?.into_iter().flatten().collect())
}
