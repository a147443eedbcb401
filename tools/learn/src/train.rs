//! Seeded mini-batch training with AdamW and a cosine schedule, on one thread.

use std::f32::consts::PI;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use ndarray::Array2;
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::adam::AdamW;
use crate::model::MAX_HIDDEN;
use crate::network::gradient;
use crate::{Dataset, Error, Input, Network, Samples, Schema};

const BATCH: usize = 128;
const LEAST_STEPS: usize = 2000;
const MAX_WEIGHTS: usize = 1 << 24;

/// What to train, and how. The defaults have the size of the MNIST model.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Training {
    /// n, the number of hidden units.
    pub hidden: usize,
    /// Bx, the largest coordinate of an input.
    pub input_bound: u8,
    /// Every feature's range, in place of those that the data show.
    pub range: Option<[f32; 2]>,
    /// The whole encoding, in place of one from the data, `input_bound` and `range`.
    pub input: Option<Input>,
    pub epochs: usize,
    pub learning_rate: f32,
    pub weight_decay: f32,
    /// The share of features that is zeroed in each training sample.
    pub dropout: f32,
    pub seed: u64,
    /// Another thread may set it, to end the training.
    pub stop: Arc<AtomicBool>,
}

impl Default for Training {
    fn default() -> Self {
        Self {
            hidden: 40,
            input_bound: 3,
            range: None,
            input: None,
            epochs: 30,
            learning_rate: 0.003,
            weight_decay: 0.1,
            dropout: 0.1,
            seed: 1,
            stop: Arc::default(),
        }
    }
}

impl Training {
    /// The defaults, with more passes over a small data set. Features that are not pixels get finer
    /// levels and no dropout, since each is likely to matter.
    pub fn for_data(data: &Dataset) -> Training {
        let epochs = Training::default().epochs.max(LEAST_STEPS.div_ceil(data.samples().len().div_ceil(BATCH)));
        match data.unlabelled().are_pixels() {
            true => Training { epochs, ..Training::default() },
            false => Training {
                epochs,
                hidden: 16,
                input_bound: 31,
                learning_rate: 0.02,
                weight_decay: 0.01,
                dropout: 0.0,
                ..Training::default()
            },
        }
    }

    pub(crate) fn input_for(&self, samples: &Samples) -> Input {
        self.input.clone().unwrap_or_else(|| Input::fitting(samples, self.input_bound, self.range))
    }

    fn check(&self, data: &Dataset) -> Result<(), Error> {
        let hidden = format!("the number of hidden units must be from 1 to {MAX_HIDDEN}");
        let weights = format!("hidden units times features must be at most {MAX_WEIGHTS}");
        let rules = [
            ((1..=MAX_HIDDEN).contains(&self.hidden), hidden.as_str()),
            (self.hidden.saturating_mul(data.features()) <= MAX_WEIGHTS, weights.as_str()),
            (
                self.input.as_ref().is_none_or(|input| input.levels.is_empty()),
                "a network cannot take a polynomial's levels",
            ),
            (self.input_bound > 0, "the input bound must be at least 1"),
            ((1..=100_000).contains(&self.epochs), "the epochs must number from 1 to 100000"),
            (self.learning_rate > 0.0, "the learning rate must be above 0"),
            (self.weight_decay >= 0.0, "the weight decay must not be negative"),
            ((0.0..1.0).contains(&self.dropout), "the dropout must be at least 0 and below 1"),
            (
                data.samples().any(|(_, class)| Some(class) != data.samples().next().map(|first| first.1)),
                "every label is the same, so there is nothing to learn",
            ),
        ];
        match rules.into_iter().find(|(holds, _)| !holds) {
            Some((_, rule)) => Err(Error::Setting(rule.into())),
            None => Ok(()),
        }
    }
}

/// A finished pass over the data.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Epoch {
    /// Counted from 1.
    pub number: usize,
    /// The mean cross-entropy.
    pub loss: f32,
}

/// Fits a network, with nothing rounded. The same data and settings give the same weights on the same kind of processor.
pub fn train(data: &Dataset, settings: &Training, mut progress: impl FnMut(Epoch)) -> Result<Network, Error> {
    fit(data, settings, &mut progress)
}

/// It is not generic, so that it is compiled and optimised here and not in the caller.
fn fit(data: &Dataset, settings: &Training, progress: &mut dyn FnMut(Epoch)) -> Result<Network, Error> {
    settings.check(data)?;
    let mut rng = ChaCha8Rng::seed_from_u64(settings.seed);
    let shapes = [(settings.hidden, data.features() + 1), (data.classes(), settings.hidden)];
    let layers = shapes.map(|(rows, columns)| {
        let limit = (columns as f32).sqrt().recip();
        Array2::from_shape_simple_fn((rows, columns), || rng.gen_range(-limit..limit))
    });
    let input = settings.input_for(data.unlabelled());
    scotopic_text::check_names(&input.names)?;
    Schema::new(data.features(), input.clone(), data.class_names().into())?;
    let mut network = Network { input, class_names: data.class_names().into(), sees_levels: false, layers };
    descend(&mut network, data, settings, progress, &mut |layers, step| gradient(layers, step.inputs, step.classes))?;
    Ok(network)
}

