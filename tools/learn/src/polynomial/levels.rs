//! The levels to which a polynomial's features are rounded.

use ndarray::{Array1, Array2, ArrayView1};

/// What the calibration shows of a feature.
pub struct Spread {
    low: f64,
    high: f64,
    mean: f64,
    variance: f64,
    is_whole: bool,
    /// Whether it takes only its two ends, each often; or else is a count that is nearly always zero.
    is_binary: bool,
    is_rare: bool,
}

/// So many of each value show that a feature has only two.
const OFTEN: usize = 10;
/// A count that is zero in all but this share of the samples may reach so many times what was seen.
const RARE_SHARE: f64 = 0.1;
const RARE_REACH: f64 = 16.0;

/// A feature's range, and the levels of its ends.
#[derive(Clone, Copy)]
pub struct Levels {
    pub range: [f32; 2],
    pub ends: [i32; 2],
    /// Whether no value is rounded.
    pub is_exact: bool,
    /// The mean of a level's square.
    pub power: f64,
}

impl Spread {
    /// `is_flag` says that it can only be 0 or 1.
    pub fn of(values: ArrayView1<f64>, is_flag: bool) -> Spread {
        let [low, high] = [f64::min, f64::max].map(|choose| values.fold(values[0], |end, &value| choose(end, value)));
        let is_whole = values.iter().all(|value| value.fract() == 0.0);
        let [lowest, highest] = [low, high].map(|end| values.iter().filter(|&&value| value == end).count());
        let is_binary = is_flag || lowest + highest == values.len() && lowest.min(highest) >= OFTEN;
        let is_rare =
            !is_binary && is_whole && low == 0.0 && (values.len() - lowest) as f64 <= RARE_SHARE * values.len() as f64;
        let [low, high] = if is_flag { [0.0, 1.0] } else { [low, high] };
        Spread {
            low,
            high,
            mean: values.sum() / values.len() as f64,
            variance: values.var(0.0),
            is_whole,
            is_binary,
            is_rare,
        }
    }

    /// A rare count shows little of its range, so it gets that of a typical count, as a pixel at a picture's edge should.
    pub fn widen_rare(all: &mut [Spread]) {
        let counts = all.iter().filter(|own| own.is_whole && own.low == 0.0 && !own.is_binary);
        let mut highs = Vec::from_iter(counts.map(|own| own.high));
        highs.sort_by(f64::total_cmp);
        for own in all.iter_mut().filter(|own| own.is_rare) {
            own.high = highs[highs.len() / 2].clamp(own.high, RARE_REACH * own.high.max(1.0));
        }
    }

    /// The nearest value that the feature can have.
    pub fn nearest(&self, value: f64) -> f64 {
        match (self.is_binary, self.is_whole) {
            (true, _) if 2.0 * value < self.low + self.high => self.low,
            (true, _) => self.high,
            (_, true) => value.round(),
            _ => f64::from(value as f32),
        }
    }

    /// About 2^`bits` of them, with level 0 near the mean. Later values may lie beyond those seen by `margin` times
    /// their span, unless there are only two, or they are counts that would be negative.
    pub fn levels(&self, bits: u32, margin: f64) -> Levels {
        let Spread { low, high, mean, variance, is_whole, .. } = *self;
        if self.is_binary {
            return Levels {
                range: [low as f32, high as f32],
                ends: [0, 1],
                is_exact: true,
                power: (mean - low) / (high - low),
            };
        }
        let span = if high > low { high - low } else { low.abs().max(1.0) / margin };
        let low = if is_whole && low == 0.0 { 0.0 } else { low - margin * span };
        let high = high + margin * span;
        let step = (high - low) / f64::from(bits).exp2();
        let is_exact = is_whole && step <= 1.0;
        let (step, zero) = if is_exact { (1.0, mean.round()) } else { (step, mean) };
        let ends = [((low - zero) / step).floor(), ((high - zero) / step).ceil()];
        let power = (variance + (mean - zero).powi(2)) / step.powi(2);
        Levels { range: ends.map(|end| (zero + end * step) as f32), ends: ends.map(|end| end as i32), is_exact, power }
    }
}

impl Levels {
    pub fn step(&self) -> f64 {
        (f64::from(self.range[1]) - f64::from(self.range[0])) / f64::from(self.ends[1] - self.ends[0])
    }

    /// The value of level 0.
    pub fn zero(&self) -> f64 {
        f64::from(self.range[0]) - f64::from(self.ends[0]) * self.step()
    }
}

/// A form over a 1 and the features, as one over the bias and their levels.
pub fn over_levels(form: &Array2<f64>, levels: &[Levels], bias: f64) -> Array2<f64> {
    let zeros = Array1::from_iter([1.0].into_iter().chain(levels.iter().map(Levels::zero)));
    let steps = Array1::from_iter([bias.recip()].into_iter().chain(levels.iter().map(Levels::step)));
    let mut moved = form.clone();
    if form.nrows() == 1 {
        moved[(0, 0)] = 2.0 * form.row(0).dot(&zeros) - form[(0, 0)];
    } else {
        let slopes = form.dot(&zeros);
        moved.row_mut(0).assign(&slopes);
        moved.column_mut(0).assign(&slopes);
        moved[(0, 0)] = slopes.dot(&zeros);
    }
    moved.indexed_iter_mut().for_each(|((i, j), weight)| *weight *= steps[i] * steps[j]);
    // A level of 0 or 1 is its own square, so weights that would cancel do so before they are rounded.
    for i in (1..moved.nrows()).filter(|&i| levels[i - 1].ends == [0, 1]) {
        moved[(i, i)] += 2.0 * bias * moved[(0, i)];
        (moved[(0, i)], moved[(i, 0)]) = (0.0, 0.0);
    }
    moved
}
