//! The floating-point network, its gradient, and its rounding to a [`Model`].

use ndarray::{Array2, Axis};

use crate::{Dataset, Error, Input, Model};

/// A network before quantisation. Its inputs run from 0 to 1.
#[derive(Clone, Debug)]
pub struct Network {
    pub(crate) input: Input,
    pub(crate) class_names: Vec<String>,
    /// Whether they are the model's integers over their bound, as in quantisation-aware training.
    pub(crate) sees_levels: bool,
    /// P, then D.
    pub(crate) layers: [Array2<f32>; 2],
}

impl Network {
    /// One row for each sample.
    pub(crate) fn encode(&self, batch: &[(&[f32], usize)]) -> Array2<f32> {
        let (input, scale) = (&self.input, 1.0 / f32::from(self.input.bound));
        let mut rows = Array2::zeros((batch.len(), self.layers[0].ncols()));
        // A byte's value is looked up, which takes a fraction of the time.
        let value = |feature, value| match self.sees_levels {
            true => input.level(feature, value) as f32 * scale,
            false => input.share(feature, value) as f32,
        };
        let bytes: [f32; 256] = std::array::from_fn(|byte| value(0, byte as f32));
        for (row, (sample, _)) in rows.rows_mut().into_iter().zip(batch) {
            let (bias, cells) = row.into_slice().and_then(<[f32]>::split_first_mut).expect("it is standard");
            *bias = f32::from(input.bias) * scale;
            let cells = cells.iter_mut().zip(*sample);
            match input.ranges.is_empty() {
                true => cells.for_each(|(cell, &byte)| *cell = bytes[usize::from(byte as u8)]),
                false => cells.enumerate().for_each(|(feature, (cell, &own))| *cell = value(feature, own)),
            }
        }
        rows
    }

    /// The same function, of finer or coarser levels.
    pub(crate) fn with_input_bound(&self, bound: u8) -> Network {
        let input = if bound == self.input.bound {
            self.input.clone()
        } else {
            Input { bound, bias: bound, ..self.input.clone() }
        };
        Network { input, ..self.clone() }
    }

    pub(crate) fn features(&self) -> usize {
        self.layers[0].ncols().saturating_sub(1)
    }

    pub(crate) fn predictions(&self, samples: &[(&[f32], usize)]) -> Vec<usize> {
        let in_batch = |batch: &[(&[f32], usize)]| {
            let [_, _, scores] = forward(&self.layers, &self.encode(batch));
            Vec::from_iter(scores.axis_iter(Axis(0)).map(|row| Model::prediction(&row.to_vec())))
        };
        samples.chunks(256).flat_map(in_batch).collect()
    }

    /// How many samples it classifies correctly.
    pub fn correct(&self, data: &Dataset) -> usize {
        let samples: Vec<_> = data.samples().collect();
        self.predictions(&samples).iter().zip(&samples).filter(|(predicted, (_, class))| *predicted == class).count()
    }

    /// Scales each layer so that its largest weight is at its bound (B1, then B2), and rounds.
    pub fn quantise(&self, projection_bound: u16, diagonal_bound: u16) -> Result<Model, Error> {
        if projection_bound == 0 || diagonal_bound == 0 {
            return Err(Error::Setting("a bound on the weights must be at least 1".into()));
        }
        let [projection, diagonals] = &self.layers;
        let model =
            Model::new(self.input.clone(), round(projection, projection_bound), round(diagonals, diagonal_bound))?;
        model.with_class_names(self.class_names.clone())
    }
}

/// The hidden units, their squares and the scores.
fn forward(layers: &[Array2<f32>; 2], inputs: &Array2<f32>) -> [Array2<f32>; 3] {
    let hidden = inputs.dot(&layers[0].t());
    let squares = &hidden * &hidden;
    let scores = squares.dot(&layers[1].t());
    [hidden, squares, scores]
}

/// The mean softmax cross-entropy, and its gradient for each layer.
pub(crate) fn gradient(layers: &[Array2<f32>; 2], inputs: &Array2<f32>, classes: &[usize]) -> (f32, [Array2<f32>; 2]) {
    let [hidden, squares, mut by_score] = forward(layers, inputs);
    let share = 1.0 / classes.len() as f32;
    let mut loss = 0.0;
    for (mut row, &class) in by_score.rows_mut().into_iter().zip(classes) {
        let top = row.fold(f32::MIN, |top, &score| top.max(score));
        let margin = top - row[class];
        // The floor keeps subnormal numbers, which are slow, out of the products.
        row.mapv_inplace(|score| (score - top).max(-30.0).exp());
        let sum = row.sum();
        loss += (margin + sum.ln()) * share;
        row *= share / sum;
        row[class] -= share;
    }
    let by_hidden = by_score.dot(&layers[1]) * hidden * 2.0;
    (loss, [by_hidden.t().dot(inputs), by_score.t().dot(&squares)])
}

fn round(layer: &Array2<f32>, bound: u16) -> Vec<Vec<i64>> {
    let largest = layer.fold(f32::MIN_POSITIVE, |largest, weight| largest.max(weight.abs()));
    let integer = |weight: &f32| (weight / largest * f32::from(bound)).round() as i64;
    layer.axis_iter(Axis(0)).map(|row| row.iter().map(integer).collect()).collect()
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    fn network() -> Network {
        let projection = array![[0.3, -0.8, 0.5], [0.1, 0.6, -0.4]];
        let diagonals = array![[0.7, -0.2], [-0.5, 0.9], [0.1, 0.4]];
        Network {
            input: Input::bytes(4, 4),
            class_names: Vec::new(),
            sees_levels: true,
            layers: [projection, diagonals],
        }
    }

    #[test]
    fn the_gradient_matches_finite_differences() {
        const STEP: f32 = 0.01;
        let inputs = network().encode(&[(&[255.0, 60.0], 0), (&[110.0, 200.0], 2)]);
        let (_, gradients) = gradient(&network().layers, &inputs, &[0, 2]);
        for (layer, gradient) in gradients.iter().enumerate() {
            for (index, slope) in gradient.indexed_iter() {
                let loss = |step| {
                    let mut moved = network();
                    moved.layers[layer][index] += step;
                    super::gradient(&moved.layers, &inputs, &[0, 2]).0
                };
                let measured = (loss(STEP) - loss(-STEP)) / (2.0 * STEP);
                assert!((measured - slope).abs() < 1e-3, "{layer} {index:?}: {measured} {slope}");
            }
        }
    }

    #[test]
    fn quantising_puts_each_layers_largest_weight_at_its_bound() {
        let model = network().quantise(80, 9).unwrap();
        assert_eq!(model.projection(), [[30, -80, 50], [10, 60, -40]]);
        assert_eq!(model.diagonals(), [[7, -2], [-5, 9], [1, 4]]);
    }
}
