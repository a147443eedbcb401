//! Choosing the coarsest quantisation that keeps a network's accuracy. Finer ones give larger scores, which take
//! longer to decrypt.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use scotopic_protocol::limits::{MAX_DIMENSION, MAX_RESULT_BOUND};

use crate::tune::{Precision, tune};
use crate::{Dataset, Epoch, Error, Model, Network, Samples, Training, ranges, train};

/// Up to this, a weight costs an appliance one addition in constant time.
const CHEAP_WEIGHT: u16 = 8;
/// Below this, the search for a score takes a small share of a picture's time.
const CHEAP_SCORE: u64 = 1 << 24;
/// What training goes on to, if cheap weights lose too much.
const FINE_WEIGHTS: [u16; 2] = [128, 32];
/// These are for rounding a network as it stands, which needs more room.
const INPUT_BOUNDS: [u8; 5] = [15, 31, 63, 127, 255];
const PROJECTION_BOUNDS: [u16; 3] = [200, 1000, 4000];
const DIAGONAL_BOUNDS: [u16; 3] = [40, 200, 1000];
/// A loss of accuracy that is not worth larger scores.
const SLIGHT_LOSS: f64 = 0.01;
const GRAVE_LOSS: f64 = 0.03;
/// Larger scores need a large table, so only a grave loss justifies them.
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

/// The model that has lost least so far, against the predictions of the unquantised network.
struct Contest<'a> {
    trial: Trial<'a>,
    reference: Vec<usize>,
    best: Option<(Model, f64)>,
}

impl<'a> Contest<'a> {
    fn new(data: &'a Dataset, unquantised: &Network) -> Contest<'a> {
        let trial = Trial::new(data);
        Contest { reference: unquantised.predictions(&trial.0), trial, best: None }
    }

    fn is_within(&self, loss: f64) -> bool {
        self.best.as_ref().is_some_and(|&(_, least)| least <= loss)
    }

    fn enter(&mut self, model: Model) -> Result<(), Error> {
        let loss = self.trial.loss(&self.reference, &self.trial.predictions(&model)?);
        if !self.is_within(loss) {
            self.best = Some((model, loss));
        }
        Ok(())
    }

    /// Tries these in turn until some model loses little. Gives that, or else the one that loses least.
    fn finish(mut self, models: Vec<Model>) -> Result<(Model, f64), Error> {
        for model in models {
            if self.is_within(if model.interval_bound() > MODEST_SCORE { GRAVE_LOSS } else { SLIGHT_LOSS }) {
                break;
            }
            self.enter(model)?;
        }
        Ok(self.best.expect("each network has a model"))
    }
}

impl Quantisation {
    /// The networks as they stand, rounded: the coarsest of each first, and then all finer ones by the size of their
    /// scores. Interval arithmetic is close enough to rank them.
    fn candidates(self, networks: &[&Network]) -> Result<Vec<Model>, Error> {
        let either = |given: Option<u16>, all: [u16; 3]| given.map_or(all.into(), |bound| vec![bound]);
        let (first, second) =
            (either(self.projection_bound, PROJECTION_BOUNDS), either(self.diagonal_bound, DIAGONAL_BOUNDS));
        let (mut coarsest, mut finer) = (Vec::new(), Vec::new());
        for &network in networks {
            coarsest.push(network.quantise(first[0], second[0])?);
            let own = network.input.bound;
            let others = INPUT_BOUNDS.into_iter().filter(|&bound| self.input_bound.is_none() && bound > own);
            for network in others.chain([own]).map(|bound| network.with_input_bound(bound)) {
                let pairs = first.iter().flat_map(|&first| second.iter().map(move |&second| (first, second)));
                finer.extend(pairs.filter_map(|(first, second)| network.quantise(first, second).ok()));
            }
        }
        finer.retain(|model| model.interval_bound() <= MAX_RESULT_BOUND && !coarsest.contains(model));
        finer.sort_by_key(Model::interval_bound);
        Ok([coarsest, finer].concat())
    }

