//! The transform's kernels.

use scotopic_check::Argument;
use scotopic_isa::Operand;

use super::{Block, Program};
use crate::words::{FOLD, FORWARD, INVERSE, LANE, ONE, POWERS, SEEDS, TWIDDLES_END, ZERO};
use crate::{BLOCK, DEGREES, Kernel, Leaves, MEMBERS, MIN_DEGREE, Pointwise, ROW, SLOT, TILE};

const X: Operand = Operand::X;
const Y: Operand = Operand::Y;
const Z: Operand = Operand::Z;
const NONE: Argument = Argument::NONE;
/// T\[0\].
const MONTGOMERY_ONE: Operand = Operand::at(POWERS);
/// A level of this many butterflies takes longer than a product's latency.
const LEVEL: usize = 16;
/// Words in each turn of a loop whose turns are independent.
const UNROLLED: usize = 16;
/// Blocks in each turn of the loop over a slot's leaves.
const LEAF_GROUP: usize = 4;

impl Program {
    pub fn new(width: scotopic_isa::Width) -> Program {
        let mut program = Program::empty(width);
        add(&mut program, products);
        program
    }

    /// Its transforms go down to points, where it also adds and multiplies.
    pub fn for_points(width: scotopic_isa::Width) -> Program {
        let mut program = Program::empty(width);
        add(&mut program, point_products);
        add_leaves(&mut program);
        let (operand, result) = (Argument::input(SLOT), Argument::updated(SLOT));
        let entry = each_point(&mut program, |block, i| block.add(Z + i, Z + i, X + i));
        program.export(Pointwise::Add.index(), "add", entry, [operand, NONE, result.clone()]);
        let entry = each_point(&mut program, |block, i| block.sub(Z + i, Operand::at(ZERO), Z + i));
        program.export(Pointwise::Negate.index(), "negate", entry, [NONE, NONE, result]);
        program
    }
}

fn add(program: &mut Program, products: fn(&mut Program, Kernel, bool)) {
    let entry = program.block([0; 3], twiddles);
    program.export(Kernel::Twiddles.index(), "twiddles", entry, [NONE, NONE, Argument::output(TWIDDLES_END - FOLD)]);

    let entry = program.repeated(SLOT / UNROLLED, [UNROLLED, 0, 0], |block| {
        let power = |part: usize| if part == 0 { MONTGOMERY_ONE } else { Operand::at(FOLD + part - 1) };
        for word in (0..UNROLLED).map(|i| X + i) {
            block.reduce(word, &Vec::from_iter((0..MEMBERS).map(|part| (1, word + part * SLOT, power(part)))));
        }
    });
    program.export(
        Kernel::Fold.index(),
        "fold",
        entry,
        [Argument { reads: 0..ROW, ..Argument::output(SLOT) }, NONE, NONE],
    );

    columns(program, Kernel::Split, SLOT / BLOCK, BLOCK, false);
    columns(program, Kernel::Merge, SLOT / BLOCK, BLOCK, true);
    columns(program, Kernel::Unfold, MEMBERS, SLOT, true);
    products(program, Kernel::Multiply, false);
    products(program, Kernel::Accumulate, true);

    let entry = program.repeated(TILE / UNROLLED, [UNROLLED, 0, 0], |block| {
        for word in (0..UNROLLED).map(|i| X + i) {
            block.reduce(word, &[(1, word, Operand::at(LANE)), (1, Operand::at(ONE), Operand::at(LANE + 1))]);
        }
    });
    program.export(Kernel::Scale.index(), "scale", entry, [Argument::updated(TILE), NONE, NONE]);

    for degree in (0..DEGREES).map(|i| MIN_DEGREE << i) {
        let rows = degree / ROW;
        columns(program, Kernel::Columns(degree), rows, TILE / rows, false);
        columns(program, Kernel::InverseColumns(degree), rows, TILE / rows, true);
    }
}

/// Adds the kernels that [`Leaves`] names.
fn add_leaves(program: &mut Program) {
    const WORDS: usize = SLOT / BLOCK * (BLOCK - 1);
    for inverse in [false, true] {
        let entry = program.block([0; 3], |block| {
            let (mut seed, place) = (block.scratch(), 2 + usize::from(inverse));
            block.multiply(seed, Operand::at(SEEDS + place), Operand::at(LANE + place));
            for nodes in [4, 2, 1] {
                for i in 0..SLOT / BLOCK * nodes {
                    block.multiply(Z + (i / nodes * (BLOCK - 1) + nodes - 1 + i % nodes), seed, X + i);
                }
                if nodes > 1 {
                    seed = square(block, seed);
                }
            }
        });
        let arguments = [Argument::input(Leaves::POWERS), NONE, Argument::output(WORDS)];
        program.export(Leaves::Twiddles { inverse }.index(), "leaf twiddles", entry, arguments);

        let strides = [LEAF_GROUP * BLOCK, LEAF_GROUP * (BLOCK - 1), 0];
        let entry = program.repeated(SLOT / BLOCK / LEAF_GROUP, strides, |block| {
            let trees = Vec::from_iter((0..LEAF_GROUP).map(|i| (X + i * BLOCK, Y + i * (BLOCK - 1))));
            butterflies(block, &trees, BLOCK, 1, inverse);
        });
        let arguments = [Argument::updated(SLOT), Argument::input(WORDS), NONE];
        program.export(Leaves::Butterflies { inverse }.index(), "leaves", entry, arguments);
    }
}

