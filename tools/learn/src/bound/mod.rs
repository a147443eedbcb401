//! A bound on a model's scores that holds for every input.
//!
//! With each level written as `bound (1 + z) / 2`, four times a score is the quadratic form `z' M' D M z` on the cube
//! `|z[i]| <= 1`. [`Ascent`] solves its semidefinite relaxation in floating point, [`dual`] turns the solution into a
//! certificate, and [`certificate`] checks that in integers. Only the check and [`interval`] are trusted.

mod ascent;
mod certificate;
mod dual;
pub(crate) mod interval;

pub(crate) use ascent::Ascent;

use crate::Input;

/// The rank of the relaxation's solution.
const RANK: usize = 16;
/// A form gets this many sweeps at a time, and no more once they gain less than `SETTLED`.
const SWEEPS: usize = 12;
const ROUNDS: usize = 40;
const SETTLED: f64 = 2e-5;

/// M, row by row: twice the hidden units are M z, where z[0] is 1.
fn centred(input: &Input, projection: &[Vec<i64>]) -> Vec<Vec<i64>> {
    let row = |weights: &Vec<i64>| {
        let mut row = Vec::from_iter(weights.iter().map(|weight| weight * i64::from(input.bound)));
        row[0] = 2 * weights[0] * i64::from(input.bias) + row[1..].iter().sum::<i64>();
        row
    };
    projection.iter().map(row).collect()
}

/// The values over their largest magnitude, so that no product leaves an `f32`; and that magnitude.
fn normalised(values: impl Iterator<Item = i64> + Clone) -> (Vec<f32>, f64) {
    let largest = values.clone().fold(1.0, |largest: f64, value| largest.max((value as f64).abs()));
    (values.map(|value| (value as f64 / largest) as f32).collect(), largest)
}

/// A class's score, or its negative.
struct Form {
    weights: Vec<i64>,
    ascent: Ascent<RANK>,
    /// Of the relaxation so far, as a score.
    value: f64,
}

impl Form {
    fn ascend(&mut self, (columns, unit): &(Vec<f32>, f64)) {
        let (weights, largest) = normalised(self.weights.iter().copied());
        self.value = f64::from(self.ascent.climb(columns, &weights, SWEEPS)) * unit * unit * largest / 4.0;
    }
}