    /// The precisions to train at, from the cheapest on.
    fn precisions(self, network: &Network) -> Vec<Precision> {
        let bounds =
            |[first, second]: [u16; 2]| [self.projection_bound.unwrap_or(first), self.diagonal_bound.unwrap_or(second)];
        let (own, cheap) = (network.input.bound, bounds([CHEAP_WEIGHT; 2]));
        let finer = self.input_bound.unwrap_or(own.max(INPUT_BOUNDS[0]));
        // Most inputs are nothing like a picture, so their scores can be lowered at little cost to real ones.
        let is_picture = network.input.ranges.is_empty() && network.features() < MAX_DIMENSION;
        let limit = (is_picture && cheap.iter().all(|&bound| bound <= CHEAP_WEIGHT)).then_some(CHEAP_SCORE);
        let mut all = vec![(own, cheap, limit), (finer, cheap, None), (finer, bounds(FINE_WEIGHTS), None)];
        all.dedup();
        let precision =
            |(input_bound, weight_bounds, score_limit)| Precision { input_bound, weight_bounds, score_limit };
        all.into_iter().map(precision).collect()
    }

    /// For a network that was trained elsewhere. Without data, the loss is measured on random points if there are few
    /// features; otherwise it is unknown, and the model is the finest whose scores are modest.
    pub fn apply(self, network: Network, data: Option<&Dataset>) -> Result<Quantised, Error> {
        let probes =
            (data.is_none() && network.features() <= MAX_PROBED_FEATURES).then(|| probes(&network)).transpose()?;
        let (model, loss) = match data.or(probes.as_ref()) {
            Some(data) => Contest::new(data, &network).finish(self.candidates(&[&network])?)?,
            None => {
                let mut all = self.candidates(&[&network])?;
                (
                    all.swap_remove(all.iter().rposition(|model| model.interval_bound() <= MODEST_SCORE).unwrap_or(0)),
                    0.0,
                )
            }
        };
        Ok(Quantised { model, unquantised: network, loss, skewed: Vec::new() })
    }

    /// Trains in floating point, to learn what accuracy there is to keep, and then on under rounding, at one precision
    /// after another until little is lost. If features have long tails, it also tries each with those cut off.
    /// `progress` hears of each training's epochs.
    pub fn train(
        self,
        data: &Dataset,
        settings: &Training,
        mut progress: impl FnMut(Epoch),
    ) -> Result<Quantised, Error> {
        if [self.projection_bound, self.diagonal_bound].contains(&Some(0)) {
            return Err(Error::Setting("a bound on the weights must be at least 1".into()));
        }
        let input_bound = self.input_bound.unwrap_or(settings.input_bound);
        let (samples, settings) = (data.unlabelled(), &Training { input_bound, ..settings.clone() });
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
        let fit = |input| train(data, &Training { input: Some(input), ..settings.clone() }, &mut progress);
        let networks = inputs.into_iter().map(fit).collect::<Result<Vec<_>, Error>>()?;
        let unquantised = networks.iter().rev().max_by_key(|each| each.correct(data)).expect("there is one").clone();
        let fixed =
            Quantisation { input_bound: settings.input.as_ref().map(|own| own.bound).or(self.input_bound), ..self };
        let mut contest = Contest::new(data, &unquantised);
        for precision in fixed.precisions(&unquantised) {
            if contest.is_within(SLIGHT_LOSS) {
                break;
            }
            for network in &networks {
                contest.enter(tune(network, data, precision, settings, &mut progress)?)?;
            }
        }
        let is_settled = contest.is_within(SLIGHT_LOSS);
        let rounded = if is_settled { Vec::new() } else { fixed.candidates(&Vec::from_iter(&networks))? };
        let (model, loss) = contest.finish(rounded)?;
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
