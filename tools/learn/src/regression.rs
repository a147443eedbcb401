//! Samples with a number to predict, and the polynomial that ridge regression fits to them.

use ndarray::{Array1, Array2, Axis, s};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use serde::Serialize;

use crate::{Error, Labels, Model, Output, Polynomial, Reading, Samples, Task, read};

const FOLDS: usize = 5;
const MAX_FEATURES: usize = 4095;
/// Products of features are tried while there are so many terms at most, and rows times terms squared is below this.
const MAX_TERMS: usize = 1500;
const MAX_WORK: usize = 1 << 35;
/// On the weights of standardised features, and on those of their products.
const PENALTIES: [f64; 5] = [1e-4, 0.1, 3.0, 30.0, 300.0];
const PRODUCT_PENALTIES: [f64; 5] = [1e-3, 1.0, 30.0, 300.0, 3000.0];
/// A linear model costs far less, so products must leave less than this share of its squared error.
const WORTH_PRODUCTS: f64 = 0.95;
const MOST_ITERATIONS: usize = 500;

#[derive(Clone, Debug)]
pub struct Measurements {
    samples: Samples,
    targets: Vec<f64>,
}

/// How a regression does on measurements.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Fit {
    pub samples: usize,
    pub r_squared: f64,
    /// In the target's units.
    pub root_mean_square_error: f64,
}

impl Measurements {
    pub fn new(samples: Samples, targets: Vec<f64>) -> Result<Measurements, Error> {
        if targets.len() != samples.iter().len() {
            return Err(Error::Data(format!(
                "there are {} samples but {} targets",
                samples.iter().len(),
                targets.len()
            )));
        }
        match targets.iter().position(|target| !target.is_finite()) {
            Some(index) => Err(Error::Data(format!("sample {} has no finite target", index + 1))),
            None => Ok(Measurements { samples, targets }),
        }
    }

    /// The targets are a file of their own, or without one the column that `reading` names as the label's.
    pub fn read(samples: Samples, bytes: &[u8], reading: Reading<'_>) -> Result<Measurements, Error> {
        Measurements::new(samples, read::targets(bytes, &reading.table, reading.label_column)?)
    }

    pub fn unlabelled(&self) -> &Samples {
        &self.samples
    }

    /// As [`Dataset::hold_out`](crate::Dataset::hold_out).
    pub fn hold_out(&mut self, count: usize, seed: u64) -> Result<Measurements, Error> {
        let [held, kept] = self.samples.split(count, seed)?.map(|places| Measurements {
            samples: self.samples.select(&places),
            targets: places.iter().map(|&place| self.targets[place]).collect(),
        });
        *self = kept;
        Ok(held)
    }

    /// By the first of the model's values.
    pub fn evaluate(&self, model: &Model) -> Result<Fit, Error> {
        let error = |(sample, target): (&[f32], &f64)| {
            Ok::<_, Error>(
                (model.schema().answer(&model.scores(sample)?).values.first().unwrap_or(&0.0) - target).powi(2),
            )
        };
        let (samples, variance) = (self.targets.len(), Array1::from(self.targets.clone()).var(0.0));
        let mean = self.samples.iter().zip(&self.targets).map(error).sum::<Result<f64, _>>()? / samples as f64;
        Ok(Fit {
            samples,
            r_squared: 1.0 - mean / variance.max(f64::MIN_POSITIVE),
            root_mean_square_error: mean.sqrt(),
        })
    }

    /// Cross-validation chooses the penalties, and whether the model has products of features.
    pub fn regress(&self) -> Result<Model, Error> {
        let (rows, features) = (self.targets.len(), self.samples.features());
        if rows < FOLDS || features > MAX_FEATURES {
            return Err(Error::Data(format!(
                "a regression takes at least {FOLDS} samples, of at most {MAX_FEATURES} features"
            )));
        }
        let mut order = Vec::from_iter(0..rows);
        order.shuffle(&mut ChaCha8Rng::seed_from_u64(1));
        let all = Vec::from_iter(self.samples.iter());
        let mut z = Array2::from_shape_fn(
            (rows, features + 1),
            |(i, j)| if j == 0 { 1.0 } else { all[order[i]][j - 1].into() },
        );
        // From a 1 and the features, to a 1 and standardised features.
        let mut standard = Array2::eye(features + 1);
        for (j, mut column) in z.columns_mut().into_iter().enumerate().skip(1) {
            let (mean, deviation) = (column.sum() / rows as f64, column.std(0.0));
            let gain = if deviation > 0.0 { deviation.recip() } else { 0.0 };
            (standard[(j, 0)], standard[(j, j)]) = (-mean * gain, gain);
            column.mapv_inplace(|value| (value - mean) * gain);
        }
        let all_terms = (features + 1) * (features + 2) / 2;
        let first_factors =
            if all_terms <= MAX_TERMS && rows * all_terms.pow(2) <= MAX_WORK { features + 1 } else { 1 };
        let terms = Vec::from_iter((0..first_factors).flat_map(|i| (i..=features).map(move |j| (i, j))));
        let mean = self.targets.iter().sum::<f64>() / rows as f64;
        let moments = |fold: usize| {
            let own = &order[fold * rows / FOLDS..(fold + 1) * rows / FOLDS];
            let (first, mut sum) = (fold * rows / FOLDS, Array2::zeros((terms.len() + 1, terms.len() + 1)));
            for (start, block) in (first..).step_by(1024).zip(own.chunks(1024)) {
                let design =
                    Array2::from_shape_fn((block.len(), terms.len() + 1), |(row, term)| match terms.get(term) {
                        Some(&(i, j)) => z[(start + row, i)] * z[(start + row, j)],
                        None => self.targets[block[row]] - mean,
                    });
                sum += &design.t().dot(&design);
            }
            sum
        };
        let weights = choose(&Vec::from_iter((0..FOLDS).map(moments)), features + 1);

        let mut form =
            Array2::<f64>::zeros((if weights.len() > features + 1 { features + 1 } else { 1 }, features + 1));
        terms.iter().zip(&weights).for_each(|(&term, &weight)| form[term] = weight);
        form[(0, 0)] += mean;
        let mut form = form.dot(&standard);
        if form.nrows() == 1 {
            form.slice_mut(s![.., 1..]).mapv_inplace(|weight| weight / 2.0);
        } else {
            let whole = standard.t().dot(&form);
            form = (&whole + &whole.t()) / 2.0;
        }
        let output = Output { task: Task::Values, unit: 0.0, offsets: Vec::new(), link: None, labels: Labels::Text };
        Polynomial { forms: vec![form], output, class_names: Vec::new() }.quantise(&self.samples)
    }
}

