//! The power (p^12 - 1)/r, exactly, in three parts so that many elements can share one inversion.

use scotopic_check::{Kernel, words};
use scotopic_compiler::{Assembler, Calls, Label};
use scotopic_curves::{Curve, signed_digits};

use crate::fp2::{Fp2, Tower};
use crate::{IN_PLACE, UNUSED, X, Y, Z, fp12, gt};

/// An element's denominator, and the product of those before it, follow the element.
const NORM: usize = words::FP12;
const EARLIER: usize = NORM + 1;
/// The product of the denominators of the elements in progress; after the inversion, its inverse.
const PRODUCT: scotopic_isa::Operand = Assembler::VARIABLE;

/// Each part takes the element at z. Elements finish in the reverse of the order they start in.
pub struct FinalExponentiation {
    pub start: Label,
    pub invert: Label,
    pub finish: Label,
}

impl FinalExponentiation {
    pub fn new(assembler: &mut Assembler, curve: &Curve, gt: &gt::Blocks) -> FinalExponentiation {
        let parts = FinalExponentiation {
            start: start(assembler, curve, gt),
            invert: invert(assembler, curve),
            finish: finish(assembler, curve, gt),
        };
        assembler.routine(Kernel::FinalExponentiation.name(), IN_PLACE, |calls| {
            [parts.start, parts.invert, parts.finish]
                .into_iter()
                .for_each(|part| calls.call(part, [UNUSED, UNUSED, Z]));
        });
        parts
    }
}

/// Leaves f^(p^6 - 1) = conj(f^2) / (f conj(f)) as an element over a denominator in Fp.
fn start(assembler: &mut Assembler, curve: &Curve, gt: &gt::Blocks) -> Label {
    let [norm, square] = assembler.statics([words::FP12; 2]);
    // x lies in Fp6. It becomes its inverse times a denominator, which goes to the element z.
    let adjugate = assembler.block("adjugate", IN_PLACE, |block| {
        let tower = Tower { block, curve };
        let (adjugate, determinant) = fp12::fp6_adjugate(fp12::halves(tower.load(X))[0]);
        let (denominator, earlier) = (determinant.norm().reduce(), block.load(PRODUCT));
        for (i, coefficient) in adjugate.into_iter().enumerate() {
            tower.store(X + 4 * i, [coefficient * determinant.conjugate()]);
        }
        block.store(Z + NORM, denominator);
        block.store(Z + EARLIER, earlier);
        block.store(PRODUCT, earlier * denominator);
    });
    assembler.routine("exponentiation_start", IN_PLACE, |calls| {
        calls.call(gt.multiply_conjugate, [Z, Z, norm]);
        calls.call(gt.square, [Z, UNUSED, square]);
        calls.call(adjugate, [norm, UNUSED, Z]);
        calls.call(gt.multiply_conjugate, [norm, square, Z]);
    })
}

/// The power p - 2, from its low bit up: each product then runs beside a squaring.
fn invert(assembler: &mut Assembler, curve: &Curve) -> Label {
    let [base] = assembler.statics([1]);
    let begin = assembler.block("invert_begin", IN_PLACE, |block| {
        block.store(base, block.load(PRODUCT));
        block.store(PRODUCT, block.integer(1));
    });
    let [zero, one] = [("invert_zero_bit", false), ("invert_one_bit", true)].map(|(name, bit)| {
        assembler.block(name, IN_PLACE, |block| {
            let power = block.load(base);
            if bit {
                block.store(PRODUCT, block.load(PRODUCT) * power);
            }
            block.store(base, power * power);
        })
    });
    let exponent = &curve.p - 2u8;
    let bits: Vec<_> = (0..exponent.bits()).map(|i| exponent.bit(i)).collect();
    assembler.routine(Kernel::PairingInvert.name(), IN_PLACE, |calls| {
        calls.call(begin, [UNUSED; 3]);
        bits.chunk_by(PartialEq::eq)
            .for_each(|run| calls.repeat(run.len(), if run[0] { one } else { zero }, [UNUSED; 3]));
    })
}

