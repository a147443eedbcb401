//! The power (p^12 - 1)/r, exactly.
//!
//! Its first factor, p^6 - 1, takes an inversion in Fp: a chain of dependent squarings that would
//! leave the multiplier idle. So each element is kept as a numerator over a power of one
//! denominator d, and the power of 1/d that the result needs is computed inside the squarings of
//! the hard part.

use num_bigint::{BigInt, BigUint, Sign};
use scotopic_check::{Kernel, words};
use scotopic_compiler::{Assembler, Calls, Fp, Label};
use scotopic_curves::{Curve, Family, signed_digits};
use scotopic_isa::Operand;

use crate::arguments::{IN_PLACE, UNUSED, X, Y, Z};
use crate::fp2::Tower;
use crate::{fp12, gt};

/// The most bits of d's exponent that one block takes.
const DIGIT_BITS: usize = 3;

/// Words that last through the kernel.
#[derive(Clone, Copy)]
struct State {
    /// Of the running power.
    denominator: Operand,
    /// d^(2^k), after k bits of its exponent.
    square: Operand,
    /// For each digit, the product of the squares at which it stood: Yao's method.
    buckets: Operand,
}

/// Blocks that square the element x this many times, and take this many bits into the bucket y.
struct Squarings {
    blocks: [(Label, u64); 3],
    buckets: Operand,
    /// What is left of d's exponent.
    exponent: BigUint,
}

impl Squarings {
    fn new(assembler: &mut Assembler, curve: &Curve, state: State, exponent: BigUint) -> Squarings {
        // The second squaring starts with the part whose inputs the first finished earlier.
        let orders = [[0, 1, 2], [0, 2, 1]];
        let kinds =
            [("inverse_digit", 0, DIGIT_BITS), ("cyclotomic_square", 1, 1), ("cyclotomic_fourth", 2, DIGIT_BITS)];
        let blocks = kinds.map(|(name, count, bits)| {
            let label = assembler.block(name, IN_PLACE, |block| {
                let (tower, square) = (Tower { block, curve }, block.load(state.square));
                block.store(Y, block.load(Y) * square);
                block.store(state.square, (0..bits).fold(square, |power, _| (power * power).reduce()));
                if count > 0 {
                    let start = (tower.load(X), block.load(state.denominator));
                    let (f, d) = orders[..count].iter().fold(start, |(f, d), &order| {
                        let next = (d * d).reduce();
                        (fp12::cyclotomic_square(f, d, order), next)
                    });
                    tower.store(X, f);
                    block.store(state.denominator, d);
                }
            });
            (label, bits as u64)
        });
        Squarings { blocks, buckets: state.buckets, exponent }
    }

    /// Squares up to twice.
    fn call(&mut self, calls: &mut Calls, count: usize, element: Operand) {
        let (label, bits) = self.blocks[count];
        let digit = (0..bits).filter(|&bit| self.exponent.bit(bit)).map(|bit| 1 << bit).sum();
        self.exponent >>= bits;
        calls.call(label, [element, self.buckets + digit, UNUSED]);
    }
}

/// How often a power counts its base's denominator. A negative digit conjugates the numerator, so
/// it counts like any other.
fn weight(exponent: &BigInt) -> BigUint {
    signed_digits(exponent).iter().fold(BigUint::ZERO, |weight, digit| weight * 2u8 + digit.unsigned_abs())
}

/// The power of d that undoes the result's denominator, for an f over d.
fn inverse_exponent(curve: &Curve) -> BigUint {
    let t = weight(&curve.t);
    let (t2, t3) = (t.pow(2), t.pow(3));
    let total = match curve.family {
        Family::Bn => 3u8 + 2u8 + 6u8 * &t2 + 12u8 * &t + 18u8 * (&t + &t2) + 30u8 * &t2 + 72u8 * t3,
        Family::Bls12 => weight(&((&curve.t - 1) / 3)) * weight(&(&curve.t - 1)) * (t + 1u8) * (t2 + 2u8) + 1u8,
    };
    let order = &curve.p - 1u8;
    &order - total % &order
}