/// A batch, and the share of all steps that came before it.
pub(crate) struct Step<'a> {
    pub inputs: &'a Array2<f32>,
    pub classes: &'a [usize],
    pub done: f32,
}

/// Gives a batch's loss, and the gradient to follow. It may also move the weights.
type Objective<'a> = dyn FnMut(&mut [Array2<f32>; 2], Step) -> (f32, [Array2<f32>; 2]) + 'a;

/// Runs all the epochs.
pub(crate) fn descend(
    network: &mut Network,
    data: &Dataset,
    settings: &Training,
    progress: &mut dyn FnMut(Epoch),
    objective: &mut Objective,
) -> Result<(), Error> {
    let (mut rng, mut samples) = (ChaCha8Rng::seed_from_u64(!settings.seed), Vec::from_iter(data.samples()));
    let mut optimisers = network.layers.each_ref().map(|layer| AdamW::new(layer.dim()));
    let batches = samples.len().div_ceil(BATCH);
    for epoch in 0..settings.epochs {
        samples.shuffle(&mut rng);
        let mut loss = 0.0;
        for (index, batch) in samples.chunks(BATCH).enumerate() {
            let mut inputs = network.encode(batch);
            drop_features(&mut inputs, settings.dropout, &mut rng);
            let classes: Vec<_> = batch.iter().map(|&(_, class)| class).collect();
            let done = (epoch * batches + index) as f32 / (settings.epochs * batches) as f32;
            let (batch_loss, gradients) =
                objective(&mut network.layers, Step { inputs: &inputs, classes: &classes, done });
            if !batch_loss.is_finite() {
                return Err(Error::Diverged(epoch + 1));
            } else if settings.stop.load(Ordering::Relaxed) {
                return Err(Error::Stopped);
            }
            loss += batch_loss / batches as f32;

            let rate = settings.learning_rate * 0.5 * (1.0 + (PI * done).cos());
            for ((layer, optimiser), gradient) in network.layers.iter_mut().zip(&mut optimisers).zip(&gradients) {
                optimiser.step(layer, gradient, rate, settings.weight_decay);
            }
        }
        progress(Epoch { number: epoch + 1, loss });
    }
    if network.layers.iter().flatten().any(|weight| !weight.is_finite()) {
        return Err(Error::Diverged(settings.epochs));
    }
    Ok(())
}

/// Zeroes features at random and scales the rest to keep their mean. The bias stays.
fn drop_features(inputs: &mut Array2<f32>, share: f32, rng: &mut impl Rng) {
    if share == 0.0 {
        return;
    }
    let (threshold, gain) = ((share * 65536.0) as u16, 1.0 / (1.0 - share));
    let mut draws = vec![0u16; inputs.ncols() - 1];
    for mut row in inputs.rows_mut() {
        rng.fill(&mut draws[..]);
        for (value, &draw) in row.as_slice_mut().expect("it is standard")[1..].iter_mut().zip(&draws) {
            *value *= if draw >= threshold { gain } else { 0.0 };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Exclusive or, which no linear model can learn.
    fn exclusive_or() -> Dataset {
        let values = [0u8, 0, 0, 255, 255, 0, 255, 255].map(f32::from);
        Dataset::new(Samples::new(2, values.into()).unwrap(), vec![0, 1, 1, 0]).unwrap()
    }

    fn settings() -> Training {
        Training { hidden: 4, epochs: 300, learning_rate: 0.05, dropout: 0.0, ..Training::default() }
    }

    #[test]
    fn learns_a_quadratic_rule_and_repeats_with_its_seed() {
        let data = exclusive_or();
        let model = |seed| {
            let network = train(&data, &Training { seed, ..settings() }, |_| ()).unwrap();
            assert_eq!(network.correct(&data), 4);
            network.quantise(200, 40).unwrap()
        };
        assert_eq!(model(1).evaluate(&data).unwrap().correct, 4);
        assert_eq!(model(1), model(1));
        assert_ne!(model(1), model(2));
    }

    #[test]
    fn refuses_bad_settings_and_reports_divergence() {
        for (settings, cause) in [
            (Training { hidden: 0, ..settings() }, "hidden units"),
            (Training { dropout: 1.0, ..settings() }, "dropout"),
            (Training { learning_rate: f32::NAN, ..settings() }, "learning rate must"),
            (Training { learning_rate: 1e20, ..settings() }, "diverged"),
        ] {
            let message = train(&exclusive_or(), &settings, |_| ()).unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
    }
}