/// z = x^t in the cyclotomic subgroup, and the block that squares x in place.
fn power_t(assembler: &mut Assembler, curve: &Curve, gt: &gt::Blocks) -> (Label, Label) {
    // The second squaring starts with the part whose inputs the first finished earlier.
    let orders = [[0, 1, 2], [0, 2, 1]];
    let [once, twice] = [("cyclotomic_square", 1), ("cyclotomic_fourth", 2)].map(|(name, count)| {
        assembler.block(name, IN_PLACE, |block| {
            let tower = Tower { block, curve };
            tower.store(X, orders.into_iter().take(count).fold(tower.load(X), fp12::cyclotomic_square));
        })
    });
    let digits: Vec<_> = signed_digits(curve.t.into()).into_iter().rev().skip(1).collect();
    let power = assembler.routine("power_t", IN_PLACE, |calls| {
        calls.call(gt.copy, [X, UNUSED, Z]);
        for run in digits.split_inclusive(|&digit| digit != 0) {
            calls.repeat(run.len() / 2, twice, [Z, UNUSED, UNUSED]);
            calls.repeat(run.len() % 2, once, [Z, UNUSED, UNUSED]);
            let digit = run[run.len() - 1];
            calls.repeat(
                usize::from(digit != 0),
                if digit > 0 { gt.multiply } else { gt.multiply_conjugate },
                [Z, X, Z],
            );
        }
    });
    (power, once)
}

/// Divides by the denominator, then takes the powers p^2 + 1 and (p^4 - p^2 + 1)/r. The second is
/// y0 y1^2 y2^6 y3^12 y4^18 y5^30 y6^36, by the addition chain of Scott and others (2009).
fn finish(assembler: &mut Assembler, curve: &Curve, gt: &gt::Blocks) -> Label {
    let [ft, ft2, ft3, a, b] = assembler.statics([words::FP12; 5]);
    let divide = assembler.block("divide", IN_PLACE, |block| {
        let (tower, inverses) = (Tower { block, curve }, block.load(PRODUCT));
        let inverse = (inverses * block.load(Y + EARLIER)).reduce();
        block.store(PRODUCT, inverses * block.load(Y + NORM));
        tower.store::<6>(Y, tower.load(Y).map(|coefficient: Fp2| coefficient * inverse));
    });
    let [frobenius, frobenius_squared] = [("frobenius", 1), ("frobenius_squared", 2)].map(|(name, power)| {
        assembler.block(name, IN_PLACE, |block| {
            let tower = Tower { block, curve };
            tower.store(Z, fp12::frobenius(tower, tower.load(X), power));
        })
    });
    let (power_t, square) = power_t(assembler, curve, gt);

    let map = |calls: &mut Calls, label, from, to| calls.call(label, [from, UNUSED, to]);
    let times = |calls: &mut Calls, to, by| calls.call(gt.multiply, [to, by, to]);
    let over = |calls: &mut Calls, to, by| calls.call(gt.multiply_conjugate, [to, by, to]);
    assembler.routine("exponentiation_finish", IN_PLACE, |calls| {
        calls.call(divide, [UNUSED, Z, UNUSED]);
        map(calls, frobenius_squared, Z, a);
        times(calls, Z, a);
        map(calls, power_t, Z, ft);
        map(calls, power_t, ft, ft2);
        map(calls, power_t, ft2, ft3);

        // From here ft3 and b hold the inverses of the chain's two running products.
        map(calls, frobenius, ft3, a);
        map(calls, frobenius, ft2, b);
        times(calls, ft3, a); // 1/y6
        times(calls, b, ft); // 1/y4
        map(calls, square, ft3, UNUSED);
        times(calls, b, ft2); // 1/(y4 y5)
        map(calls, frobenius, ft, a); // 1/y3
        times(calls, ft3, b);
        calls.call(gt.multiply, [a, ft2, b]);
        map(calls, frobenius_squared, ft2, a); // y2
        times(calls, b, ft3);
        over(calls, ft3, a);
        map(calls, square, b, UNUSED);
        map(calls, frobenius, Z, a);
        times(calls, b, ft3);
        map(calls, frobenius_squared, Z, ft);
        map(calls, frobenius_squared, a, ft2);
        map(calls, square, b, UNUSED);
        times(calls, a, ft);
        calls.call(gt.multiply, [b, Z, ft3]); // f is 1/y1
        times(calls, a, ft2); // y0
        map(calls, square, ft3, UNUSED);
        over(calls, a, b);
        calls.call(gt.multiply_conjugate, [a, ft3, Z]);
    })
}
