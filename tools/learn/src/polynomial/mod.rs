//! Scores that are polynomials of degree at most two, in floating point, and their rounding to a [`Model`].
//!
//! A larger bound on the scores buys precision, and costs an appliance a longer search. So bounds are tried from the
//! least on. Each is shared between the levels and the weights where the expected error is least.

mod levels;

use levels::{Levels, Spread, over_levels};
use ndarray::{Array1, Array2, Axis, s};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::form::{MAX_WEIGHT, monomial};
use crate::{Column, Error, Form, Input, Model, Output, Samples, Schema, Task};

/// Of the bound on scores. Below the first, a search is quicker than a pairing.
const SCORE_BITS: std::ops::RangeInclusive<u32> = 26..=44;
const LEVEL_BITS: std::ops::RangeInclusive<u32> = 4..=18;
/// Samples to try a rounding on, and mixtures of two. Those lie nearer the classes' borders than real samples do.
const MOST_SAMPLES: usize = 2000;
const MIXTURES: usize = 2000;
/// The share of both whose class may change, and the error of a score beside the scores' spread.
const SLIGHT_CHANGE: f64 = 0.002;
const SLIGHT_ERROR: f64 = 0.002;
/// A search grows long, so each so many bits of the bound double the error that is borne, up to the most.
const BITS_A_DOUBLING: f64 = 3.5;
const MOST_ERROR: f64 = 0.03;

pub struct Polynomial {
    /// For each score a symmetric S, over a 1 and the features. A linear model has only each S's first row.
    pub forms: Vec<Array2<f64>>,
    /// Its unit and its offsets are still to be chosen.
    pub output: Output,
    pub class_names: Vec<String>,
}

/// The score of each row by each form.
fn scores(forms: &[Array2<f64>], rows: &Array2<f64>) -> Array2<f64> {
    let mut scores = Array2::zeros((rows.nrows(), forms.len()));
    for (form, mut own) in forms.iter().zip(scores.columns_mut()) {
        own.assign(&match form.nrows() {
            1 => (rows.dot(&form.row(0)) * 2.0 - &rows.column(0) * form[(0, 0)]) * rows.column(0),
            _ => (rows.dot(form) * rows).sum_axis(Axis(1)),
        });
    }
    scores
}