/// What a hard part is made of.
struct Chain<'a> {
    gt: &'a gt::Blocks,
    squarings: Squarings,
    /// Takes the running power's denominator as the base's.
    rebase: Label,
    /// Multiplies the running power's denominator by the base's.
    grow: Label,
    /// z = x, or its conjugate if the exponents are negative.
    start: Label,
    frobenius: Label,
    frobenius_squared: Label,
    /// Room for five elements.
    elements: [Operand; 5],
}

fn map(calls: &mut Calls, label: Label, from: Operand, to: Operand) {
    calls.call(label, [from, UNUSED, to]);
}

impl Chain<'_> {
    /// The base must be the running power, and the exponent must have the sign of t.
    fn raise(&mut self, calls: &mut Calls, base: Operand, exponent: &BigInt, power: Operand) {
        calls.call(self.rebase, [UNUSED; 3]);
        map(calls, self.start, base, power);
        for run in signed_digits(exponent)[1..].split_inclusive(|&digit| digit != 0) {
            run.chunks(2).for_each(|pair| self.squarings.call(calls, pair.len(), power));
            if let Some(&digit @ (1 | -1)) = run.last() {
                calls.call(if digit > 0 { self.gt.multiply } else { self.gt.multiply_conjugate }, [power, base, power]);
                calls.call(self.grow, [UNUSED; 3]);
            }
        }
    }

    /// Takes the bits of d's exponent that found no squaring to hide in.
    fn finish_inverse(&mut self, calls: &mut Calls) {
        while self.squarings.exponent.bits() > 0 {
            self.squarings.call(calls, 0, UNUSED);
        }
    }

    /// y0 y1^2 y2^6 y3^12 y4^18 y5^30 y6^36, by the chain of Scott and others (2009).
    fn bn(&mut self, calls: &mut Calls, t: &BigInt) {
        let Chain { gt, frobenius, frobenius_squared, elements: [ft, ft2, ft3, a, b], .. } = *self;
        let times = |calls: &mut Calls, to, by| calls.call(gt.multiply, [to, by, to]);
        let over = |calls: &mut Calls, to, by| calls.call(gt.multiply_conjugate, [to, by, to]);
        for (base, power) in [(Z, ft), (ft, ft2), (ft2, ft3)] {
            self.raise(calls, base, t, power);
        }
        self.finish_inverse(calls);
        // The chain's two running products are kept as their inverses.
        map(calls, frobenius, ft3, a);
        map(calls, frobenius, ft2, b);
        times(calls, a, ft3); // 1/y6
        times(calls, b, ft); // 1/y4
        map(calls, gt.square, a, ft3);
        times(calls, b, ft2); // 1/(y4 y5)
        map(calls, frobenius, ft, a); // 1/y3
        times(calls, ft3, b);
        calls.call(gt.multiply, [a, ft2, ft]);
        map(calls, frobenius_squared, ft2, a); // y2
        times(calls, ft, ft3);
        over(calls, ft3, a);
        map(calls, gt.square, ft, ft2);
        map(calls, frobenius, Z, a);
        times(calls, ft3, ft2);
        map(calls, frobenius_squared, Z, ft);
        map(calls, frobenius_squared, a, ft2);
        map(calls, gt.square, ft3, b);
        times(calls, a, ft);
        calls.call(gt.multiply, [b, Z, ft3]); // f is 1/y1
        times(calls, a, ft2); // y0
        map(calls, gt.square, ft3, ft);
        over(calls, a, b);
        calls.call(gt.multiply_conjugate, [a, ft, Z]);
    }

    /// The power (t - 1)^2 / 3 (t + p) (t^2 + p^2 - 1) + 1.
    fn bls12(&mut self, calls: &mut Calls, t: &BigInt) {
        let Chain { gt, elements: [a, b, c, image, _], .. } = *self;
        self.raise(calls, Z, &((t - 1) / 3), a);
        self.raise(calls, a, &(t - 1), b);
        self.raise(calls, b, t, c);
        map(calls, self.frobenius, b, image);
        calls.call(gt.multiply, [c, image, c]);
        calls.call(self.grow, [UNUSED; 3]);
        self.raise(calls, c, t, a);
        self.raise(calls, a, t, b);
        self.finish_inverse(calls);
        map(calls, self.frobenius_squared, c, image);
        calls.call(gt.multiply_conjugate, [Z, c, Z]);
        calls.call(gt.multiply, [b, image, b]);
        calls.call(gt.multiply, [Z, b, Z]);
    }
}

