//! The constants of each prime, as Rust for `src/lib.rs`.

use num_bigint::BigUint;
use scotopic_compiler::{modulus_rows, power_of_two, word, words};
use scotopic_isa::Width;
use scotopic_ntt_kernels::build::{ORDER_BITS, primes};
use scotopic_ntt_kernels::{BLOCK, DEGREES, Leaves, MAX_DEGREE, MEMBERS, MIN_DEGREE, ROW};

struct Field {
    width: Width,
    p: BigUint,
    /// T\[2^i\], and its inverse.
    roots: Vec<[BigUint; 2]>,
}

impl Field {
    fn new(width: Width, p: BigUint) -> Field {
        let square = |x: &BigUint| x * x % &p;
        let orders = (2u32..).map(|base| {
            let root = BigUint::from(base).modpow(&(&p >> ORDER_BITS), &p);
            std::iter::successors(Some(root), |root| Some(square(root))).take(ORDER_BITS - 1).collect::<Vec<_>>()
        });
        let mut primitive = orders.filter(|roots| square(&roots[ORDER_BITS - 2]) + 1u8 == p);
        let roots = primitive.next().expect("half of all bases serve").into_iter().rev();
        let roots = roots.map(|root| [root.clone(), root.modinv(&p).expect("a root is a unit")]).collect();
        Field { width, p, roots }
    }

    fn twiddle(&self, node: usize, inverse: bool) -> BigUint {
        let factors = self.roots.iter().enumerate().filter(|(bit, _)| node >> bit & 1 == 1);
        factors.fold(1u8.into(), |product, (_, root)| product * &root[usize::from(inverse)] % &self.p)
    }

    fn inverse(&self, value: BigUint) -> BigUint {
        value.modinv(&self.p).expect("a unit")
    }

    /// As a Rust slice.
    fn montgomery(&self, values: impl IntoIterator<Item = BigUint>) -> String {
        let values = values.into_iter().map(|value| (value << self.width.radix_bits()) % &self.p);
        format!("&{:?}", Vec::from_iter(values.flat_map(|value| word(self.width, &value))))
    }

    fn twiddles(&self, nodes: impl IntoIterator<Item = (usize, bool)>) -> String {
        self.montgomery(nodes.into_iter().map(|(node, inverse)| self.twiddle(node, inverse)))
    }

    fn to_rust(&self) -> String {
        let bits = self.width.bits();
        let seeds = |node: usize| [(8 * node, false), (8 * node, true), (64 * node, false), (64 * node, true)];
        let unfold = |row: usize| [row, 2 * row, 2 * row + 1].map(|node| (node, true));
        let rows = (0..2 * MAX_DEGREE / ROW).flat_map(|row| seeds(MEMBERS * row).into_iter().chain(unfold(row)));
        let powers = [false, true].map(|inverse| self.twiddles((0..Leaves::POWERS).map(|node| (node, inverse))));
        format!(
            "Prime {{ modulus: &{:?}, powers: [{}], members: {}, rows: {}, radices: {}, raised_radices: {}, bias: {}, \
             point_scales: {} }}",
            modulus_rows(self.width, &self.p),
            powers.join(", "),
            self.twiddles((0..MEMBERS).flat_map(seeds)),
            self.twiddles(rows),
            self.montgomery([0, bits].map(power_of_two)),
            self.montgomery([0, bits].map(|exponent| power_of_two(exponent + self.width.radix_bits()))),
            self.montgomery([power_of_two(bits - 2)]),
            self.montgomery(degrees().map(|degree| self.inverse(degree.into()))),
        )
    }
}

fn degrees() -> impl Iterator<Item = usize> {
    (0..DEGREES).map(|i| MIN_DEGREE << i)
}

fn basis(width: Width, fields: &[Field]) -> String {
    let product: BigUint = fields.iter().map(|field| &field.p).product();
    let length = (fields.len() - 1).max(1);
    let cofactors: Vec<_> = fields.iter().flat_map(|field| words(width, length, &(&product / &field.p))).collect();
    // In the order of `Form`: what the transform leaves undone, and the power of R that the values lack.
    let forms = [(BLOCK, 1), (1, 1), (1, 0)].map(|(leaf, lacking)| {
        let scales = fields.iter().map(|field| {
            let scale = |degree: usize| field.inverse(&product / &field.p * (degree / leaf));
            field.montgomery(degrees().map(|degree| scale(degree) << (lacking * width.radix_bits())))
        });
        format!("&[{}]", Vec::from_iter(scales).join(", "))
    });
    let (product, scales) = (words(width, fields.len(), &product), forms.join(", "));
    format!("Basis {{ cofactors: &{cofactors:?}, product: &{product:?}, scales: [{scales}] }}")
}

/// An expression of the type `Tables`.
pub fn tables(width: Width) -> String {
    let fields: Vec<_> = primes(width).into_iter().map(|p| Field::new(width, p)).collect();
    let primes: Vec<_> = fields.iter().map(Field::to_rust).collect();
    let bases: Vec<_> = (1..=fields.len()).map(|count| basis(width, &fields[..count])).collect();
    format!("Tables {{ primes: &[{}], bases: &[{}] }}", primes.join(", "), bases.join(", "))
}
