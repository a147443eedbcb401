//! Choosing the coarsest quantisation that keeps a network's accuracy. Finer ones give larger scores, which take
//! longer to decrypt.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use scotopic_protocol::limits::MAX_RESULT_BOUND;

use crate::{Dataset, Epoch, Error, Input, Model, Network, Samples, Training, ranges, train};

const INPUT_BOUNDS: [u8; 5] = [15, 31, 63, 127, 255];
const PROJECTION_BOUNDS: [u16; 3] = [200, 1000, 4000];
const DIAGONAL_BOUNDS: [u16; 3] = [40, 200, 1000];
/// A loss of accuracy that is not worth larger scores.
const SLIGHT_LOSS: f64 = 0.01;
const GRAVE_LOSS: f64 = 0.03;
/// Larger scores need a table file, so only a grave loss justifies them.
const MODEST_SCORE: u64 = 1 << 40;
/// Candidates are compared on at most this many samples.
const TRIAL_SAMPLES: usize = 20_000;
/// Beyond this, random points say little about real data.
const MAX_PROBED_FEATURES: usize = 16;

/// The largest level of a feature, and the largest weight of each layer. Those that are not given are chosen.
#[derive(Clone, Copy, Debug, Default)]
pub struct Quantisation {
    pub input_bound: Option<u8>,
    pub projection_bound: Option<u16>,
    pub diagonal_bound: Option<u16>,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Quantised {
    pub model: Model,
    /// The floating-point network that the model is measured against. Nothing in it is rounded, nor are its inputs.
    pub unquantised: Network,
    /// The share of accuracy that is lost, over all samples or for the average class, whichever is greater.
    pub loss: f64,
    /// The features with long tails, counted from 0.
    pub skewed: Vec<usize>,
}

impl Quantised {
    pub fn has_lost_much(&self) -> bool {
        self.loss > GRAVE_LOSS
    }
}

/// Samples to compare predictions on.
struct Trial<'a>(Vec<(&'a [f32], usize)>);

impl<'a> Trial<'a> {
    fn new(data: &'a Dataset) -> Trial<'a> {
        Trial(data.some(TRIAL_SAMPLES))
    }

    fn predictions(&self, model: &Model) -> Result<Vec<usize>, Error> {
        self.0.iter().map(|(sample, _)| Ok(Model::prediction(&model.scores(sample)?))).collect()
    }

    /// One sample more or less is chance, however few there are.
    fn loss(&self, before: &[usize], after: &[usize]) -> f64 {
        let mut classes = std::collections::BTreeMap::<usize, [f64; 2]>::new();
        for (((_, class), before), after) in self.0.iter().zip(before).zip(after) {
            let [count, lost] = classes.entry(*class).or_default();
            (*count, *lost) = (*count + 1.0, *lost + f64::from(i8::from(before == class) - i8::from(after == class)));
        }
        let lost: f64 = classes.values().map(|[_, lost]| lost).sum();
        let by_class = classes.values().map(|&[count, lost]| if lost.abs() > 1.0 { lost / count } else { 0.0 });
        f64::max(
            if lost > 1.0 { lost / self.0.len() as f64 } else { 0.0 },
            by_class.sum::<f64>() / classes.len() as f64,
        )
    }
}

impl Quantisation {
    /// The networks' models, the coarsest of each first, and then all finer ones by the size of their scores.
    fn candidates(self, networks: &[&Network]) -> Result<Vec<Model>, Error> {
        let either = |given: Option<u16>, all: [u16; 3]| given.map_or(all.into(), |bound| vec![bound]);
        let (first, second) =
            (either(self.projection_bound, PROJECTION_BOUNDS), either(self.diagonal_bound, DIAGONAL_BOUNDS));
        let (mut coarsest, mut finer) = (Vec::new(), Vec::new());
        for &network in networks {
            coarsest.push(network.quantise(first[0], second[0])?);
            let (own, is_free) = (network.input.bound, self.input_bound.is_none() && !network.sees_levels);
            let others = INPUT_BOUNDS.into_iter().filter(|&bound| is_free && bound > own);
            let others = others.map(|bound| Input { bound, bias: bound, ..network.input.clone() });
            for input in others.chain([network.input.clone()]) {
                let network = Network { input, ..network.clone() };
                let pairs = first.iter().flat_map(|&first| second.iter().map(move |&second| (first, second)));
                finer.extend(pairs.filter_map(|(first, second)| network.quantise(first, second).ok()));
            }
        }
        finer.retain(|model| model.score_bound() <= MAX_RESULT_BOUND && !coarsest.contains(model));
        finer.sort_by_key(Model::score_bound);
        Ok([coarsest, finer].concat())
    }

