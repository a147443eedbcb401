//! The values that a layer's weights are rounded to.

use ndarray::Array2;

/// The multiples of `step`, up to `bound` of them either way.
#[derive(Clone, Copy)]
pub(crate) struct Grid {
    pub step: f32,
    pub bound: f32,
}

impl Grid {
    /// The one that changes the layer least. It may cut off the largest weights.
    pub fn fitting(layer: &Array2<f32>, bound: u16) -> Grid {
        let (largest, bound) = (layer.fold(1e-20, |most: f32, weight| most.max(weight.abs())), f32::from(bound));
        let grids = (0..24).map(|cut| Grid { step: largest / bound * 0.92f32.powi(cut), bound });
        let error = |grid: Grid| layer.fold(0.0, |sum, &weight| sum + (grid.round(weight) - weight).powi(2));
        grids.map(|grid| (error(grid), grid)).min_by(|a, b| a.0.total_cmp(&b.0)).expect("there are some").1
    }

    /// The whole number of steps.
    pub fn level(self, weight: f32) -> f32 {
        // Adding this leaves no bits below the point, and is far quicker than `round`.
        const WHOLE: f32 = (3 << 22) as f32;
        (weight / self.step).clamp(-self.bound, self.bound) + WHOLE - WHOLE
    }

    pub fn round(self, weight: f32) -> f32 {
        self.level(weight) * self.step
    }

    /// Keeps a weight from drifting so far beyond the ends that it could never come back.
    pub fn confine(self, weight: f32) -> f32 {
        let limit = (self.bound + 0.49) * self.step;
        weight.max(-limit).min(limit)
    }
}

#[test]
fn one_large_weight_is_cut_off_to_keep_the_many_small_ones() {
    let layer = Array2::from_shape_fn((1, 3000), |(_, i)| if i == 0 { 5.0 } else { [-1.0, 0.0, 1.0][i % 3] });
    let grid = Grid::fitting(&layer, 2);
    assert_eq!([5.0, -1.0, 0.0, 1.0].map(|weight| grid.level(weight)), [2.0, -1.0, 0.0, 1.0]);
}