/// Each fold has the sums of the products of its terms, and last of its targets. So many terms are linear.
fn choose(folds: &[Array2<f64>], linear: usize) -> Array1<f64> {
    let (total, last) = (folds[1..].iter().fold(folds[0].clone(), |sum, own| sum + own), folds[0].nrows() - 1);
    let rests = Vec::from_iter(folds.iter().map(|own| &total - own));
    let penalties = |first: f64, second: Option<f64>| {
        let own = |term: usize| {
            if term == 0 {
                Some(1e-9)
            } else if term < linear {
                Some(first)
            } else {
                second
            }
        };
        Array1::from_iter((0..last).map_while(own))
    };
    let best = |candidates: [Array1<f64>; 5]| {
        let error = |penalties: &Array1<f64>, fold: &Array2<f64>, rest| {
            let (weights, count) = (solve(rest, penalties), penalties.len());
            let fitted = fold.slice(s![..count, ..count]).dot(&weights) - &fold.slice(s![last, ..count]) * 2.0;
            weights.dot(&fitted) + fold[(last, last)]
        };
        let scored = candidates
            .map(|own| (folds.iter().zip(&rests).map(|(fold, rest)| error(&own, fold, rest)).sum::<f64>(), own));
        scored.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).expect("there are five")
    };
    let (error, plain) = best(PENALTIES.map(|first| penalties(first, None)));
    let curved =
        (last > linear).then(|| best(PRODUCT_PENALTIES.map(|second| penalties(plain[1].min(second), Some(second)))));
    solve(&total, &curved.filter(|(own, _)| *own < WORTH_PRODUCTS * error).map_or(plain, |(_, own)| own))
}

/// The weights of the terms that have penalties, by conjugate gradients.
fn solve(moments: &Array2<f64>, penalties: &Array1<f64>) -> Array1<f64> {
    let count = penalties.len();
    let (gram, mut residual) = (
        moments.slice(s![..count, ..count]),
        moments.index_axis(Axis(0), moments.nrows() - 1).slice(s![..count]).to_owned(),
    );
    let (mut weights, mut direction, start) = (Array1::zeros(count), residual.clone(), residual.dot(&residual));
    for _ in 0..MOST_ITERATIONS {
        let size = residual.dot(&residual);
        if size <= 1e-14 * start {
            break;
        }
        let image = gram.dot(&direction) + penalties * &direction;
        let step = size / direction.dot(&image);
        weights.scaled_add(step, &direction);
        residual.scaled_add(-step, &image);
        direction = &residual + direction * (residual.dot(&residual) / size);
    }
    weights
}

#[test]
fn it_finds_a_plane_or_a_bowl_in_the_targets_units() {
    use rand::Rng;
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let points = Vec::from_iter((0..300).map(|_| [rng.gen_range(1000.0..1100.0), rng.gen_range(-0.01..0.01)]));
    for (curvature, hidden) in [(0.0, 2), (3.0, 0)] {
        let target = |&[a, b]: &[f32; 2]| {
            f64::from(5e4 + 20.0 * a + 1e4 * b + curvature * (a - 1040.0) * (a - 1e3 * b - 1060.0))
        };
        let targets = points.iter().map(|point| target(point) + rng.gen_range(-5.0..5.0)).collect();
        let mut data = Measurements::new(Samples::new(2, points.concat()).unwrap(), targets).unwrap();
        let (held, model) = (data.hold_out(100, 1).unwrap(), data.regress().unwrap());
        let fit = held.evaluate(&model).unwrap();
        assert!(fit.r_squared > 0.9998 && model.projection().len() == hidden, "{fit:?}");
    }
}
