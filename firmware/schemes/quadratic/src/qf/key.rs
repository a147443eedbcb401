//! A function key, with all that can be computed before a ciphertext arrives.

use alloc::rc::Rc;
use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;

use scotopic_check::words::{G2, G2_VERDICT, LINE};
use scotopic_check::{CheckedPack, FIRST_ARGUMENT, Kernel};
use scotopic_compute::Cores;
use scotopic_protocol::limits::{ANY_WEIGHT, MAX_ENTRIES};
use scotopic_protocol::{CiphertextView, KeyView, SetupId};

use super::combination::Combination;
use super::group::Group;
use crate::{Error, Job, PointName, points};

/// Roughly, the instructions for a link of a chain, and for copying a weight.
const LINK_INSTRUCTIONS: u64 = 400;
const WEIGHT_INSTRUCTIONS: u64 = 20;

/// A key whose point the cores have checked. It serves only the accelerator that loaded it.
pub struct FunctionKey {
    curve: String,
    setup: SetupId,
    n: usize,
    result_bound: u64,
    /// The lines of the Miller loop over the key's point.
    pub(super) lines: Vec<u64>,
    pub(super) diagonal: bool,
    /// For variable time; a key with the constant-time policy has none.
    pub(super) chains: Option<Chains>,
    /// For constant time, unless F is too large.
    pub(super) weights: Option<Weights>,
    /// Keeps a stored key's claim on a table alive.
    pub(crate) table_bits: Option<Rc<u32>>,
}

/// All of F, zeros included.
pub struct Weights {
    /// The diagonal, or each column in turn.
    pub values: Vec<i32>,
    /// Declared, and so public.
    pub bound: u32,
}

impl Weights {
    /// `None` if there are too many.
    fn new(view: &KeyView, diagonal: bool) -> Option<Weights> {
        let n = view.n();
        let values = match view.diagonal().or(view.dense()) {
            Some(stored) if diagonal == view.diagonal().is_some() => stored.iter().collect(),
            _ if !diagonal && n * n > MAX_ENTRIES => return None,
            // Only a key without the policy comes this way.
            _ => {
                let (stride, length) = if diagonal { (0, n) } else { (n, n * n) };
                let mut values = vec![0; length];
                for entry in view.entries() {
                    values[usize::from(entry.column) * stride + usize::from(entry.row)] = entry.weight;
                }
                values
            }
        };
        Some(Weights { values, bound: view.weight_bound().unwrap_or(ANY_WEIGHT) })
    }
}

pub struct Chains {
    /// For each column of F, its sum in G1. A diagonal key has none.
    pub columns: Vec<Combination>,
    /// The product of the columns' Miller functions.
    pub product: Combination,
    pub bytes: usize,
}

impl Chains {
    async fn new(cores: &Cores, pack: &CheckedPack, view: &KeyView<'_>, diagonal: bool) -> Chains {
        let (mut columns, mut factors) = (Vec::new(), Vec::new());
        if diagonal {
            factors.extend(view.entries().map(|entry| (entry.column, entry.weight)));
        } else {
            let (mut entries, mut terms) = (view.entries().peekable(), Vec::new());
            for column in 0..view.n() as u16 {
                terms.clear();
                while let Some(entry) = entries.next_if(|entry| entry.column == column) {
                    terms.push((entry.row, entry.weight));
                }
                columns.push(Combination::new(pack, Group::G1Pair, view.n(), &terms));
                factors.extend((!terms.is_empty()).then_some((column, 1)));
                // A link covers about three bits of a weight.
                let links = terms.iter().map(|(_, weight)| u64::from(weight.unsigned_abs().max(1).ilog2()) / 3 + 1);
                cores.worked(LINK_INSTRUCTIONS * links.sum::<u64>()).await;
            }
        }
        let product = Combination::new(pack, Group::Fp12, view.n(), &factors);
        Chains { bytes: columns.iter().chain([&product]).map(Combination::bytes).sum(), columns, product }
    }
}

impl FunctionKey {
    pub(crate) async fn load(cores: &Cores, pack: &CheckedPack, view: &KeyView<'_>) -> Result<FunctionKey, Error> {
        let lines = lines(&mut cores.job(pack)?, view.point())?;
        // Under the policy, only the stored form may say whether F is diagonal.
        let diagonal =
            view.diagonal().is_some() || !view.constant_time() && view.entries().all(|entry| entry.row == entry.column);
        let chains = if view.constant_time() { None } else { Some(Chains::new(cores, pack, view, diagonal).await) };
        let weights = Weights::new(view, diagonal);
        cores.worked(WEIGHT_INSTRUCTIONS * weights.as_ref().map_or(0, |weights| weights.values.len() as u64)).await;
        Ok(FunctionKey {
            curve: pack.curve.clone(),
            setup: view.header().setup,
            n: view.n(),
            result_bound: view.result_bound(),
            lines,
            diagonal,
            chains,
            weights,
            table_bits: None,
        })
    }

    pub fn curve(&self) -> &str {
        &self.curve
    }

    /// Whether the key may only be used in constant time.
    pub fn constant_time(&self) -> bool {
        self.chains.is_none()
    }

    pub(crate) fn is_diagonal(&self) -> bool {
        self.diagonal
    }

    /// Whether F is small enough for constant time.
    pub fn fits_constant_time(&self) -> bool {
        self.weights.is_some()
    }

    /// The largest magnitude of a result that this key decrypts.
    pub fn result_bound(&self) -> u64 {
        self.result_bound
    }

    /// An upper estimate of the memory that the key holds.
    pub fn bytes(&self) -> usize {
        let chains = self.chains.as_ref().map_or(0, |chains| chains.bytes);
        let weights = self.weights.as_ref().map_or(0, |weights| size_of_val(weights.values.as_slice()));
        size_of_val(self.lines.as_slice()) + chains + weights
    }

    pub(super) fn is_for(&self, curve: &str, n: usize, setup: SetupId) -> bool {
        self.curve == curve && self.n == n && !setup.conflicts_with(self.setup)
    }

    /// Refuses a ciphertext that this key, number `key` of its request, cannot be for.
    pub(crate) fn admit(&self, key: usize, ciphertext: &CiphertextView) -> Result<(), Error> {
        let header = ciphertext.header();
        if header.curve != self.curve {
            Err(Error::WrongCurve { key, expected: self.curve.clone(), found: header.curve.into() })
        } else if ciphertext.n() != self.n {
            Err(Error::WrongDimension { key, expected: self.n, found: ciphertext.n() })
        } else if header.setup.conflicts_with(self.setup) {
            Err(Error::WrongSetup { key })
        } else {
            Ok(())
        }
    }
}

fn lines(job: &mut Job, point: &[u8]) -> Result<Vec<u64>, Error> {
    let (pack, refuse) = (job.microcode, |fault: crate::PointFault| fault.at(PointName::Key));
    let (input, staged) = job.memory.input(G2)?;
    points::Stager::new(pack, staged).g2(point).map_err(refuse)?;
    let words = G2_VERDICT + pack.lines * LINE;
    let output = job.memory.output(words)?;
    let mut task = job.schedule.task();
    task.load(input, FIRST_ARGUMENT, G2);
    task.run(Kernel::KeyLines, [0, FIRST_ARGUMENT, FIRST_ARGUMENT + G2]);
    task.store(FIRST_ARGUMENT + G2, output, words);
    job.run()?;
    let (verdict, lines) = job.memory.read(output, words).split_at(G2_VERDICT * pack.width.limbs());
    points::check_g2(pack, verdict, |_, fault| Err(refuse(fault)))?;
    Ok(lines.to_vec())
}
