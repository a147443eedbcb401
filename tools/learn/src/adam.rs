//! Adam with decoupled weight decay, for one layer.

use ndarray::{Array2, Zip};

pub(crate) struct AdamW {
    mean: Array2<f32>,
    variance: Array2<f32>,
    steps: i32,
}

impl AdamW {
    const BETA: [f32; 2] = [0.9, 0.999];
    const EPSILON: f32 = 1e-8;

    pub fn new(shape: (usize, usize)) -> Self {
        Self { mean: Array2::zeros(shape), variance: Array2::zeros(shape), steps: 0 }
    }

    pub fn step(&mut self, layer: &mut Array2<f32>, gradient: &Array2<f32>, rate: f32, decay: f32) {
        self.steps = self.steps.saturating_add(1);
        let [first, second] = Self::BETA;
        let [unbias_mean, unbias_variance] = Self::BETA.map(|beta| 1.0 / (1.0 - beta.powi(self.steps)));
        Zip::from(layer).and(gradient).and(&mut self.mean).and(&mut self.variance).for_each(
            |weight, &slope, mean, variance| {
                // A feature that is nearly always zero would let its moments decay to subnormals.
                let slope = slope + 1e-15;
                *mean = first * *mean + (1.0 - first) * slope;
                *variance = second * *variance + (1.0 - second) * slope * slope;
                let spread = (*variance * unbias_variance).sqrt() + Self::EPSILON;
                *weight -= rate * (*mean * unbias_mean / spread + decay * *weight);
            },
        );
    }
}