    /// The first that loses little against the `reference` predictions, or else the one that loses least.
    fn choose(self, networks: &[&Network], trial: &Trial, reference: &[usize]) -> Result<(Model, f64), Error> {
        let mut best: Option<(Model, f64)> = None;
        for model in self.candidates(networks)? {
            let enough = if model.score_bound() > MODEST_SCORE { GRAVE_LOSS } else { SLIGHT_LOSS };
            if best.as_ref().is_some_and(|&(_, least)| least <= enough) {
                break;
            }
            let loss = trial.loss(reference, &trial.predictions(&model)?);
            if best.as_ref().is_none_or(|&(_, least)| loss < least) {
                best = Some((model, loss));
            }
        }
        Ok(best.expect("each network has a model"))
    }

    /// For a network that was trained elsewhere. Without data, the loss is measured on random points if there are few
    /// features; otherwise it is unknown, and the model is the finest whose scores are modest.
    pub fn apply(self, network: Network, data: Option<&Dataset>) -> Result<Quantised, Error> {
        let probes =
            (data.is_none() && network.features() <= MAX_PROBED_FEATURES).then(|| probes(&network)).transpose()?;
        let (model, loss) = match data.or(probes.as_ref()).map(Trial::new) {
            Some(trial) => self.choose(&[&network], &trial, &network.predictions(&trial.0))?,
            None => {
                let mut all = self.candidates(&[&network])?;
                (all.swap_remove(all.iter().rposition(|model| model.score_bound() <= MODEST_SCORE).unwrap_or(0)), 0.0)
            }
        };
        Ok(Quantised { model, unquantised: network, loss, skewed: Vec::new() })
    }

    /// Trains in floating point, to learn what accuracy there is to keep, and again on quantised inputs. If features
    /// have long tails, it does both once more with those cut off. `progress` hears of each training's epochs.
    pub fn train(
        self,
        data: &Dataset,
        settings: &Training,
        mut progress: impl FnMut(Epoch),
    ) -> Result<Quantised, Error> {
        let (samples, trial) = (data.unlabelled(), Trial::new(data));
        let mut inputs = vec![settings.input_for(samples)];
        let mut skewed = Vec::new();
        if settings.range.is_none() && settings.input.is_none() {
            let mut input = inputs[0].clone();
            for (feature, range) in input.ranges.iter_mut().enumerate() {
                if let Some(narrower) = ranges::trimmed(samples, feature, *range) {
                    *range = narrower;
                    skewed.push(feature);
                }
            }
            inputs.extend((!skewed.is_empty()).then_some(input));
        }
        let mut fit = |input: &Input, sees_levels| {
            train(data, &Training { input: Some(input.clone()), sees_levels, ..settings.clone() }, &mut progress)
        };
        let pairs = inputs.iter().map(|input| Ok([fit(input, true)?, fit(input, false)?]));
        let pairs = pairs.collect::<Result<Vec<_>, Error>>()?;
        let floats = pairs.iter().rev().map(|[_, float]| float);
        let unquantised = floats.max_by_key(|float| float.correct(data)).expect("there is a pair").clone();
        let fixed =
            Quantisation { input_bound: self.input_bound.or(settings.input.as_ref().map(|own| own.bound)), ..self };
        let networks = Vec::from_iter(pairs.iter().flatten());
        let (model, loss) = fixed.choose(&networks, &trial, &unquantised.predictions(&trial.0))?;
        Ok(Quantised { model, unquantised, loss, skewed })
    }
}

/// Points spread evenly over the features' ranges, labelled by the network itself.
fn probes(network: &Network) -> Result<Dataset, Error> {
    let (mut rng, features) = (ChaCha8Rng::seed_from_u64(1), network.features());
    let draw = |index: usize| match network.input.ranges.get(index % features) {
        Some(&[low, high]) => rng.gen_range(low..=high),
        None => rng.r#gen::<u8>().into(),
    };
    let samples = Samples::new(features, (0..features * TRIAL_SAMPLES).map(draw).collect())?;
    let classes = network.predictions(&Vec::from_iter(samples.iter().map(|sample| (sample, 0))));
    Dataset::new(samples, classes.into_iter().map(|class| class as u8).collect())
}
