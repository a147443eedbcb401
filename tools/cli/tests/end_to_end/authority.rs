//! Seeded keys and ciphertexts.

use rand::SeedableRng;
use rand_chacha::ChaCha20Rng;
use scotopic_schemes::Curve;
use scotopic_schemes::qf::{Bounds, Function, MasterKey};

pub struct Authority {
    pub master: MasterKey,
    pub rng: ChaCha20Rng,
}

impl Authority {
    pub fn new(curve: Curve, n: usize, seed: u64) -> Authority {
        let mut rng = ChaCha20Rng::seed_from_u64(seed);
        let master = MasterKey::generate_with(curve, n, Bounds { x: 1 << 54, y: 1 << 54 }, &mut rng).unwrap();
        Authority { master, rng }
    }

    pub fn encrypt(&mut self, x: &[i64], y: &[i64]) -> Vec<u8> {
        self.master.public_key().encrypt_with(x, y, &mut self.rng).unwrap().as_bytes().to_vec()
    }

    pub fn key(&self, function: &Function, result_bound: u64) -> Vec<u8> {
        self.master.variable_time_key(function, Some(result_bound)).unwrap().as_bytes().to_vec()
    }

    pub fn diagonal_key(&self, weights: &[i32], result_bound: u64) -> Vec<u8> {
        self.key(&Function::diagonal(weights).unwrap(), result_bound)
    }
}

/// What a key must reveal.
pub fn evaluate(function: &Function, x: &[i64], y: &[i64]) -> i64 {
    function.terms().map(|(i, j, weight)| i64::from(weight) * x[i] * y[j]).sum()
}

/// One ciphertext, and for each of `results` a key of this bound that takes it there.
pub fn with_results(curve: Curve, results: &[i64], result_bound: u64) -> (Vec<Vec<u8>>, Vec<u8>) {
    const RADIX: i64 = 1 << 28;
    let mut authority = Authority::new(curve, 2, 1);
    let key = |result: &i64| authority.diagonal_key(&[(result / RADIX) as i32, (result % RADIX) as i32], result_bound);
    (results.iter().map(key).collect(), authority.encrypt(&[1 << 14, -1], &[1 << 14, -1]))
}
