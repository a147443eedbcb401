//! Generates the kernels.

use std::ops::Range;

use scotopic_check::Argument;
use scotopic_isa::Operand;
use scotopic_ntt_kernels::build::{Block, Program, Term, product, run};
use scotopic_ntt_kernels::words::{HALF, LANE, ONE, SHARED};
use scotopic_ntt_kernels::{JOIN_GROUP, MAP_GROUP, share};

use crate::layout::{Domain, Kernel, Layout, SUMMANDS, Shape};

const UNIT: &[Operand] = &[Operand::at(ONE)];

type Sum = Vec<(usize, Term)>;
type Numbered = (usize, Kernel);

fn shared(words: &Range<usize>) -> Vec<Operand> {
    run(Operand::at(SHARED + words.start), words.len())
}

fn lane(index: usize) -> Operand {
    Operand::at(LANE + index)
}

fn plus(integer: &[Operand]) -> Sum {
    product(1, integer, UNIT, 0)
}

/// So many words of a sum, from this column on.
fn words(block: &mut Block, first: usize, count: usize, sum: &[Sum]) -> Vec<Operand> {
    let words = block.scratch_words(count);
    block.integer(&words, first, &sum.concat());
    words
}

/// Adds the kernels to a program that has the transform's alone.
pub fn add_kernels(program: &mut Program, shape: Shape, domain: Domain) {
    let (layout, kernel) = (&shape.layout(), |kernel: Kernel| (kernel.number(domain), kernel));
    let in_planes = domain == Domain::Points && shape.words == 2;
    map(program, kernel(Kernel::Lift), if in_planes { [1, 1] } else { [shape.words, 0] }, |block| {
        lift(block, shape, layout, |i| match in_planes {
            true => vec![Operand::X + i, Operand::Y + i],
            false => run(Operand::X + i * shape.words, shape.words),
        })
    });
    map(program, kernel(Kernel::Digit), [1, 0], |block| {
        for i in 0..MAP_GROUP {
            let top = words(block, 0, 1, &[product(1, &[Operand::X + i], &[lane(0)], 0)]);
            let digit = words(block, 1, 1, &[product(1, &top, &[lane(1)], 0)]);
            block.sub(Operand::Z + i, digit[0], lane(2));
        }
    });
    map(program, kernel(Kernel::Remainder), [1, 0], |block| {
        for i in 0..MAP_GROUP {
            let value = [Operand::X + i];
            remainder(block, &[Operand::Z + i], &value, &[lane(2)], &[lane(0), lane(1)]);
        }
    });
    join(program, kernel(Kernel::Reduce), shape, |block, result, x| {
        remainder(block, result, x, &shared(&layout.modulus), &shared(&layout.reciprocal));
    });
    join(program, kernel(Kernel::Round), shape, |block, result, x| {
        let point = shape.lanes + shape.words;
        // No quotient by an odd q is within 1/(2q) of a tie, and the lowest columns add far less than that.
        let mut scaled = product(1, x, &shared(&layout.ratio), 0);
        scaled.retain(|&(column, _)| column + 2 >= shape.lanes);
        let half = product(1, &[Operand::at(HALF)], UNIT, point - 1);
        let sum = [scaled, half, product(1, &shared(&layout.correction), UNIT, point)];
        let scaled = words(block, point, shape.words + 1, &sum);
        remainder(block, result, &scaled, &shared(&layout.modulus), &shared(&layout.short_reciprocal));
    });
    if domain == Domain::Blocks {
        add(program, kernel(Kernel::Add), shape, [1, SUMMANDS]);
        add(program, kernel(Kernel::AddFactors), shape, [shape.words, 1]);
    }
}

fn remainder(block: &mut Block, result: &[Operand], value: &[Operand], divisor: &[Operand], reciprocal: &[Operand]) {
    let quotient = words(block, reciprocal.len(), result.len(), &[product(1, value, reciprocal, 0)]);
    block.integer(result, 0, &[plus(value), product(-1, &quotient, divisor, 0)].concat());
}

