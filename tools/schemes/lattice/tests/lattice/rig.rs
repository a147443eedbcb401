//! The scheme on a simulated fabric, with no appliance around it.

use std::rc::Rc;

use num_bigint::{BigUint, RandBigInt};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use scotopic_compute::{Accelerator, Error, Key, Request};
use scotopic_lattice::SCHEME;
use scotopic_lattice_host::{File, Kind, Label, polynomials};
use scotopic_simulated::{accelerator, finish};

pub fn rng(seed: u64) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(seed)
}

pub struct Rig {
    pub fabric: Accelerator,
    key: Option<Rc<Key>>,
    /// Of the last call.
    pub cycles: u64,
}

impl Rig {
    pub fn new(config: &str) -> Rig {
        Rig { fabric: accelerator(config), key: None, cycles: 0 }
    }

    pub fn load(&mut self, file: &[u8]) -> Result<(), Error> {
        self.key = Some(finish(&self.fabric, b"", |cores| SCHEME.load(cores, file.to_vec().into()).unwrap())?.into());
        Ok(())
    }

    pub fn call(&mut self, path: &str, files: &[&[u8]]) -> Result<Vec<u8>, Error> {
        let request = Request::new(self.key.clone(), files.concat());
        let before = self.fabric.counts().fabric_cycles;
        let reply = finish(&self.fabric, b"", |cores| SCHEME.compute(path, cores, request).unwrap());
        self.cycles = self.fabric.counts().fabric_cycles - before;
        reply
    }
}

pub fn parse(file: &[u8]) -> File<'_> {
    File::parse(file, Kind::of(file).unwrap()).unwrap()
}

pub fn read(file: &[u8]) -> Vec<Vec<BigUint>> {
    polynomials::read(&parse(file))
}

/// A file in which `coefficient` gives each one from q.
pub fn filled(label: Label, mut coefficient: impl FnMut(&BigUint) -> BigUint) -> Vec<u8> {
    let (q, degree) = (polynomials::modulus(&label.parameters), label.parameters.degree());
    let all = (0..label.kind.polynomials(&label.parameters)).map(|_| (0..degree).map(|_| coefficient(&q)).collect());
    polynomials::write(label, &Vec::from_iter(all)).unwrap()
}

/// Half of the coefficients are uniform, and the others lie at the edges of the two ranges of representatives.
pub fn mixed(label: Label, rng: &mut ChaCha8Rng) -> Vec<u8> {
    filled(label, |q| match rng.gen_range(0..10) {
        0 => BigUint::ZERO,
        1 => 1u8.into(),
        2 => q - 1u8,
        3 => q / 2u8,
        4 => (q / 2u8 + 1u8) % q,
        _ => rng.gen_biguint_below(q),
    })
}

/// Operands whose product has coefficients of the largest magnitude, of both signs.
pub fn extremes(label: Label) -> [Vec<u8>; 2] {
    [filled(label, |q| q / 2u8), filled(label, |q| (q / 2u8 + 1u8) % q)]
}

pub fn values(count: usize, t: u64, rng: &mut ChaCha8Rng) -> Vec<i64> {
    (0..count).map(|_| rng.gen_range(0..t as i64)).collect()
}
