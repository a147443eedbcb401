//! The kernels that project a ciphertext: the check of its points, sums of its columns, and the way back to affine form.

use num_bigint::BigInt;
use scotopic_check::{Kernel, words};
use scotopic_compiler::{Assembler, Fp, Label};
use scotopic_curves::Curve;

use crate::arguments::{IN_PLACE, UNUSED, X, Y, Z, strides};
use crate::fp2::{Fp2, Tower};
use crate::g1;
use crate::g2::{self, Affine, Projective};

/// Where G2's points start in a column, and in an affine one.
const G2_PAIR: usize = 2 * words::G1;
const AFFINE_G2_PAIR: usize = 4;

/// The complete law of G1, on the twist. It needs only that the group's order is odd.
fn add<'b>(tower: Tower<'b>, [x1, y1, z1]: Projective<'b>, [x2, y2, z2]: Projective<'b>) -> Projective<'b> {
    let b3 = tower.constant(&g2::b3(tower.curve));
    let [yy, zz, xz, xy, yz, xx] =
        [y1 * y2, b3 * (z1 * z2), b3 * (x1 * z2 + x2 * z1), x1 * y2 + x2 * y1, y1 * z2 + y2 * z1, x1 * x2]
            .map(Fp2::reduce);
    let [minus, plus] = [yy - zz, yy + zz].map(Fp2::reduce);
    [xy * minus - yz * xz, plus * minus + xx * xz * 3, yz * plus + xx * xy * 3]
}

/// The same law for a finite affine point.
fn add_affine<'b>(tower: Tower<'b>, [x1, y1, z1]: Projective<'b>, [x2, y2]: Affine<'b>) -> Projective<'b> {
    // Where 3b' is 3b times an element with parts of at most one, that element costs only additions.
    let curve = tower.curve;
    let unit = curve.twist_b().map(|part| part * curve.fp(curve.b).modinv(&curve.p).expect("b is not zero") % &curve.p);
    let is_small = unit.iter().all(|part| [-1, 0, 1].iter().any(|&small| *part == curve.fp(BigInt::from(small))));
    let (scale, unit) = if is_small { (3 * curve.b, unit) } else { (1, g2::b3(curve)) };
    let unit = tower.constant(&unit);

    let zz = (unit * z1).reduce().map(|part| part.times_on_adder(scale));
    let [xz, yy, yz, xy, xx] = [x2 * z1, y1 * y2, y2 * z1, x1 * y2 + x2 * y1, x1 * x2].map(Fp2::reduce);
    let [xz, minus, plus, yz] = [unit * (xz + x1).reduce(), yy - zz, yy + zz, yz + y1].map(Fp2::reduce);
    [xy * minus - yz * xz * scale, plus * minus + xx * xz * (3 * scale), yz * plus + xx * xy * 3]
}

pub fn prepare(assembler: &mut Assembler, curve: &Curve) {
    assembler.block(Kernel::Prepare.name(), strides(Kernel::Prepare), |block| {
        let tower = Tower { block, curve };
        let plain = block.load_array::<{ 2 * words::AFFINE }>(X);
        let words = plain.map(|word| word.read_as_plain().reduce());
        block.store_all(X, words);
        let mut errors = Vec::new();
        for (of_g1, of_g2) in words.chunks(words::AFFINE).map(|column| column.split_at(AFFINE_G2_PAIR)) {
            let of_g1 = [0, 2].map(|at| (of_g1[at], of_g1[at + 1]));
            let [first, second] = of_g1.map(|(x, y)| y * y - x * x * x - block.integer(curve.b));
            errors.push(tower.fp2(first, second));
            errors.extend(of_g2.chunks(4).map(|point| {
                let [x, y] = [0, 2].map(|at| tower.fp2(point[at], point[at + 1]));
                y * y - x * x * x - tower.constant(&curve.twist_b())
            }));
        }
        // A norm is zero only if both its parts are, so a tree of norms gathers every error into one word.
        let mut norms: Vec<_> = errors.into_iter().map(|error| error.reduce().norm()).chain([block.load(Z)]).collect();
        while norms.len() > 1 {
            let (re, im) = (norms.remove(0), norms.remove(0));
            norms.push(tower.fp2(re, im).reduce().norm());
        }
        block.store(Z, norms[0]);
    });
}

