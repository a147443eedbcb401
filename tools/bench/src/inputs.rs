//! Inputs with their expected results. Everything random comes from one fixed seed.

use anyhow::Result;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha20Rng;
use scotopic_learn::{Keygen, Model, Reference};
use scotopic_protocol::api::Output;
use scotopic_schemes::qf::{Bounds, Ciphertext, Function, FunctionKey, KeyOptions, KeySet, MasterKey, Matrix};
use scotopic_schemes::{Curve, oracle};

pub fn seeded() -> ChaCha20Rng {
    ChaCha20Rng::seed_from_u64(1)
}

/// Keys, and ciphertexts that are each decrypted with all of them in one request.
#[derive(Clone, Debug)]
pub struct Decryptions {
    pub set: KeySet,
    /// What the appliance gives of the results.
    pub output: Output,
    /// Each with its results, computed in the clear.
    pub cases: Vec<(Ciphertext, Vec<i64>)>,
}

/// The policy of a workload's keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timing {
    Variable,
    /// With a declared result bound of 2^`result_bits`.
    Constant {
        result_bits: u32,
    },
}

impl Timing {
    fn options(self, weight_bound: u32, result_bound: Option<u64>) -> KeyOptions {
        match self {
            Timing::Variable => KeyOptions { result_bound, ..KeyOptions::VARIABLE_TIME },
            Timing::Constant { result_bits } => KeyOptions {
                result_bound: Some(1 << result_bits),
                weight_bound: Some(weight_bound),
                constant_time: true,
            },
        }
    }
}

/// One key for each of a model's classes, from the master key of projected ciphertexts.
fn class_keys(model: &Model, projected: &MasterKey, timing: Timing) -> Result<Vec<FunctionKey>> {
    // Quantising puts the layer's largest weight at its bound, which is public.
    let largest = model.diagonals().iter().flatten().fold(0, |largest, weight| weight.unsigned_abs().max(largest));
    let options = timing.options(largest.try_into().unwrap_or(u32::MAX), Some(model.score_bound()));
    let key = |row: &Vec<i64>| projected.function_key_with(&Function::diagonal(row)?, options);
    Ok(model.diagonals().iter().map(key).collect::<Result<_, _>>()?)
}

impl Decryptions {
    /// The first `count` test images under the model `digits`, with every default, for their labels alone.
    pub fn labels(count: usize, public_projection: bool) -> Result<Decryptions> {
        let (model, images, mut rng) = (Reference::Digits.model(), Reference::Digits.test_set()?, seeded());
        let issued = model.issue_with(Keygen { public_projection, ..Keygen::default() }, &mut rng)?;
        let case = |(image, _)| Ok((issued.encryptor.encrypt_with(image, &mut rng)?, model.scores(image)?));
        let cases = images.samples().take(count).map(case).collect::<Result<_>>()?;
        Ok(Decryptions { set: issued.set.for_label(None)?, output: Output::Label, cases })
    }

    pub fn is_constant_time(&self) -> bool {
        self.set.keys.iter().any(|key| key.view().constant_time())
    }

    /// The first `count` test images, projected by the model's first layer.
    ///
    /// Encrypting P x under the projected set-up gives the very ciphertext that projecting gives,
    /// for a twentieth of the host's work.
    pub fn images(reference: Reference, count: usize, curve: Curve, timing: Timing) -> Result<Decryptions> {
        Decryptions::of_images(reference, count, curve, timing, false)
    }

    /// The same images, for the appliance to project.
    pub fn full_images(reference: Reference, count: usize) -> Result<Decryptions> {
        Decryptions::of_images(reference, count, Curve::PAPER, Timing::Variable, true)
    }

