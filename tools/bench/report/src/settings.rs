//! The paper's other settings, and those that show scaling.

use scotopic_bench::inputs::{Shape, Uniform};

/// Table 3's columns: n, and the result bound in bits.
const TABLE_3_COLUMNS: [(usize, u32); 5] = [(10, 20), (20, 27), (30, 30), (40, 33), (128, 41)];

/// Table 3's rows, in milliseconds.
pub const VARIABLE_TIME: [(Shape, [f64; 5]); 2] = [
    (Shape::Dense, [15.757, 56.334, 136.199, 253.409, 2535.900]),
    (Shape::Diagonal, [2.678, 4.170, 5.084, 8.281, 36.757]),
];
pub const CONSTANT_TIME: [(Shape, [f64; 5]); 2] = [
    (Shape::Dense, [16.244, 58.224, 141.516, 261.916, 2731.384]),
    (Shape::Diagonal, [2.786, 4.361, 6.315, 9.606, 156.002]),
];

/// Each cell's inputs, result bound in bits, and milliseconds.
pub fn table_3(
    rows: [(Shape, [f64; 5]); 2],
    inputs: fn(Shape, usize, u32) -> Uniform,
) -> impl Iterator<Item = (Uniform, (u32, f64))> {
    rows.into_iter().flat_map(move |(shape, times)| {
        TABLE_3_COLUMNS.into_iter().zip(times).map(move |((n, bits), ms)| (inputs(shape, n, bits), (bits, ms)))
    })
}

/// Table 4: the bound on x, y and F; n; and milliseconds for GoFE, for GoFE with a table, and for
/// the paper's accelerator.
pub const TABLE_4: [(u16, usize, [f64; 3]); 6] = [
    (100, 1, [91.0, 5.0, 1.2]),
    (100, 5, [750.2, 76.0, 5.1]),
    (100, 20, [9807.7, 1181.0, 59.1]),
    (500, 1, [498.6, 5.0, 1.2]),
    (1000, 1, [1185.9, 5.0, 2.2]),
    (1000, 20, [92308.4, 1476.0, 80.5]),
];

/// The first is the base; each of the others has ten times its coordinates or its keys.
pub const SCALING: [Uniform; 3] = [diagonal(40, 10), diagonal(400, 10), diagonal(40, 100)];

const fn diagonal(n: usize, keys: usize) -> Uniform {
    Uniform { keys, ..Uniform::new(Shape::Diagonal, n, 40) }
}