/// Some of the samples, and then mixtures, each after a 1.
fn probes(all: &Array2<f64>, spreads: &[Spread]) -> Array2<f64> {
    let (mut rng, count) = (ChaCha8Rng::seed_from_u64(1), all.nrows().min(MOST_SAMPLES));
    let mut probes = Array2::ones((count + MIXTURES, 1 + all.ncols()));
    for (index, mut probe) in probes.slice_mut(s![.., 1..]).rows_mut().into_iter().enumerate() {
        let [first, second] = [(); 2].map(|()| all.row(rng.gen_range(0..all.nrows())));
        let (first, share) =
            if index < count { (all.row(index * all.nrows() / count), 0.0) } else { (first, rng.r#gen()) };
        for (feature, value) in probe.iter_mut().enumerate() {
            *value = spreads[feature].nearest(first[feature] + share * (second[feature] - first[feature]));
        }
    }
    probes
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values = Vec::from_iter(values);
    let middle = values.len() / 2;
    *values.select_nth_unstable_by(middle, f64::total_cmp).1
}

/// One choice of levels.
struct Plan {
    levels: Vec<Levels>,
    bias: u8,
    /// Of the forms over those levels: the bound on their scores, and their largest weight.
    bound: f64,
    heaviest: f64,
    /// The variance that rounding the features adds to a score, and that rounding weights at a scale of one adds.
    variances: [f64; 2],
}

impl Plan {
    fn ends(&self) -> Vec<[i32; 2]> {
        [[self.bias.into(); 2]].into_iter().chain(self.levels.iter().map(|own| own.ends)).collect()
    }

    /// What the weights are multiplied by. Their rounding needs a little room.
    fn scale(&self, bits: u32) -> f64 {
        0.97 * (f64::from(bits).exp2() / self.bound).min(MAX_WEIGHT as f64 / self.heaviest)
    }

    fn variance(&self, bits: u32) -> f64 {
        self.variances[0] + self.variances[1] / self.scale(bits).powi(2)
    }
}

impl Polynomial {
    /// The samples calibrate it, and give the model their columns.
    pub fn quantise(mut self, samples: &Samples) -> Result<Model, Error> {
        let coordinates = samples.features() + 1;
        let rows = self.forms.first().map_or(0, Array2::nrows);
        let is_sound = |form: &Array2<f64>| form.dim() == (rows, coordinates) && form.iter().all(|own| own.is_finite());
        if ![1, coordinates].contains(&rows) || !self.forms.iter().all(is_sound) {
            return Err(Error::Model("its weights must be finite, and fit its features".into()));
        }
        let values = samples.iter().flatten().map(|&value| f64::from(value)).collect();
        let all = Array2::from_shape_vec((samples.iter().len(), samples.features()), values).expect("they are whole");
        let flags = samples
            .columns()
            .iter()
            .flat_map(|own| (0..own.features()).map(move |i| i > 0 || matches!(own, Column::Category { .. })));
        let spreads = all.columns().into_iter().zip(flags.chain(std::iter::repeat(false)));
        let mut spreads = Vec::from_iter(spreads.map(|(values, is_flag)| Spread::of(values, is_flag)));
        Spread::widen_rare(&mut spreads);
        let probes = probes(&all, &spreads);
        let mut exact = scores(&self.forms, &probes);
        if self.output.task == Task::Values {
            let means = exact.mean_axis(Axis(0)).expect("there are probes");
            self.forms.iter_mut().zip(&means).for_each(|(form, mean)| form[(0, 0)] -= mean);
            (exact, self.output.offsets) = (exact - &means, means.to_vec());
        }
        let slopes = self.slopes(&probes);
        let plans = Vec::from_iter(LEVEL_BITS.map(|bits| self.plan(&spreads, bits, &slopes)));

        let mut best: Option<(f64, Model)> = None;
        for bits in SCORE_BITS.step_by(2) {
            let plan =
                plans.iter().min_by(|a, b| a.variance(bits).total_cmp(&b.variance(bits))).expect("there are some");
            let (model, found) = self.round(plan, bits, samples, &probes)?;
            let loss = self.loss(&exact, &found, bits);
            // A larger bound must be worth its search.
            best = best.filter(|(least, _)| *least <= 1.25 * loss && loss > 1.0).or(Some((loss, model)));
            if loss <= 1.0 {
                break;
            }
        }
        Ok(best.expect("a bound was tried").1)
    }

    /// For each feature, the mean square of a score's slope.
    fn slopes(&self, probes: &Array2<f64>) -> Array1<f64> {
        let some = probes.slice(s![..;8, ..]);
        let of = |form: &Array2<f64>| match form.nrows() {
            1 => form.row(0).pow2(),
            _ => some.dot(form).pow2().mean_axis(Axis(0)).expect("there are probes"),
        };
        self.forms.iter().map(of).fold(Array1::zeros(probes.ncols()), |sum, own| sum + own) * 4.0
            / self.forms.len() as f64
    }

    fn plan(&self, spreads: &[Spread], bits: u32, slopes: &Array1<f64>) -> Plan {
        // Beyond the samples a square grows fast, and so would the bound.
        let is_linear = self.forms[0].nrows() == 1;
        let levels = Vec::from_iter(spreads.iter().map(|own| own.levels(bits, if is_linear { 1.0 } else { 0.4 })));
        let power = levels.iter().map(|own| own.power).sum::<f64>();
        let bias = if is_linear { 1.0 } else { (power / levels.len() as f64).sqrt().clamp(1.0, 255.0).round() };
        let rounded = levels.iter().zip(slopes.iter().skip(1)).filter(|(own, _)| !own.is_exact);
        let variances = [
            rounded.map(|(own, slope)| slope * own.step().powi(2) / 12.0).sum(),
            if is_linear { power / 3.0 } else { (power + bias * bias).powi(2) / 6.0 },
        ];
        let mut plan = Plan { levels, bias: bias as u8, bound: 1e-100, heaviest: 1e-100, variances };
        let ends = plan.ends();
        for form in &self.forms {
            let (mut low, mut high) = (0.0, 0.0);
            for ((i, j), weight) in over_levels(form, &plan.levels, bias).indexed_iter().filter(|((i, j), _)| i <= j) {
                let [a, b] = monomial(&ends, i, j).map(|end| end as f64 * weight);
                (low, high, plan.heaviest) = (low + a.min(b), high + a.max(b), plan.heaviest.max(weight.abs()));
            }
            plan.bound = plan.bound.max(f64::max(-low, high));
        }
        plan
    }

    /// With the model's real scores of the probes, less their offsets.
    fn round(
        &self,
        plan: &Plan,
        bits: u32,
        samples: &Samples,
        probes: &Array2<f64>,
    ) -> Result<(Model, Array2<f64>), Error> {
        let (ranges, levels) = plan.levels.iter().map(|own| (own.range, own.ends)).unzip();
        let input = Input { ranges, levels, ..Input::bytes(plan.bias, plan.bias) }.described_by(samples);
        let level = |((_, column), &value): ((usize, usize), &f64)| match column {
            0 => plan.bias.into(),
            _ => input.level(column - 1, value as f32) as f64,
        };
        let x = Array2::from_shape_vec(probes.dim(), probes.indexed_iter().map(level).collect())
            .expect("it has that shape");
        let (scale, bias) = (plan.scale(bits), f64::from(plan.bias));
        let scaled = Vec::from_iter(self.forms.iter().map(|form| over_levels(form, &plan.levels, bias) * scale));
        let mut rounded = Vec::from_iter(scaled.iter().map(Array2::round));
        // The constant takes up the mean of the other weights' errors. In a linear form, an odd one saves a unit.
        let mut found = scores(&rounded, &x);
        let errors = (scores(&scaled, &x) - &found).mean_axis(Axis(0)).expect("there are probes") / (bias * bias);
        for ((form, error), mut own) in rounded.iter_mut().zip(errors).zip(found.columns_mut()) {
            let wanted = form[(0, 0)] + error;
            let constant = if form.nrows() == 1 { 2.0 * (wanted / 2.0).floor() + 1.0 } else { wanted.round() };
            own += (constant - form[(0, 0)]) * bias * bias;
            form[(0, 0)] = constant;
        }
        let upper = |form: &Array2<f64>| {
            Form((0..form.nrows()).map(|i| form.slice(s![i, i..]).iter().map(|&own| own as i64).collect()).collect())
        };
        let schema = Schema::new(samples.features(), input, self.class_names.clone())?;
        let schema = schema.with_output(Some(Output { unit: scale.recip(), ..self.output.clone() }))?;
        Ok((Model::of_forms(schema, rounded.iter().map(upper).collect())?, found / scale))
    }

    /// Up to 1 is slight.
    fn loss(&self, exact: &Array2<f64>, found: &Array2<f64>, bits: u32) -> f64 {
        let (task, doublings) = (self.output.task, f64::from(bits - SCORE_BITS.start()) / BITS_A_DOUBLING);
        let borne = MOST_ERROR.min(SLIGHT_ERROR * doublings.exp2());
        let pairs = exact.rows().into_iter().zip(found.rows());
        let changed = pairs.filter(|(exact, found)| task.class(&exact.to_vec()) != task.class(&found.to_vec())).count();
        let errors = exact.columns().into_iter().zip(found.columns()).map(|(exact, found)| {
            let (middle, errors) = (median(exact.iter().copied()), &found - &exact);
            let spread = median(exact.iter().map(|own| (own - middle).abs()));
            let spread = if spread > 0.0 { spread } else { exact.std(0.0) };
            if spread > 0.0 { median(errors.iter().map(|own| own.abs())) / spread } else { 0.0 }
        });
        errors.fold(changed as f64 / exact.nrows() as f64 / SLIGHT_CHANGE, |most, own| most.max(own / borne))
    }
}