/// A coefficient has so many words at x, and so many at y.
fn map(program: &mut Program, (number, kernel): Numbered, words: [usize; 2], body: impl FnOnce(&mut Block)) {
    let [x, y] = words.map(|words| MAP_GROUP * words);
    let entry = program.block([x, y, MAP_GROUP], |block| {
        block.in_place();
        body(block);
    });
    let arguments = [Argument::input(x), Argument::input(y), Argument::output(MAP_GROUP)];
    program.export(number, &format!("{kernel:?}"), entry, arguments.map(Argument::advancing));
}

fn lift(block: &mut Block, shape: Shape, layout: &Layout, value: impl Fn(usize) -> Vec<Operand>) {
    let residue = |block: &mut Block, dst, integer: &[Operand]| {
        block.reduce(dst, &Vec::from_iter(integer.iter().enumerate().map(|(i, &word)| (1, word, lane(i)))));
    };
    let modulus = block.scratch();
    residue(block, modulus, &shared(&layout.modulus));
    for i in 0..MAP_GROUP {
        let value = value(i);
        let negative = words(block, shape.words, 1, &[plus(&value), plus(&shared(&layout.threshold))]);
        let excess = words(block, 0, 1, &[product(1, &negative, &[modulus], 0)]);
        residue(block, Operand::Z + i, &value);
        block.sub(Operand::Z + i, Operand::Z + i, excess[0]);
    }
}

/// Every prime is almost B, so the sum of the residues tells which multiple of their product is nearest.
fn join(
    program: &mut Program,
    (number, kernel): Numbered,
    shape: Shape,
    finish: impl Fn(&mut Block, &[Operand], &[Operand]),
) {
    let (layout, share) = (shape.layout(), share(shape.lanes));
    // Short sums need more coefficients to hide their latency.
    let group = if shape.lanes <= 2 { JOIN_GROUP } else { JOIN_GROUP / 2 };
    let entry = program.repeated(share / group, [group, 0, 0], |block| {
        for i in 0..group {
            let residues = Vec::from_iter((0..shape.lanes).map(|lane| Operand::X + (lane * share + i)));
            let all = residues.iter().chain(&[Operand::at(HALF)]).map(|&word| plus(&[word])).collect::<Vec<_>>();
            let multiple = words(block, 1, 1, &all);
            let weights = shared(&layout.weights);
            let weighted = residues.iter().zip(weights.chunks(shape.weight_words()));
            let mut sum = Vec::from_iter(weighted.map(|(&residue, weight)| product(1, &[residue], weight, 0)));
            sum.extend([product(-1, &multiple, &shared(&layout.product), 0), plus(&shared(&layout.offset))]);
            let x = words(block, 0, shape.lanes, &sum);
            finish(block, &residues[..shape.words], &x);
        }
    });
    let shares = Argument { reads: 0..shape.lanes * share, ..Argument::output(shape.words * share) };
    program.export(number, &format!("{kernel:?}"), entry, [shares, Argument::NONE, Argument::NONE]);
}

/// The strides are from a coefficient to the next, and from a word of it to the next.
fn add(program: &mut Program, (number, kernel): Numbered, shape: Shape, [step, stride]: [usize; 2]) {
    const GROUP: usize = 8;
    let layout = shape.layout();
    let entry = program.repeated(SUMMANDS / GROUP, [GROUP * step, GROUP * step, 0], |block| {
        for i in 0..GROUP {
            let [a, b] = [Operand::X, Operand::Y]
                .map(|base| Vec::from_iter((0..shape.words).map(|word| base + (word * stride + i * step))));
            let excess = words(block, shape.words, 1, &[plus(&a), plus(&b), plus(&shared(&layout.negated))]);
            block.integer(&a, 0, &[plus(&a), plus(&b), product(-1, &excess, &shared(&layout.modulus), 0)].concat());
        }
    });
    let words = shape.words * SUMMANDS;
    program.export(
        number,
        &format!("{kernel:?}"),
        entry,
        [Argument::updated(words), Argument::input(words), Argument::NONE],
    );
}
