//! Key switching: the sum of each digit of a polynomial times a polynomial of the key, modulo q.
//!
//! The key's coefficients are cut into pieces so short that each such sum is exact modulo one prime. So a digit is
//! transformed once, and not once for each of several primes.

use alloc::rc::Rc;
use alloc::vec;
use alloc::vec::Vec;

use scotopic_compute::{Cores, Error, Limbs, Place};
use scotopic_lattice_kernels::Kernel;
use scotopic_ntt::{Form, Lane, Operand, Product, Step, Sweep, Tables, Transform};

use crate::digits::Digits;
use crate::files::File;
use crate::natural::Natural;
use crate::prepared::COMMAND_BYTES;
use crate::ring::Ring;

const PRIME: usize = 0;
/// The sums take the slots before this one, and the key's pieces those after it.
const DIGIT: usize = 3;

pub struct Switcher {
    pub ring: Ring,
    digits: Digits,
    /// For each polynomial of the key, the spectra of its pieces.
    spectra: Vec<Rc<Limbs>>,
}

impl Switcher {
    /// The ring has a lane for each piece.
    pub async fn load(cores: &Cores, mut ring: Ring, key: &File<'_>, digits: Digits) -> Result<Switcher, Error> {
        let (pieces, word, layout) = (ring.shape.lanes, ring.width.bits(), ring.shape.layout());
        let (piece_bits, growth) = (ring.q.bits().div_ceil(pieces), digits.growth);
        if pieces > DIGIT || piece_bits + growth > word - 2 {
            return Err(Error::unprocessable("bad_parameters", "the key's coefficients are too wide for the cores"));
        }
        let weights = (0..pieces).map(|piece| Natural::power_of_two(piece * piece_bits));
        let limbs = ring.shape.weight_words() * ring.width.limbs();
        ring.set(layout.weights, &Vec::from_iter(weights.clone().flat_map(|weight| weight.0.into_iter().take(limbs))));
        // Each sum arrives with the prime's bias.
        let offset = ring.q << ring.offset_exponent(ring.q.bits() + growth);
        ring.set(layout.offset, &weights.fold(offset, |offset, weight| offset - (weight << (word - 2))).0);
        ring.set_reciprocal(layout.reciprocal);

        let (count, words) = (key.polynomials().count(), pieces * ring.matrix.degree());
        cores.reserve((count + 2) * words * ring.width.bytes() + 2 * COMMAND_BYTES)?;
        let mut spectra = Vec::new();
        for polynomial in key.polynomials() {
            let mut transform = ring.transform(cores)?;
            let operands =
                (0..pieces).map(|piece| cut(&ring, &mut transform, polynomial, piece * piece_bits, piece_bits));
            let operands: Vec<_> = operands.collect::<Result<_, _>>()?;
            let (rows, to) = (transform.spread(&operands, None)?, transform.job.result(words)?);
            let takes = rows.iter().enumerate().map(|(slot, rows)| Step::Take(rows, slot));
            let steps = takes.chain([Step::Store { slot: 0, count: pieces, to }]).collect();
            transform.rows(&[Sweep { prime: PRIME, steps, results: 0..0 }])?;
            spectra.extend(transform.job.finish().await?.into_iter().map(Rc::new));
        }
        Ok(Switcher { ring, digits, spectra })
    }

    /// What a key holds that has prepared its jobs with this.
    pub fn bytes(&self) -> usize {
        self.spectra.iter().map(|spectra| size_of_val::<[u64]>(spectra)).sum::<usize>() + COMMAND_BYTES
    }

    /// The key has a polynomial for each result and digit. All polynomials are in planes.
    pub fn apply(&self, transform: &mut Transform, from: Place, to: &[Place]) -> Result<(), Error> {
        let (ring, pieces) = (&self.ring, self.ring.shape.lanes);
        let operands = self.digits.parameters.iter().enumerate().map(|(word, digits)| Operand {
            place: from + word * ring.matrix.padded(),
            lanes: digits.iter().map(|parameters| Lane { prime: PRIME, parameters: parameters.clone() }).collect(),
        });
        let digits = transform.spread(&Vec::from_iter(operands), ring.mapping(self.digits.kernel, 1))?;
        let mut sweeps = Vec::new();
        // Results whose sums fit a core together share each digit's transform.
        for keys in self.spectra.chunks(DIGIT / pieces * digits.len()) {
            let mut steps = Vec::new();
            for (index, digit) in digits.iter().enumerate() {
                steps.push(Step::Take(digit, DIGIT));
                for (result, spectra) in keys.iter().skip(index).step_by(digits.len()).enumerate() {
                    let from = transform.job.memory.share(spectra.clone())?;
                    steps.push(Step::Load { from, slot: DIGIT + 1, count: pieces });
                    steps.extend((0..pieces).map(|piece| match (index, result * pieces + piece, DIGIT + 1 + piece) {
                        (0, to, b) => Step::Multiply { to, a: DIGIT, b },
                        (_, to, b) => Step::Accumulate { to, a: DIGIT, b },
                    }));
                }
            }
            sweeps.push(Sweep { prime: PRIME, steps, results: 0..keys.len() / digits.len() * pieces });
        }
        let tables = Tables::of(ring.width);
        let scale = tables.bases[0].scale(Form::ProductOfBlocks, PRIME, ring.matrix.degree());
        let parameters = [scale, tables.primes[PRIME].bias].concat();
        let lane = Lane { prime: PRIME, parameters };
        let mut sums = transform.rows(&sweeps)?.into_iter().flatten().map(|tiles| (tiles, lane.clone()));
        let products = to.iter().map(|&place| Product { residues: sums.by_ref().take(pieces).collect(), place });
        transform.gather(&Vec::from_iter(products), ring.mapping(Kernel::Reduce, ring.shape.words))
    }
}

/// So many bits of each coefficient, from bit `first` on.
fn cut(ring: &Ring, transform: &mut Transform, polynomial: &[u8], first: usize, bits: usize) -> Result<Operand, Error> {
    let (place, staged) = transform.job.memory.zeroed(ring.matrix.padded())?;
    let (source, limbs) = (polynomial.as_chunks::<8>().0, ring.width.limbs());
    let size = source.len() / ring.matrix.degree();
    ring.matrix.runs(|from, to, count| {
        let coefficients = source[from * size..].chunks_exact(size).take(count);
        for (piece, coefficient) in staged[to * limbs..].chunks_exact_mut(limbs).zip(coefficients) {
            let limb = |index: usize| coefficient.get(first / 64 + index).map_or(0, |&limb| u64::from_le_bytes(limb));
            for (index, to) in piece.iter_mut().enumerate().take(bits.div_ceil(64)) {
                let window = (u128::from(limb(index + 1)) << 64 | u128::from(limb(index))) >> (first % 64);
                *to = window as u64 & u64::MAX >> (64 * (index + 1)).saturating_sub(bits);
            }
        }
    });
    Ok(Operand { place, lanes: vec![Lane { prime: PRIME, parameters: Vec::new() }] })
}