/// Gives z = x + y and z = x - y for two points of the twist at once.
pub fn sums(assembler: &mut Assembler, curve: &Curve) -> [Label; 2] {
    let of_g1 = g1::sums(assembler, curve);
    let of_g2 = [("g2_add", 1), ("g2_subtract", -1)].map(|(name, sign)| {
        assembler.aliased_block(name, IN_PLACE, |block| {
            let tower = Tower { block, curve };
            let sums = [0, words::PROJECTIVE_G2].map(|offset| {
                let [x, y, z] = tower.load(Y + offset);
                (offset, add(tower, tower.load(X + offset), [x, y * sign, z]))
            });
            sums.into_iter().for_each(|(offset, sum)| tower.store(Z + offset, sum));
        })
    });
    for (index, kernel) in [Kernel::ColumnAdd, Kernel::ColumnSubtract].into_iter().enumerate() {
        assembler.routine(kernel.name(), strides(kernel), |calls| {
            calls.call(of_g1[index], [X, Y, Z]);
            calls.call(of_g2[index], [X, Y, Z].map(|base| base + G2_PAIR));
        });
    }
    assembler.block(Kernel::ColumnAddAffine.name(), strides(Kernel::ColumnAddAffine), |block| {
        let tower = Tower { block, curve };
        for point in 0..2 {
            let (sum, term) = (Z + (G2_PAIR + point * words::PROJECTIVE_G2), Y + (AFFINE_G2_PAIR + point * 4));
            tower.store(sum, add_affine(tower, tower.load(sum), tower.load(term)));
        }
        for point in 0..2 {
            let (sum, term) = (Z + point * words::G1, Y + point * 2);
            block.store_all(sum, g1::add_affine(block.load_array(sum), block.load_array(term), curve.b));
        }
    });
    of_g2
}

/// Inverts by the power p - 2, which takes zero to zero. So infinity needs no branch.
pub fn affine(assembler: &mut Assembler, curve: &Curve) {
    const N: usize = words::INVERTED;
    let [bases] = assembler.statics([N]);
    let keep = assembler.block("keep_each", IN_PLACE, |block| block.store_all(bases, block.load_array::<N>(Z)));
    let [times, square] = [("times_each", bases), ("square_each", Z)].map(|(name, factors)| {
        assembler.block(name, IN_PLACE, |block| {
            block.store_all(Z, (0..N).map(|i| block.load(Z + i) * block.load(factors + i)));
        })
    });
    assembler.routine(Kernel::Invert.name(), strides(Kernel::Invert), |calls| {
        let (exponent, on_z) = (&curve.p - 2u8, [UNUSED, UNUSED, Z]);
        let bits: Vec<_> = (0..exponent.bits() - 1).rev().map(|bit| exponent.bit(bit)).collect();
        calls.call(keep, on_z);
        // The exponent is odd, so every run ends in a one.
        for run in bits.split_inclusive(|&bit| bit) {
            calls.repeat(run.len(), square, on_z);
            calls.call(times, on_z);
        }
    });
    assembler.block(Kernel::Affine.name(), strides(Kernel::Affine), |block| {
        let tower = Tower { block, curve };
        for point in 0..2 {
            let [x, y, z] = tower.load(X + point * words::PROJECTIVE_G2);
            let inverse = (z.conjugate() * block.load(Y + point)).reduce();
            let finite = (z * inverse).re.reduce();
            let infinite = (block.integer(1) - finite).reduce();
            let parts = [x, y].into_iter().zip(&curve.g2).flat_map(|(coordinate, generator)| {
                let chosen = coordinate * inverse + tower.constant(generator) * infinite;
                [chosen.re, chosen.im]
            });
            block.store_all(Z + point * words::G2, parts.chain([finite]).map(Fp::plain));
        }
    });
}