/// No score has a greater magnitude. The model must have passed [`interval::bound`].
pub(crate) fn certified(input: &Input, projection: &[Vec<i64>], diagonals: &[Vec<i64>]) -> u64 {
    let squares = interval::squares(input, projection).expect("the model was checked");
    let matrix = centred(input, projection);
    let coordinates = matrix[0].len();
    let columns = normalised((0..coordinates).flat_map(|i| matrix.iter().map(move |row| row[i])));
    let form = |row: &Vec<i64>, sign: i64| {
        let weights = row.iter().map(|weight| sign * weight).collect();
        let mut form = Form { weights, ascent: Ascent::new(coordinates), value: 0.0 };
        form.ascend(&columns);
        form
    };
    let mut forms = Vec::from_iter(diagonals.iter().flat_map(|row| [form(row, 1), form(row, -1)]));
    forms.sort_by(|a, b| b.value.total_cmp(&a.value));

    // Only the largest forms need a close certificate. For the others, any that is below those will do.
    forms.into_iter().fold(0, |bound, mut form| {
        let [plain, _] = interval::parts(&form.weights, squares.iter().copied()).expect("the model was checked");
        let plain = plain.unsigned_abs();
        if plain <= bound {
            return bound;
        }
        let prove = |form: &Form, aims: &mut dyn Iterator<Item = f64>| {
            dual::propose(&matrix, &form.weights, form.ascent.multipliers(), aims)?.check(&matrix, &form.weights)
        };
        for round in 1..ROUNDS {
            let (before, aim) = (form.value, 0.9999 * bound as f64);
            let is_due = round.is_power_of_two() && before < aim;
            if is_due && prove(&form, &mut [aim].into_iter()).is_some_and(|proved| proved <= bound) {
                return bound;
            }
            form.ascend(&columns);
            if form.value - before <= SETTLED * before {
                break;
            }
        }
        let gaps = (0..48).map(|step| 1e-3 * 1.4f64.powi(step));
        let mut aims = gaps.map(|gap| form.value.max(1.0) * (1.0 + gap)).take_while(|&aim| aim < plain as f64);
        bound.max(prove(&form, &mut aims).map_or(plain, |proved| proved.min(plain)))
    })
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use crate::{Input, Model, Reference};

    fn matrix(rng: &mut ChaCha8Rng, rows: usize, columns: usize, most: i64) -> Vec<Vec<i64>> {
        (0..rows).map(|_| (0..columns).map(|_| rng.gen_range(-most..=most)).collect()).collect()
    }

    fn largest_by_brute_force(model: &Model) -> u64 {
        let (levels, features) = (u32::from(model.input().bound) + 1, model.schema().features() as u32);
        let byte = |index: u32, place| (index / levels.pow(place) % levels * 256).div_ceil(levels) as f32;
        let sample = |index| Vec::from_iter((0..features).map(|place| byte(index, place)));
        let scores = (0..levels.pow(features)).flat_map(|index| model.scores(&sample(index)).unwrap());
        scores.map(i64::unsigned_abs).max().unwrap()
    }

    #[test]
    fn no_input_exceeds_the_bound_and_the_largest_comes_close() {
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        let mut ratios = Vec::new();
        for case in 0..600 {
            let (bound, features) = [(1, 9), (2, 5), (3, 4), (15, 2), (255, 1)][case % 5];
            let (hidden, input) = (rng.gen_range(1..12), Input::bytes(bound, rng.gen_range(0..=bound)));
            let (first, second) = [(1, 1), (8, 8), (4000, 1000), (1 << 19, 3), (3, 1 << 30), (9, 9)][case % 6];
            let mut projection = matrix(&mut rng, hidden, features + 1, first);
            if case % 7 == 0 {
                projection[0] = projection[hidden - 1].clone();
                projection.iter_mut().for_each(|row| row[1] = 0);
            }
            let model = Model::new(input, projection, matrix(&mut rng, 1 + case % 3, hidden, second)).unwrap();
            let (largest, bound) = (largest_by_brute_force(&model), model.score_bound());
            assert!(largest <= bound && bound <= model.interval_bound(), "{largest}: {model:?}");
            ratios.push(bound.max(1) as f64 / largest.max(1) as f64);
        }
        ratios.sort_by(f64::total_cmp);
        assert!(ratios[300] < 1.02 && ratios[570] < 1.3, "{ratios:?}");
    }

    /// Moves one pixel at a time to whichever end raises the magnitude of the class's score.
    fn climbed(model: &Model, class: usize, sign: i64, rng: &mut ChaCha8Rng) -> u64 {
        let top = i64::from(model.input().bound);
        let mut sample = Vec::from_iter((0..model.schema().features()).map(|_| 255.0 * f32::from(rng.r#gen::<bool>())));
        let mut hidden = model.hidden(&sample).unwrap();
        let score =
            |hidden: &[i64]| sign * hidden.iter().zip(&model.diagonals()[class]).map(|(h, d)| d * h * h).sum::<i64>();
        for pixel in (0..sample.len()).cycle().take(10 * sample.len()) {
            let change = if sample[pixel] == 0.0 { top } else { -top };
            let moved =
                Vec::from_iter(hidden.iter().zip(model.projection()).map(|(h, row)| h + change * row[pixel + 1]));
            if score(&moved) > score(&hidden) {
                (hidden, sample[pixel]) = (moved, 255.0 - sample[pixel]);
            }
        }
        model.scores(&sample).unwrap()[class].unsigned_abs()
    }

    #[test]
    fn some_image_nearly_reaches_each_built_in_models_bound() {
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        for reference in Reference::ALL {
            let model = reference.model();
            let reached =
                (0..60).map(|start| climbed(&model, start % 10, [1, -1][start / 30], &mut rng)).max().unwrap();
            let bound = model.score_bound();
            assert!(reached <= bound && 3 * reached > 2 * bound, "{reference:?}: {reached} of {bound}");
        }
    }
}
