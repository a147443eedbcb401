//! CMNT's quadratic form, Σ 2b[i][j] u[i] v[j], in the key's two lists u and v.

use alloc::rc::Rc;
use alloc::vec::Vec;

use scotopic_compute::{Cores, Error, Limbs};
use scotopic_integer_kernels::spectra::{FORM_SIZES, FREE, Kernel};
use scotopic_integer_kernels::{PRIMES, spectra_library};
use scotopic_isa::Width;

use super::Coins;
use crate::files::PublicKey;
use crate::long::{Shape, Term, bits, combinations, sum, sum_of_products};

/// As many points as fit a core beside the largest matrix.
const TASK_POINTS: usize = 8;
const BATCH_POINTS: usize = 2048;
/// The long products that are transformed back together.
const PRODUCTS: usize = 6;

/// The transforms of the elements. The form is taken at each point, so only one transform is inverted.
pub struct Spectra {
    shape: Shape,
    elements: usize,
    kernel: usize,
    /// For each prime and each batch: every element's value at one point, then at the next.
    points: [Vec<Rc<Limbs>>; PRIMES],
}

impl Spectra {
    /// `None` for a group whose matrix fits no core.
    pub async fn load(cores: &Cores, key: &PublicKey<'_>) -> Result<Option<Spectra>, Error> {
        let (group, word) = (key.origin.group, cores.geometry().width.limbs());
        let (elements, limbs) = (group.elements, group.modulus_bits.div_ceil(64));
        let Some((form, shape)) = FORM_SIZES.iter().position(|&size| size == elements).zip(Shape::of(limbs, limbs))
        else {
            return Ok(None);
        };
        let record = 2 * elements * word;
        cores.reserve(PRIMES * shape.points * record * 8)?;
        let batches = || (0..shape.points / BATCH_POINTS).map(|_| Limbs::zeroed(BATCH_POINTS * record)).collect();
        let mut points: [Vec<Limbs>; PRIMES] = core::array::from_fn(|_| batches());
        for (index, element) in key.each_listed().enumerate() {
            let blocks = shape.transform(cores, &bits::from_bytes(element)[..limbs]).await?;
            for (batches, spectrum) in points.iter_mut().zip(&blocks[0]) {
                let records = batches.iter_mut().flat_map(|batch| batch.chunks_mut(record));
                records
                    .zip(spectrum.chunks(word))
                    .for_each(|(record, value)| bits::copy(&mut record[index * word..], value));
            }
        }
        let points = points.map(|batches| Vec::from_iter(batches.into_iter().map(Rc::new)));
        for batch in points.iter().flatten() {
            let mut job = cores.job(spectra_library(cores.geometry().width, 0))?;
            job.memory.share(batch.clone())?;
            job.memory.write_shared();
        }
        Ok(Some(Spectra { shape, elements, kernel: Kernel::Form as usize + form, points }))
    }

    pub fn bytes(&self) -> usize {
        self.points.iter().flatten().map(|batch| size_of_val(&***batch)).sum()
    }

    pub async fn form(&self, cores: &Cores, coins: &Coins) -> Result<Term<'static>, Error> {
        let (width, n) = (cores.geometry().width, self.elements);
        let matrix = matrix(width, coins);
        let (records, words) = (FREE + n * n, TASK_POINTS * 2 * n);
        let mut values = core::array::from_fn(|_| Limbs::with_room(self.shape.points * width.limbs()));
        for (prime, (values, batches)) in values.iter_mut().zip(&self.points).enumerate() {
            for points in batches {
                let mut job = cores.job(spectra_library(width, prime))?;
                job.broadcast(&matrix, FREE)?;
                let (input, output) = (job.memory.share(points.clone())?, job.result(BATCH_POINTS)?);
                for index in 0..BATCH_POINTS / TASK_POINTS {
                    let mut task = job.schedule.task_on(index % cores.geometry().cores);
                    task.load(input + index * words, records, words);
                    task.repeat(TASK_POINTS, self.kernel, [records, FREE, records + words]);
                    task.store(records + words, output + index * TASK_POINTS, TASK_POINTS);
                }
                values.append(&job.finish().await?[0]);
            }
        }
        Ok(Term::Coefficients(self.shape.inverse(cores, values).await?, 0))
    }
}

/// The elements as they are. The form takes a long product for each of u.
pub struct Lists(Vec<Limbs>);

impl Lists {
    pub fn load(cores: &Cores, key: &PublicKey<'_>) -> Result<Lists, Error> {
        cores.reserve(key.listed.len())?;
        Ok(Lists(key.each_listed().map(bits::from_bytes).collect()))
    }

    pub fn bytes(&self) -> usize {
        self.0.iter().map(|element| size_of_val(&**element)).sum()
    }

    /// The most memory that [`Self::add_form`] takes, beside that of one product.
    pub fn working_bytes(&self, cores: &Cores) -> usize {
        let (geometry, limbs) = (cores.geometry(), self.row_limbs());
        2 * PRODUCTS * Shape::spectrum_bytes(geometry.width, limbs, limbs) + 2 * geometry.cores * 8 * limbs
    }

    /// A multiplier and the sum's growth take a limb each.
    fn row_limbs(&self) -> usize {
        self.0[0].len() + 2
    }

    /// `total` must be long enough for the result.
    pub async fn add_form(&self, cores: &Cores, coins: &Coins, mut total: Limbs) -> Result<Limbs, Error> {
        let ((u, v), geometry) = (self.0.split_at(self.0.len() / 2), cores.geometry());
        let matrix = matrix(geometry.width, coins);
        let rows = Vec::from_iter(matrix.chunks(v.len() * geometry.width.limbs()).map(Limbs::from));
        let at_once = u.len().div_ceil(u.len().div_ceil(geometry.cores));
        for (u, rows) in u.chunks(at_once).zip(rows.chunks(at_once)) {
            let sums = combinations(cores, v, rows, self.row_limbs()).await?;
            for (u, sums) in u.chunks(PRODUCTS).zip(sums.chunks(PRODUCTS)) {
                let mut terms = sum_of_products(cores, u, sums).await?;
                terms.push(Term::Plain(&total));
                total = sum(cores, &terms, 0..64 * total.len()).await?;
            }
        }
        Ok(total)
    }
}

/// A word for each 2b, row by row.
fn matrix(width: Width, coins: &Coins) -> Limbs {
    let mut matrix = Limbs::zeroed(coins.multipliers().len() * width.limbs());
    matrix.chunks_mut(width.limbs()).zip(coins.multipliers()).for_each(|(word, entry)| bits::copy(word, entry));
    matrix
}

#[cfg(test)]
mod tests {
    use scotopic_integer_kernels::{COEFFICIENT_BITS, DIGIT_BITS};

    use super::*;
    use crate::Variant;

    #[test]
    fn no_coefficient_of_a_form_passes_the_primes() {
        for group in Variant::Cmnt.groups() {
            assert!(group.multiplier_bits < 64 && group.growth_bits() <= 128);
            if FORM_SIZES.contains(&group.elements) {
                let products = group.multipliers() * group.modulus_bits.div_ceil(DIGIT_BITS);
                let growth = products.next_power_of_two().ilog2() as usize;
                assert!(2 * DIGIT_BITS + group.multiplier_bits + 1 + growth <= COEFFICIENT_BITS, "{}", group.name);
            }
        }
    }
}