    fn of_images(reference: Reference, count: usize, curve: Curve, timing: Timing, full: bool) -> Result<Decryptions> {
        let (model, images, mut rng) = (reference.model(), reference.test_set()?, seeded());
        let projection = Matrix::from_rows(model.projection())?;
        let bound = model.input().bound.into();
        let bounds = Bounds { x: bound, y: bound };
        let master = MasterKey::generate_with(curve, projection.columns(), bounds, &mut rng)?;
        let projected = master.project(&projection)?;
        let public = if full { &master } else { &projected }.public_key();
        let case = |(image, _)| {
            let x = if full { model.schema().encode(image)? } else { model.hidden(image)? };
            Ok((public.encrypt_with(&x, &x, &mut rng)?, model.scores(image)?))
        };
        let cases = images.samples().take(count).map(case).collect::<Result<_>>()?;
        let projection = full.then(|| master.projection(&projection, false)).transpose()?;
        Ok(Decryptions {
            output: Output::Scores,
            set: KeySet { projection, keys: class_keys(&model, &projected, timing)?, is_unranked: false },
            cases,
        })
    }

    /// Results spread over eight times the range of a table of 2^`bits` entries, so that finding
    /// each needs one entry from anywhere in the table.
    pub(crate) fn table_samples(bits: u32) -> Result<Decryptions> {
        let (bound, mut rng) = (8 << bits, seeded());
        let master = MasterKey::generate_with(Curve::PAPER, 1, Bounds { x: 1, y: 1 }, &mut rng)?;
        let results: Vec<i64> = (0..16).map(|_| rng.gen_range(-bound..=bound)).collect();
        let key = |&result: &i64| master.variable_time_key(&Function::diagonal(&[result])?, Some(bound.unsigned_abs()));
        let keys = results.iter().map(key).collect::<Result<_, _>>()?;
        Ok(Decryptions {
            output: Output::Scores,
            set: KeySet { projection: None, keys, is_unranked: false },
            cases: vec![(master.public_key().encrypt_with(&[1], &[1], &mut rng)?, results)],
        })
    }

    /// One key whose result is among the largest of this many bits, and so among the last that a search finds.
    pub(crate) fn just_below(bits: u32) -> Result<Decryptions> {
        let (x, weight, mut rng) = (1 << (bits / 3), (1 << (bits - bits / 3 * 2)) - 1, seeded());
        let master = MasterKey::generate_with(Curve::PAPER, 1, Bounds { x: x as u64, y: x as u64 }, &mut rng)?;
        let keys = vec![master.variable_time_key(&Function::diagonal(&[weight])?, Some(1 << bits))?];
        let cases = vec![(master.public_key().encrypt_with(&[x], &[x], &mut rng)?, vec![weight * x * x])];
        Ok(Decryptions { output: Output::Scores, set: KeySet { projection: None, keys, is_unranked: false }, cases })
    }

    /// The mean magnitude of a result.
    pub fn mean_result(&self) -> f64 {
        let results = || self.cases.iter().flat_map(|(_, results)| results);
        results().map(|result| result.unsigned_abs() as f64).sum::<f64>() / results().count() as f64
    }
}

/// What a client is given of these results.
pub fn revealed(output: Output, results: &[i64]) -> Vec<i64> {
    match output {
        Output::Scores => results.into(),
        Output::Label => vec![Model::prediction(results) as i64],
    }
}

/// Which entries of F are drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Dense,
    Diagonal,
}

/// One ciphertext and its keys, with x, y and each F uniform in [-`bound`, `bound`].
#[derive(Clone, Copy, Debug)]
pub struct Uniform {
    pub shape: Shape,
    pub n: usize,
    pub bound: u16,
    pub keys: usize,
    pub timing: Timing,
}

impl Uniform {
    /// One variable-time key.
    pub const fn new(shape: Shape, n: usize, bound: u16) -> Uniform {
        Uniform { shape, n, bound, keys: 1, timing: Timing::Variable }
    }

    /// The paper's Table 3 gives only the result bound, so x, y and F get the largest common
    /// bound that keeps every result within it.
    pub fn within_bits(shape: Shape, n: usize, result_bits: u32) -> Uniform {
        let terms = match shape {
            Shape::Dense => n * n,
            Shape::Diagonal => n,
        };
        Uniform::new(shape, n, (f64::from(result_bits).exp2() / terms as f64).cbrt() as u16)
    }

