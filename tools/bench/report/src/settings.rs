//! The paper's other settings, and those that show scaling.

use scotopic_bench::inputs::{Shape, Uniform};

/// Table 3, variable time: n, the result bound in bits, and milliseconds for a general and for a
/// diagonal F.
pub const TABLE_3: [(usize, u32, [f64; 2]); 5] = [
    (10, 20, [15.757, 2.678]),
    (20, 27, [56.334, 4.170]),
    (30, 30, [136.199, 5.084]),
    (40, 33, [253.409, 8.281]),
    (128, 41, [2535.900, 36.757]),
];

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
    Uniform { shape: Shape::Diagonal, n, bound: 40, keys }
}

/// Table 3 gives only the result bound, so x, y and F get the largest common bound that keeps
/// every result within it.
pub fn within_bits(shape: Shape, n: usize, result_bits: u32) -> Uniform {
    let terms = match shape {
        Shape::Dense => n * n,
        Shape::Diagonal => n,
    };
    let bound = (f64::from(result_bits).exp2() / terms as f64).cbrt() as u16;
    Uniform { shape, n, bound, keys: 1 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_general_workload_is_a_setting_of_table_3() {
        assert_eq!(within_bits(Shape::Dense, 40, 33).bound, 175);
        assert_eq!(within_bits(Shape::Diagonal, 8, 13).bound, 10);
    }
}
