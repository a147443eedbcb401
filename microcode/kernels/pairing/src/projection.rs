//! The kernels that project a ciphertext: sums in G2, the test of its points, and the way back to
//! affine form. The sums in G1 are those of [`g1`](crate::g1).

use scotopic_check::{Kernel, words};
use scotopic_compiler::{Assembler, Fp};
use scotopic_curves::{Curve, Relation};
use scotopic_isa::Operand;

use crate::arguments::{IN_PLACE, UNUSED, X, Y, Z, strides};
use crate::fp2::{Fp2, Tower};
use crate::g2::{self, Projective};
use crate::masked::Mask;
use crate::walk::Walk;

/// The complete law of G1, on the twist. It needs only that the group's order is odd.
fn add<'b>(tower: Tower<'b>, [x1, y1, z1]: Projective<'b>, [x2, y2, z2]: Projective<'b>) -> Projective<'b> {
    let b3 = tower.constant(&tower.curve.twist_b().map(|part| part * 3u8 % &tower.curve.p));
    let [yy, zz, xz, xy, yz, xx] =
        [y1 * y2, b3 * (z1 * z2), b3 * (x1 * z2 + x2 * z1), x1 * y2 + x2 * y1, y1 * z2 + y2 * z1, x1 * x2]
            .map(Fp2::reduce);
    let [minus, plus] = [yy - zz, yy + zz].map(Fp2::reduce);
    [xy * minus - yz * xz, plus * minus + xx * xz * 3, yz * plus + xx * xy * 3]
}

/// z = the two points at `first`, plus what `choose` makes of the two at y.
fn add_both<'b>(tower: Tower<'b>, first: Operand, choose: impl Fn(Projective<'b>) -> Projective<'b>) {
    let sums = [0, words::PROJECTIVE_G2]
        .map(|offset| (offset, add(tower, tower.load(first + offset), choose(tower.load(Y + offset)))));
    sums.into_iter().for_each(|(offset, sum)| tower.store(Z + offset, sum));
}

pub fn sums(assembler: &mut Assembler, curve: &Curve) {
    for (kernel, sign) in [(Kernel::G2Add, 1), (Kernel::G2Subtract, -1)] {
        assembler.aliased_block(kernel.name(), strides(kernel), |block| {
            add_both(Tower { block, curve }, X, |[x, y, z]| [x, y * sign, z]);
        });
    }
    assembler.block(Kernel::G2MaskedAdd.name(), strides(Kernel::G2MaskedAdd), |block| {
        let (tower, Mask { even, odd, absent }) = (Tower { block, curve }, Mask::load(block));
        add_both(tower, Z, |[x, y, z]| [x * even, y * odd + tower.integer(1) * absent, z * even].map(Fp2::reduce));
    });
}

