//! The library and the constants for polynomials modulo one q.

use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

use scotopic_check::Library;
use scotopic_compute::{Cores, Error, Job, Place};
use scotopic_isa::Width;
use scotopic_lattice_kernels::{Kernel, LIBRARIES, Shape};
use scotopic_ntt::{Mapping, Matrix, Transform};

use crate::natural::Natural;
use crate::parameters::{Family, Parameters};

/// A joined integer needs a bit for its sign, one for its offset, and one for exact rounding.
const SPARE_BITS: usize = 3;

/// A library, and its parameters for one q.
pub struct Ring {
    pub shape: Shape,
    pub width: Width,
    pub matrix: Matrix,
    pub q: Natural,
    library: &'static Library,
    /// Of a coefficient in a file.
    pub bytes: usize,
    public: bool,
    pub shared: Vec<u64>,
}

impl Ring {
    /// The cheapest whose joined integers may have so many bits, beside their sign.
    pub fn new(width: Width, parameters: &Parameters, joined_bits: usize) -> Result<Ring, Error> {
        let (q, word) = (parameters.q(), width.bits());
        let fits = |Shape { words, lanes }| q.bits() <= words * word && joined_bits + SPARE_BITS <= lanes * word;
        let found = LIBRARIES.iter().find(|(shape, library)| library.width == width && fits(*shape));
        let (shape, library) =
            found.ok_or_else(|| Error::unprocessable("bad_parameters", "no microcode is as wide as the modulus"))?;
        let (layout, whole) = (shape.layout(), Natural::power_of_two(shape.words * word));
        let (bytes, public) = (parameters.coefficient_bytes(), parameters.family() != Family::Plain);
        let shared = vec![0; layout.correction.end * width.limbs()];
        let mut ring = Ring { shape: *shape, width, matrix: parameters.matrix, q, library, bytes, public, shared };
        ring.set(layout.modulus, &q.0);
        ring.set(layout.negated, &(whole - q).0);
        ring.set(layout.threshold, &(whole - q.half() - 1.into()).0);
        Ok(ring)
    }

    /// Sets a parameter to the first of these limbs.
    pub fn set(&mut self, words: Range<usize>, limbs: &[u64]) {
        let length = words.len() * self.width.limbs();
        self.shared[words.start * self.width.limbs()..][..length].copy_from_slice(&limbs[..length]);
    }

    /// Sets a parameter to 2^(W · its length) / q.
    pub fn set_reciprocal(&mut self, words: Range<usize>) {
        let reciprocal = Natural::power_of_two(words.len() * self.width.bits()).divide_up(self.q);
        self.set(words, &reciprocal.0);
    }

    /// e, for which q · 2^e is at least 2^bits. It has one bit more.
    pub fn offset_exponent(&self, bits: usize) -> usize {
        (bits + 1).saturating_sub(self.q.bits())
    }

    /// The limbs of a word for each value.
    pub fn words(&self, values: &[Natural]) -> Vec<u64> {
        values.iter().flat_map(|value| &value.0[..self.width.limbs()]).copied().collect()
    }

    pub fn mapping(&self, kernel: Kernel, words: usize) -> Option<Mapping<'_>> {
        Some(Mapping { kernel: kernel.into(), words, parameters: &self.shared })
    }

    /// Ciphertexts and evaluation keys are public. A bare polynomial may not be.
    pub fn transform(&self, cores: &Cores) -> Result<Transform, Error> {
        let mut transform = Transform::new(cores, self.library, self.matrix)?;
        if self.public {
            transform.job.memory.declare_public();
        }
        Ok(transform)
    }

    /// Words in a polynomial.
    pub fn size(&self) -> usize {
        self.shape.words * self.matrix.padded()
    }

    /// Room in the window for so many polynomials.
    pub fn places<const COUNT: usize>(&self, job: &mut Job<'static>) -> Result<[Place; COUNT], Error> {
        let first = job.memory.output(COUNT * self.size())?;
        Ok(core::array::from_fn(|index| first + index * self.size()))
    }
}
