//! A penalty on the bound of a network's scores, for training.
//!
//! It follows the relaxation that certifies the bound, for each class and sign. A step moves one of them on by a sweep.

use ndarray::{Array2, ArrayView2, Axis};

use crate::bound::Ascent;

const RANK: usize = 8;

pub(crate) struct Penalty {
    forms: Vec<(Ascent<RANK>, f32)>,
    turn: usize,
}

impl Penalty {
    pub fn new([projection, diagonals]: &[Array2<f32>; 2]) -> Penalty {
        let forms = (0..2 * diagonals.nrows()).map(|_| (Ascent::new(projection.ncols()), 0.0));
        Penalty { forms: forms.collect(), turn: 0 }
    }

    /// About the largest magnitude of a score, for a 1 and then inputs from 0 to 1.
    pub fn estimate(&self) -> f32 {
        self.forms.iter().fold(f32::MIN_POSITIVE, |largest, (_, value)| largest.max(*value))
    }

    /// Adds the gradient of the next form's value, times `weight` of that value.
    pub fn add(
        &mut self,
        [projection, diagonals]: &[Array2<f32>; 2],
        [by_projection, by_diagonals]: &mut [Array2<f32>; 2],
        weight: impl Fn(f32) -> f32,
    ) {
        self.turn = (self.turn + 1) % self.forms.len();
        let (class, sign) = (self.turn / 2, [1.0, -1.0][self.turn % 2]);
        let (ascent, value) = &mut self.forms[self.turn];
        let mut centred = projection.t().as_standard_layout().into_owned() * 0.5;
        let middle = centred.sum_axis(Axis(0));
        centred.row_mut(0).scaled_add(1.0, &middle);
        let weights = &diagonals.row(class) * sign;
        *value = ascent.climb(centred.as_slice().expect("it is standard"), &weights.to_vec(), 1);

        let weight = weight(*value);
        by_diagonals.row_mut(class).iter_mut().zip(ascent.squares()).for_each(|(slope, square)| {
            *slope += weight * sign * square;
        });
        // Twice the inputs that the vectors stand for. The first is the bias, which stays 1.
        let vectors = ArrayView2::from(ascent.vectors());
        let inputs = &vectors + &vectors.row(0);
        let by_hidden = &ArrayView2::from(ascent.hidden()) * &(weights * weight).insert_axis(Axis(1));
        ndarray::linalg::general_mat_mul(1.0, &by_hidden, &inputs.t(), 1.0, by_projection);
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    /// The value and the gradient of the negative of the score.
    fn settled(layers: &[Array2<f32>; 2]) -> (f32, [Array2<f32>; 2]) {
        let (mut penalty, zeros) = (Penalty::new(layers), || layers.clone().map(|layer| layer * 0.0));
        (0..200).for_each(|_| penalty.add(layers, &mut zeros(), |_| 1.0));
        let mut gradients = zeros();
        penalty.add(layers, &mut gradients, |_| 1.0);
        (penalty.estimate(), gradients)
    }

    #[test]
    fn the_gradient_matches_finite_differences() {
        const STEP: f32 = 0.01;
        let layers = [array![[0.3, -0.8, 0.5], [0.1, 0.6, -0.4]], array![[-0.7, 0.2]]];
        let (value, gradients) = settled(&layers);
        // At the inputs 0 and 1, the score is -0.7 * 0.8^2 + 0.2 * 0.3^2.
        assert!((value - 0.43).abs() < 1e-3, "{value}");
        for (layer, gradient) in gradients.iter().enumerate() {
            for (index, slope) in gradient.indexed_iter() {
                let value = |step| {
                    let mut moved = layers.clone();
                    moved[layer][index] += step;
                    settled(&moved).0
                };
                let measured = (value(STEP) - value(-STEP)) / (2.0 * STEP);
                assert!((measured - slope).abs() < 1e-2, "{layer} {index:?}: {measured} {slope}");
            }
        }
    }
}