/// The Miller loop's own test of the subgroup, without its lines.
pub fn check(assembler: &mut Assembler, curve: &Curve) {
    // Offsets in the state of one point.
    const Q: usize = 0;
    const ADDEND: usize = Q + 4;
    const T: usize = ADDEND + 4;
    const STATE: usize = T + words::PROJECTIVE_G2;
    const POINTS: usize = words::CHECKED_AT_ONCE;
    let walk = Walk::new(&Relation::optimal_ate(curve));
    let [states] = assembler.statics([POINTS * STATE]);
    let mut block = |name: &str, strides: [usize; 3], body: &dyn Fn(Tower)| {
        assembler.block(name, strides.map(|by| by as isize), |block| body(Tower { block, curve }))
    };

    let begin = block("begin_check", [words::PROJECTIVE_G2, 0, STATE], &|tower| {
        let [x, y] = tower.load(X).map(|coordinate| coordinate.map(Fp::read_as_plain).reduce());
        tower.store(Z + Q, [x, y]);
        tower.store(Z + T, [x, y * walk.sign, tower.integer(1)]);
    });
    let double = block("double_all", [0; 3], &|tower| {
        let places: [_; POINTS] = std::array::from_fn(|i| X + (i * STATE + T));
        places
            .map(|place| (place, g2::double(tower, tower.load(place)).0))
            .into_iter()
            .for_each(|(place, t)| tower.store(place, t));
    });
    let add_two = block("add_two", [2 * STATE, 0, 0], &|tower| {
        for state in [X, X + STATE] {
            tower.store(state + T, g2::add(tower.load(state + T), tower.load(state + ADDEND)).0);
        }
    });
    let verdict = block("check_verdict", [STATE, 0, words::G2_VERDICT], &|tower| {
        let expected = walk.end.of(tower, X + Q, X + ADDEND);
        tower.block.store_all(Z, g2::verdict(tower, tower.load(X + Q), tower.load(X + T), expected));
    });
    let steps = walk.compiled(|addend| {
        block(&addend.name(), [STATE, 0, 0], &|tower| tower.store(X + ADDEND, addend.of(tower, X + Q, X + ADDEND)))
    });

    assembler.routine(Kernel::G2Check.name(), strides(Kernel::G2Check), |calls| {
        let on_states = [states, UNUSED, UNUSED];
        calls.repeat(POINTS, begin, [X, UNUSED, states]);
        for run in steps.split_inclusive(Option::is_some) {
            calls.repeat(run.iter().filter(|step| step.is_none()).count(), double, on_states);
            if let Some(&Some(addend)) = run.last() {
                calls.repeat(POINTS, addend, on_states);
                calls.repeat(POINTS / 2, add_two, on_states);
            }
        }
        calls.repeat(POINTS, verdict, [states, UNUSED, Z]);
    });
}

/// Inverts by the power p - 2, which takes zero to zero. So infinity comes out as it is written in files.
pub fn affine(assembler: &mut Assembler, curve: &Curve) {
    const G1_PLACES: [usize; 2] = [0, words::G1];
    const G2_PLACES: [usize; 2] = [0, words::PROJECTIVE_G2];
    let [bases, powers] = assembler.statics([4, 4]);
    let mut block = |name, body: &dyn Fn(Tower)| assembler.block(name, IN_PLACE, |block| body(Tower { block, curve }));

    let begin = block("denominators", &|tower| {
        let of_g1 = G1_PLACES.map(|place| tower.block.load(X + (place + 2)));
        let of_g2 = G2_PLACES.map(|place| tower.load::<3>(Y + place)[2].norm());
        [bases, powers].into_iter().for_each(|words| tower.block.store_all(words, [of_g1, of_g2].concat()));
    });
    let times = block("times_each", &|Tower { block, .. }| {
        block.store_all(powers, (0..4).map(|i| block.load(powers + i) * block.load(bases + i)));
    });
    let square = block("square_each", &|Tower { block, .. }| {
        block.store_all(powers, block.load_array::<4>(powers).map(|power| power * power));
    });
    let end = block("divide_each", &|tower| {
        let inverses = tower.block.load_array::<4>(powers);
        let of_g1 = (0..2).flat_map(|i| tower.block.load_array::<2>(X + G1_PLACES[i]).map(|part| part * inverses[i]));
        let of_g2 = (0..2).flat_map(|i| {
            let [x, y, z] = tower.load(Y + G2_PLACES[i]);
            let inverse = (z.conjugate() * inverses[2 + i]).reduce();
            [x * inverse, y * inverse].map(|coordinate| [coordinate.re, coordinate.im]).concat()
        });
        tower.block.store_all(Z, of_g1.chain(of_g2).map(Fp::plain));
    });

    assembler.routine(Kernel::Affine.name(), strides(Kernel::Affine), |calls| {
        let exponent = &curve.p - 2u8;
        let bits: Vec<_> = (0..exponent.bits() - 1).rev().map(|bit| exponent.bit(bit)).collect();
        calls.call(begin, [X, Y, UNUSED]);
        // The exponent is odd, so every run ends in a one.
        for run in bits.split_inclusive(|&bit| bit) {
            calls.repeat(run.len(), square, [UNUSED; 3]);
            calls.call(times, [UNUSED; 3]);
        }
        calls.call(end, [X, Y, Z]);
    });
}
