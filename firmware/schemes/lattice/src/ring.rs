//! The library and the constants for polynomials modulo one q.

use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

use scotopic_check::Library;
use scotopic_compute::{Cores, Error, Job, Place};
use scotopic_isa::Width;
use scotopic_lattice_kernels::{Domain, Kernel, LIBRARIES, Shape};
use scotopic_ntt::{Basis, Mapping, Matrix, Tables, Transform};

use crate::natural::Natural;
use crate::parameters::{BFV_DEGREES, Family, Parameters};

/// A joined integer needs a bit for its sign, one for its offset, and one for exact rounding.
const SPARE_BITS: usize = 3;

// BFV's products fit two words, so its q takes one. With a word to spare, its `Layout::ratio` would not fit.
const _: () = {
    let (degree, bits) = BFV_DEGREES[BFV_DEGREES.len() - 1];
    assert!(2 * bits + degree.ilog2() as usize + SPARE_BITS <= 2 * Width::ALL[0].bits());
};

/// A library, and its parameters for one q.
#[derive(Clone)]
pub struct Ring {
    domain: Domain,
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
        Ring::in_domain(Domain::Blocks, width, parameters, joined_bits)
    }

    pub fn in_domain(domain: Domain, width: Width, parameters: &Parameters, joined_bits: usize) -> Result<Ring, Error> {
        let (q, word) = (parameters.q(), width.bits());
        let fits = |Shape { words, lanes }| q.bits() <= words * word && joined_bits + SPARE_BITS <= lanes * word;
        let found =
            LIBRARIES.iter().find(|(own, shape, library)| (*own, library.width) == (domain, width) && fits(*shape));
        let (_, shape, library) =
            found.ok_or_else(|| Error::unprocessable("bad_parameters", "no microcode is as wide as the modulus"))?;
        let (bytes, public) = (parameters.coefficient_bytes(), parameters.family() != Family::Plain);
        let shared = vec![0; shape.layout().correction.end * width.limbs()];
        let mut ring =
            Ring { domain, shape: *shape, width, matrix: parameters.matrix, q, library, bytes, public, shared };
        ring.set_modulus(q);
        Ok(ring)
    }

    /// What the kernels reduce by, and lift from.
    pub fn set_modulus(&mut self, modulus: Natural) {
        let (layout, whole) = (self.shape.layout(), Natural::power_of_two(self.shape.words * self.width.bits()));
        self.set(layout.modulus, &modulus.0);
        self.set(layout.negated, &(whole - modulus).0);
        self.set(layout.threshold, &(whole - modulus.half() - 1.into()).0);
    }

    /// The most bits that a joined integer may have, beside its sign.
    pub fn capacity(&self) -> usize {
        self.shape.lanes * self.width.bits() - SPARE_BITS
    }

    pub fn basis(&self) -> &'static Basis {
        &Tables::of(self.width).bases[self.shape.lanes - 1]
    }

    fn joining(mut self, bits: usize) -> Ring {
        let (layout, basis) = (self.shape.layout(), self.basis());
        self.set(layout.weights, basis.cofactors);
        self.set(layout.product, basis.product);
        self.set(layout.offset, &(self.q << self.offset_exponent(bits)).0);
        self
    }

    /// For [`Kernel::Reduce`], on integers of so many bits.
    pub fn reducing(self, bits: usize) -> Ring {
        let mut ring = self.joining(bits);
        ring.set_reciprocal(ring.shape.layout().reciprocal);
        ring
    }

    /// For [`Kernel::Round`], on sums of two products. `addend` is added to what it rounds.
    pub fn rounding(self, parameters: &Parameters, addend: Natural) -> Ring {
        let (bits, t) = (parameters.product_bits(), Natural::from(parameters.plaintext_modulus()));
        let mut ring = self.joining(bits);
        let (layout, point) = (ring.shape.layout(), (ring.shape.lanes + ring.shape.words) * ring.width.bits());
        ring.set_reciprocal(layout.short_reciprocal);
        ring.set(layout.ratio, &(t << point).divide_up(ring.q).0);
        // The offset q · 2^e scales to t · 2^e. A multiple of q takes its place.
        let scaled = t << ring.offset_exponent(bits);
        ring.set(layout.correction, &((ring.q << ring.offset_exponent(scaled.bits())) - scaled + addend).0);
        ring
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
        let in_planes = self.domain == Domain::Points;
        Some(Mapping { kernel: kernel.number(self.domain), words, in_planes, parameters: &self.shared })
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
