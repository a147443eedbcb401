//! Things to send, computed with arkworks and plain sums.

use std::io::Write;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use scotopic_quadratic::table::{MAX_FINGERPRINT_BITS, Table};
use scotopic_schemes::Curve;
use scotopic_schemes::qf::{Bounds, Function, MasterKey};

pub fn rng() -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(1)
}

/// A ciphertext, diagonal keys for it, and their results as a reply gives them.
pub struct Sample {
    pub ciphertext: Vec<u8>,
    pub keys: Vec<Vec<u8>>,
    pub results: Vec<String>,
}

impl Sample {
    pub fn new(n: usize, keys: usize) -> Sample {
        let mut rng = rng();
        let master = MasterKey::generate_with(Curve::PAPER, n, Bounds { x: 9, y: 9 }, &mut rng).unwrap();
        let mut vectors = (0..=keys).map(|_| (0..n).map(|_| rng.gen_range(-9..=9)).collect::<Vec<i64>>());
        let (x, weights) = (vectors.next().unwrap(), vectors.collect::<Vec<_>>());
        let key = |weights| master.variable_time_key(&Function::diagonal(weights).unwrap(), None).unwrap();
        let result = |weights: &Vec<i64>| weights.iter().zip(&x).map(|(weight, x)| weight * x * x).sum::<i64>();
        Sample {
            ciphertext: master.public_key().encrypt_with(&x, &x, &mut rng).unwrap().as_bytes().into(),
            keys: weights.iter().map(|weights| key(weights).as_bytes().into()).collect(),
            results: weights.iter().map(|weights| result(weights).to_string()).collect(),
        }
    }
}

/// A table file, computed with arkworks.
pub fn table_file(bits: u32) -> Vec<u8> {
    let mut table = Table::new(Curve::PAPER.name(), bits, MAX_FINGERPRINT_BITS).unwrap();
    let insert = |first: u32, batch: &[u64]| {
        (first..).zip(batch).try_for_each(|(index, &fingerprint)| table.insert(index, fingerprint).map(drop))
    };
    scotopic_schemes::table::fingerprints(Curve::PAPER, 1 << bits, insert).unwrap();
    let mut file = Vec::new();
    table.write(|bytes| file.write_all(bytes)).unwrap();
    file
}