fn square(block: &mut Block, value: Operand) -> Operand {
    let square = block.scratch();
    block.multiply(square, value, value);
    square
}

/// Level l of the subtree at node k has T\[k · 2^l + i\] = T\[k · 2^l\] · T\[i\], and T\[2k\]² = T\[k\].
fn twiddles(block: &mut Block) {
    for (direction, first) in [FORWARD, INVERSE].into_iter().enumerate() {
        let level = |nodes: usize| Z + (first - FOLD + nodes - 1);
        block.multiply(level(8), Operand::at(SEEDS + direction), Operand::at(LANE + direction));
        for nodes in [8, 4, 2] {
            block.multiply(level(nodes / 2), level(nodes), level(nodes));
            (1..nodes)
                .for_each(|i| block.multiply(level(nodes) + i, level(nodes), Operand::at(POWERS + 8 * direction + i)));
        }
    }
    let root = Z + (FORWARD - FOLD);
    block.multiply(Z, root, root);
    block.multiply(Z + 1, Z, Z);
    block.multiply(Z + 2, Z + 1, Z);
}

/// Transforms each column of a matrix.
fn columns(program: &mut Program, kernel: Kernel, rows: usize, columns: usize, inverse: bool) {
    let together = LEVEL / (rows / 2);
    let entry = program.repeated(columns / together, [together, 0, 0], |block| {
        butterflies(block, &Vec::from_iter((0..together).map(|column| (X + column, Y))), rows, columns, inverse);
    });
    let arguments = [Argument::updated(rows * columns), Argument::input(rows - 1), NONE];
    program.export(kernel.index(), &format!("{kernel:?}"), entry, arguments);
}

/// Each tree is the first of its points, and its twiddles level by level. Cooley-Tukey butterflies go down it, and
/// Gentleman-Sande ones come back up, doubling every value at each level.
fn butterflies(block: &mut Block, trees: &[(Operand, Operand)], points: usize, stride: usize, inverse: bool) {
    let levels = points.ilog2();
    for level in 0..levels {
        let nodes = 1 << if inverse { levels - 1 - level } else { level };
        let half = points / nodes / 2;
        for (&(first, twiddles), pair) in trees.iter().flat_map(|tree| (0..points / 2).map(move |pair| (tree, pair))) {
            let low = first + (pair / half * 2 * half + pair % half) * stride;
            let (high, twiddle, scratch) = (low + half * stride, twiddles + (nodes - 1 + pair / half), block.scratch());
            if inverse {
                block.sub(scratch, low, high);
                block.add(low, low, high);
                block.multiply(high, scratch, twiddle);
            } else {
                block.multiply(scratch, high, twiddle);
                block.sub(high, low, scratch);
                block.add(low, low, scratch);
            }
        }
    }
}

/// Two neighbouring blocks are modulo X^8 - w and X^8 + w. A call has only three bases, so w comes in a scratch word.
fn products(program: &mut Program, kernel: Kernel, accumulate: bool) {
    let pair = program.block([0; 3], |block| {
        let w = block.scratch();
        for (first, sign) in [(0, 1), (BLOCK, -1)] {
            let (a, b, c) = (X + first, Y + first, Z + first);
            let wrapped = block.scratch_words(BLOCK);
            (1..BLOCK).for_each(|i| block.multiply(wrapped[i], a + i, w));
            for k in 0..BLOCK {
                let term = |i| if i <= k { (1, a + i, b + (k - i)) } else { (sign, wrapped[i], b + (k + BLOCK - i)) };
                let earlier = accumulate.then_some((1, c + k, MONTGOMERY_ONE));
                block.reduce(c + k, &Vec::from_iter(earlier.into_iter().chain((0..BLOCK).map(term))));
            }
        }
    });
    let select = program.block([0; 3], |block| {
        let w = block.scratch();
        block.add(w, X, Operand::at(ZERO));
    });
    let pairs = SLOT / BLOCK / 2;
    let entry = program.routine((0..pairs).flat_map(|i| {
        let w = Operand::at(FORWARD + pairs - 1 + i);
        [(select, 1, [w; 3]), (pair, 1, [X, Y, Z].map(|base| base + 2 * BLOCK * i))]
    }));
    export_product(program, kernel, entry, accumulate);
}

fn point_products(program: &mut Program, kernel: Kernel, accumulate: bool) {
    let entry = each_point(program, |block, i| {
        let earlier = accumulate.then_some((1, Z + i, MONTGOMERY_ONE));
        block.reduce(Z + i, &Vec::from_iter(earlier.into_iter().chain([(1, X + i, Y + i)])));
    });
    export_product(program, kernel, entry, accumulate);
}

fn each_point(program: &mut Program, step: impl Fn(&mut Block, usize)) -> u16 {
    // Two products hide the loop's return.
    program.repeated(SLOT / 2, [2; 3], |block| (0..2).for_each(|i| step(block, i)))
}

fn export_product(program: &mut Program, kernel: Kernel, entry: u16, accumulate: bool) {
    let result = if accumulate { Argument::updated(SLOT) } else { Argument::output(SLOT) };
    program.export(
        kernel.index(),
        &format!("{kernel:?}"),
        entry,
        [Argument::input(SLOT), Argument::input(SLOT), result],
    );
}
