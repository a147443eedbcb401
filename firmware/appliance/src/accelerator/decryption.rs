//! A decryption, a slice at a time.

use alloc::rc::Rc;
use alloc::vec::Vec;

use scotopic_check::words::FP12;
use scotopic_protocol::limits::{MAX_KEYS, within};
use scotopic_protocol::{CiphertextView, Counts};
use zeroize::Zeroizing;

use super::curve::{find, of_file};
use crate::dlog::{Masked, Searches, Solver, Sweeps};
use crate::fabric::Fabric;
use crate::qf::{self, Timing};
use crate::{Accelerator, Error, FunctionKey};

/// What a decryption keeps between its slices. Each must be given the same keys and ciphertext.
pub struct Decryption {
    solver: Rc<Solver>,
    logarithms: Logarithms,
    /// The keys' elements of GT, once it has paused.
    elements: Zeroizing<Vec<u64>>,
    /// How many of those are known.
    evaluated: usize,
    steps: u64,
}

enum Logarithms {
    Variable(Searches),
    Constant(Sweeps),
}

/// One for each key.
pub enum Results {
    Variable(Vec<i64>),
    /// A result that is not found is no error here.
    Constant(Vec<Masked>),
}

/// The results of a constant-time decryption.
#[derive(Debug)]
pub struct Sealed {
    pub results: Vec<Masked>,
    /// The request's counts, predicted from public values alone.
    pub estimate: Counts,
}

impl Decryption {
    /// The most giant steps that it can take.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    pub fn timing(&self) -> Timing {
        match self.logarithms {
            Logarithms::Variable(_) => Timing::Variable,
            Logarithms::Constant(_) => Timing::Constant,
        }
    }
}

impl<F: Fabric> Accelerator<F> {
    /// The refusals of a decryption that need neither the cores nor a table.
    pub fn admit(&mut self, keys: &[&FunctionKey], ciphertext: &CiphertextView) -> Result<(), Error> {
        within("the number of keys", keys.len(), 1, MAX_KEYS)?;
        of_file(&mut self.curves, ciphertext.header())?;
        (1..).zip(keys).try_for_each(|(number, key)| key.admit(number, ciphertext))
    }

    /// The curve must have a table. No refusal here depends on a ciphertext.
    pub fn start_decryption(
        &mut self,
        curve: &str,
        keys: &[&FunctionKey],
        timing: Timing,
    ) -> Result<Decryption, Error> {
        let curve = find(&mut self.curves, curve)?;
        let solver = curve.solver.clone().ok_or_else(|| curve.no_table())?;
        let bounds = keys.iter().map(|key| key.result_bound());
        let steps = bounds.clone().map(|bound| solver.steps(bound)).sum();
        let logarithms = match timing {
            Timing::Variable => Logarithms::Variable(solver.searches(bounds)),
            Timing::Constant => {
                (1..).zip(bounds.clone()).try_for_each(|(key, bound)| solver.check_sweep(key, bound))?;
                Logarithms::Constant(solver.sweeps(bounds))
            }
        };
        Ok(Decryption { solver, logarithms, elements: Zeroizing::default(), evaluated: 0, steps })
    }

    /// Runs one slice, for keys and a ciphertext that have been [admitted](Self::admit). In constant
    /// time its jobs, instructions and number of probes depend on public values alone, and so does
    /// any refusal.
    pub fn continue_decryption(
        &mut self,
        decryption: &mut Decryption,
        keys: &[&FunctionKey],
        ciphertext: &CiphertextView,
    ) -> Result<Option<Results>, Error> {
        let (curve, timing) = (of_file(&mut self.curves, ciphertext.header())?, decryption.timing());
        let powers = curve.powers.as_ref().ok_or_else(|| curve.no_table())?;
        let Decryption { solver, logarithms, elements: saved, evaluated, .. } = decryption;
        self.device.with(&curve.pack, |job| {
            let words = keys.len() * FP12;
            let elements = if saved.is_empty() { job.memory.shared(words)? } else { job.memory.stage(saved)? };
            if *evaluated < keys.len() {
                *evaluated += qf::evaluate(job, &keys[*evaluated..], ciphertext, timing, elements + *evaluated * FP12)?;
            }
            let results = match logarithms {
                _ if *evaluated < keys.len() => None,
                Logarithms::Constant(sweeps) => solver.sweep(job, powers, elements, sweeps)?.map(Results::Constant),
                Logarithms::Variable(searches) => {
                    solver.search(job, powers, elements, searches)?.map(|found| all(solver, keys, found)).transpose()?
                }
            };
            if results.is_none() {
                *saved = job.fetch(elements, words)?.into();
            }
            Ok(results)
        })
    }

    /// The last slice's counts, predicted from its schedule.
    pub fn estimate(&self) -> Counts {
        self.device.meter.estimate()
    }

    /// One result for each key, in variable time.
    pub fn decrypt(&mut self, keys: &[&FunctionKey], ciphertext: &CiphertextView) -> Result<Vec<i64>, Error> {
        match self.decrypt_whole(keys, ciphertext, Timing::Variable)?.0 {
            Results::Variable(results) => Ok(results),
            Results::Constant(_) => unreachable!("it started in variable time"),
        }
    }

    pub fn decrypt_constant_time(
        &mut self,
        keys: &[&FunctionKey],
        ciphertext: &CiphertextView,
    ) -> Result<Sealed, Error> {
        match self.decrypt_whole(keys, ciphertext, Timing::Constant)? {
            (Results::Constant(results), estimate) => Ok(Sealed { results, estimate }),
            (Results::Variable(_), _) => unreachable!("it started in constant time"),
        }
    }

    fn decrypt_whole(
        &mut self,
        keys: &[&FunctionKey],
        ciphertext: &CiphertextView,
        timing: Timing,
    ) -> Result<(Results, Counts), Error> {
        self.admit(keys, ciphertext)?;
        let (mut decryption, mut estimate) =
            (self.start_decryption(ciphertext.header().curve, keys, timing)?, Counts::ZERO);
        self.run_to_end(|accelerator| {
            let results = accelerator.continue_decryption(&mut decryption, keys, ciphertext)?;
            estimate = estimate + accelerator.estimate();
            Ok(results.map(|results| (results, estimate)))
        })
    }
}

/// Refuses for the first key that has no result.
fn all(solver: &Solver, keys: &[&FunctionKey], found: Vec<Option<i64>>) -> Result<Results, Error> {
    let missing = |key, bound| solver.check_reach(key, bound).err().unwrap_or(Error::NotFound { key, bound });
    let each = (1..).zip(keys).zip(found);
    let results = each.map(|((number, key), result)| result.ok_or_else(|| missing(number, key.result_bound())));
    results.collect::<Result<_, _>>().map(Results::Variable)
}
