//! Quantisation-aware training: a network goes on learning while its inputs and weights are rounded.
//!
//! The gradient at the rounded weights moves the unrounded ones (the straight-through estimator).

use std::ops::Range;

use ndarray::{Array2, Zip};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::grid::Grid;
use crate::network::gradient;
use crate::penalty::Penalty;
use crate::train::{Step, descend};
use crate::{Dataset, Epoch, Error, Model, Network, Training};

/// The share of the steps that comes before any weight is rounded. In them the penalty reshapes the network.
const UNROUNDED: f32 = 0.3;
/// Each weight stops at some share of the steps within this range, so that the others can make up for its rounding.
/// Otherwise those between two levels would flip until the very end.
const STOPS: Range<f32> = 0.6..0.95;
/// The penalty steers to this share of the limit on scores, since its estimate is a little low.
const AIM: f32 = 0.8;
/// The penalty's slope at the aim, against the logarithm of the bound.
const STRENGTH: f32 = 0.06;

/// How finely a model is rounded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Precision {
    pub input_bound: u8,
    /// Of P, then D.
    pub weight_bounds: [u16; 2],
    /// Training steers the certified bound below this.
    pub score_limit: Option<u64>,
}

/// The model that `start` becomes at this precision.
pub(crate) fn tune(
    start: &Network,
    data: &Dataset,
    Precision { input_bound, weight_bounds, score_limit }: Precision,
    settings: &Training,
    progress: &mut dyn FnMut(Epoch),
) -> Result<Model, Error> {
    let mut network = Network { sees_levels: true, ..start.with_input_bound(input_bound) };
    let mut rng = ChaCha8Rng::seed_from_u64(settings.seed);
    let stops = network.layers.each_ref().map(|layer| layer.map(|_| rng.gen_range(STOPS)));
    // The aim is for whole weights, but for inputs from 0 to 1.
    let aim = score_limit.map(|limit| AIM * limit as f32 / f32::from(input_bound).powi(2));
    let mut penalty = aim.map(|aim| (Penalty::new(&network.layers), aim));
    let fit = |layers: &[Array2<f32>; 2], penalty: &Option<(Penalty, f32)>| {
        let [mut first, second] = [0, 1].map(|layer| Grid::fitting(&layers[layer], weight_bounds[layer]));
        if let Some((penalty, aim)) = penalty {
            first.step = first.step.max((penalty.estimate() / (aim * second.step)).sqrt());
        }
        [first, second]
    };
    let (mut grids, mut rounded) = (None, network.layers.clone());

    descend(&mut network, data, settings, progress, &mut |layers, Step { inputs, classes, done }| {
        if grids.is_none() && done >= UNROUNDED {
            grids = Some(fit(layers, &penalty));
        }
        for (layer, grid) in grids.into_iter().flatten().enumerate() {
            let each = Zip::from(&mut layers[layer]).and(&mut rounded[layer]).and(&stops[layer]);
            each.for_each(|weight, rounded, &stop| {
                *rounded = grid.round(*weight);
                *weight = if done < stop { grid.confine(*weight) } else { *rounded };
            });
        }
        let layers = if grids.is_some() { &rounded } else { &*layers };
        let (loss, mut gradients) = gradient(layers, inputs, classes);
        if let Some((penalty, aim)) = &mut penalty {
            let aim = grids.map_or(penalty.estimate(), |[p, d]| *aim * p.step * p.step * d.step);
            // Only the largest score counts, so the weight falls steeply below the aim.
            let weight = |value: f32| STRENGTH * (value / aim).clamp(0.0, 1.3).powi(8) / aim.max(value);
            penalty.add(layers, &mut gradients, weight);
        }
        (loss, gradients)
    })?;

    let grids = grids.unwrap_or_else(|| fit(&network.layers, &penalty));
    let [projection, diagonals] = [0, 1].map(|layer| {
        let rows = network.layers[layer].rows().into_iter();
        rows.map(|row| row.iter().map(|&weight| grids[layer].level(weight) as i64).collect()).collect()
    });
    Model::new(network.input, projection, diagonals)?.with_class_names(network.class_names)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Samples, train};

    /// Pictures of 64 pixels, each a noisy copy of its class's pattern.
    fn pictures() -> Dataset {
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        let patterns = [(); 4].map(|()| [(); 64].map(|()| rng.r#gen::<bool>()));
        let pixels = (0..512).flat_map(|index| patterns[index % 4]);
        let values = pixels.map(|is_ink| if is_ink ^ rng.gen_bool(0.2) { 255.0 } else { 0.0 }).collect();
        Dataset::new(Samples::new(64, values).unwrap(), (0..512).map(|index| (index % 4) as u8).collect()).unwrap()
    }

    #[test]
    fn a_limit_on_scores_is_kept_with_the_weights_bounds_and_the_accuracy() {
        let (data, settings) = (pictures(), Training { hidden: 8, epochs: 200, ..Training::default() });
        let network = train(&data, &settings, |_| ()).unwrap();
        let bound = |score_limit| {
            let precision = Precision { input_bound: 3, weight_bounds: [8, 4], score_limit };
            let model = tune(&network, &data, precision, &settings, &mut |_| ()).unwrap();
            let is_within = |rows: &[Vec<i64>], bound| rows.iter().flatten().all(|weight| weight.abs() <= bound);
            assert!(is_within(model.projection(), 8) && is_within(model.diagonals(), 4));
            assert!(model.evaluate(&data).unwrap().correct >= 505);
            model.score_bound()
        };
        let (free, limited) = (bound(None), bound(Some(1 << 17)));
        assert!(free > 1 << 19 && limited <= 1 << 17, "{free} {limited}");
    }
}