    /// As [`Uniform::within_bits`], with a key that declares both bounds and runs in constant time.
    pub fn in_constant_time(shape: Shape, n: usize, result_bits: u32) -> Uniform {
        Uniform { timing: Timing::Constant { result_bits }, ..Uniform::within_bits(shape, n, result_bits) }
    }

    pub fn draw(self) -> Result<Decryptions> {
        let (bound, mut rng) = (i64::from(self.bound), seeded());
        let bounds = Bounds { x: self.bound.into(), y: self.bound.into() };
        let master = MasterKey::generate_with(Curve::PAPER, self.n, bounds, &mut rng)?;
        let vector = |rng: &mut ChaCha20Rng| (0..self.n).map(|_| rng.gen_range(-bound..=bound)).collect::<Vec<_>>();
        let (x, y) = (vector(&mut rng), vector(&mut rng));
        let ciphertext = master.public_key().encrypt_with(&x, &y, &mut rng)?;

        let (mut keys, mut results) = (Vec::new(), Vec::new());
        for _ in 0..self.keys {
            let function = match self.shape {
                Shape::Diagonal => Function::diagonal(&vector(&mut rng))?,
                Shape::Dense => {
                    let rows: Vec<_> = (0..self.n).map(|_| vector(&mut rng)).collect();
                    Function::dense(&Matrix::from_rows(&rows)?)?
                }
            };
            results.push(function.terms().map(|(i, j, weight)| i64::from(weight) * x[i] * y[j]).sum());
            keys.push(master.function_key_with(&function, self.timing.options(self.bound.into(), None))?);
        }
        Ok(Decryptions {
            output: Output::Scores,
            set: KeySet { projection: None, keys, is_unranked: false },
            cases: vec![(ciphertext, results)],
        })
    }
}

/// Independent pairings of random points.
#[derive(Clone, Debug)]
pub struct Pairings {
    /// A pairs file.
    pub file: Vec<u8>,
    /// Each pairing by arkworks.
    pub expected: Vec<Vec<u8>>,
}

impl Pairings {
    pub fn random(count: usize) -> Result<Pairings> {
        Pairings::on(Curve::PAPER, count)
    }

    pub fn on(curve: Curve, count: usize) -> Result<Pairings> {
        let file = oracle::random_pairs(curve, count, &mut seeded())?;
        Ok(Pairings { expected: oracle::pairings(&file)?, file })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn uniform_inputs_repeat_and_decrypt_to_their_results() {
        for shape in [Shape::Dense, Shape::Diagonal] {
            let setting = Uniform { keys: 2, ..Uniform::new(shape, 3, 175) };
            let Decryptions { set: KeySet { keys, .. }, cases, .. } = setting.draw().unwrap();
            assert_eq!(cases, setting.draw().unwrap().cases);
            let (ciphertext, results) = &cases[0];
            assert_ne!(results[0], results[1]);
            for (key, &result) in keys.iter().zip(results) {
                assert!(oracle::decrypts_to(key, ciphertext, result).unwrap());
            }
        }
    }

    #[test]
    fn a_setting_of_table_3_declares_its_bounds() {
        assert_eq!(Uniform::within_bits(Shape::Dense, 40, 33).bound, 175);
        let inputs = Uniform::in_constant_time(Shape::Diagonal, 8, 13).draw().unwrap();
        let key = inputs.set.keys[0].view();
        assert_eq!((key.constant_time(), key.weight_bound(), key.result_bound()), (true, Some(10), 8192));
    }

    #[test]
    fn encrypting_a_projected_vector_gives_the_projected_ciphertext() {
        let master = MasterKey::generate(Curve::PAPER, 3, Bounds { x: 4, y: 4 }).unwrap();
        let projection = Matrix::from_rows(&[[2, -1, 5], [0, 7, -3]]).unwrap();
        let (x, projected) = ([4, 0, 3], [23, -9]);
        let whole = master.public_key().encrypt_with(&x, &x, &mut seeded()).unwrap();
        let public = master.project(&projection).unwrap().public_key();
        let direct = public.encrypt_with(&projected, &projected, &mut seeded()).unwrap();
        assert_eq!(whole.project(&projection).unwrap(), direct);
    }
}