pub fn kernel(assembler: &mut Assembler, curve: &Curve, gt: &gt::Blocks) -> Label {
    let sizes = [1, 1, 1, 1 << DIGIT_BITS, words::FP12, words::FP12, words::FP12, words::FP12, words::FP12];
    let [denominator, base_denominator, square, buckets, elements @ ..] = assembler.statics(sizes);

    let state = State { denominator, square, buckets };
    let squarings = Squarings::new(assembler, curve, state, inverse_exponent(curve));
    let mut block = |name, body: &dyn Fn(Tower)| assembler.block(name, IN_PLACE, |block| body(Tower { block, curve }));

    // x lies in Fp6. It becomes the numerator of its inverse.
    let adjugate = block("adjugate", &|tower| {
        let (adjugate, determinant) = fp12::fp6_adjugate(fp12::halves(tower.load(X))[0]);
        tower.block.store(square, determinant.norm());
        for (i, coefficient) in adjugate.into_iter().enumerate() {
            tower.store(X + 4 * i, [coefficient * determinant.conjugate()]);
        }
    });
    // The power p^2 + 1 squares the denominator, which gives d.
    let begin = block("begin_denominators", &|Tower { block, .. }| {
        let d = block.load(square) * block.load(square);
        block.store_all(buckets, [block.integer(1); 1 << DIGIT_BITS]);
        [square, denominator].into_iter().for_each(|word| block.store(word, d));
    });
    let rebase = block("next_base", &|Tower { block, .. }| block.store(base_denominator, block.load(denominator)));
    let grow = block("times_base", &|Tower { block, .. }| {
        block.store(denominator, block.load(denominator) * block.load(base_denominator));
    });
    let divide = block("divide", &|tower| {
        let buckets: [Fp; 1 << DIGIT_BITS] = tower.block.load_array(buckets);
        let inverse = (0..DIGIT_BITS).rev().fold(tower.block.integer(1), |power, bit| {
            let with_bit = buckets.iter().enumerate().filter(|(digit, _)| digit >> bit & 1 == 1);
            power * power * with_bit.fold(tower.block.integer(1), |product, (_, &bucket)| product * bucket)
        });
        tower.store::<6>(Z, tower.load(Z).map(|coefficient| coefficient * inverse));
    });
    let [frobenius, frobenius_squared] = [("frobenius", 1), ("frobenius_squared", 2)]
        .map(|(name, power)| block(name, &|tower| tower.store(Z, fp12::frobenius(tower, tower.load(X), power))));

    let start = match curve.t.sign() {
        Sign::Minus => block("conjugate", &|tower| tower.store(Z, fp12::conjugate(tower.load(X)))),
        _ => gt.copy,
    };
    let mut chain = Chain { gt, squarings, rebase, grow, start, frobenius, frobenius_squared, elements };

    assembler.routine(Kernel::FinalExponentiation.name(), IN_PLACE, |calls| {
        let [.., a, b] = elements;
        // f^(p^6 - 1) = conj(f^2) / (f conj(f))
        calls.call(gt.multiply_conjugate, [Z, Z, a]);
        map(calls, gt.square, Z, b);
        map(calls, adjugate, a, UNUSED);
        calls.call(gt.multiply_conjugate, [a, b, Z]);
        calls.call(begin, [UNUSED; 3]);
        map(calls, frobenius_squared, Z, a);
        calls.call(gt.multiply, [Z, a, Z]);
        match curve.family {
            Family::Bn => chain.bn(calls, &curve.t),
            Family::Bls12 => chain.bls12(calls, &curve.t),
        }
        calls.call(divide, [UNUSED, UNUSED, Z]);
    })
}
