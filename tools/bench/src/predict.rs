//! What a model will cost on a board, from its sizes and the kernels' cycles. Nothing runs.

use scotopic_check::{CheckedPack, Kernel, Purpose, words};
use scotopic_isa::Config;
use scotopic_learn::Model;
use scotopic_protocol::Counts;
use scotopic_schemes::Curve;

// These are fitted to runs on the rtl engine in both modes, of MNIST's model and of slices of it.
/// Short kernels also wait for their operands' transfers.
const SHORT_KERNELS_SLOWDOWN: f64 = 1.45;
const INSTRUCTIONS_A_COLUMN: f64 = 770.0;
const INSTRUCTIONS_A_HIDDEN_UNIT: f64 = 4300.0;
const INSTRUCTIONS_A_CLASS: f64 = 10_000.0;
const INSTRUCTIONS_A_LINK: f64 = 8.0;
const INSTRUCTIONS_A_MASK: f64 = 70.0;
const INSTRUCTIONS_A_PROBE: f64 = 56.0;
const PROBES_A_STEP: f64 = 1.3;

#[derive(Clone, Copy, Debug)]
pub enum Mode {
    /// For scores of this mean magnitude.
    Variable(f64),
    Constant,
}

fn bits(rows: &[Vec<i64>]) -> f64 {
    f64::from(u64::BITS - rows.iter().flatten().fold(1, |all, weight| all | weight.unsigned_abs()).leading_zeros())
}

/// An addition chain over `at_once` terms takes about as many bits off a weight with each link as that number has.
fn links(rows: &[Vec<i64>], at_once: usize) -> f64 {
    let gain = (at_once.min(rows[0].len()) as f64).log2().max(1.0);
    let sizes =
        rows.iter().flatten().filter(|&&weight| weight != 0).map(|weight| (weight.unsigned_abs() as f64).log2());
    sizes.map(|bits| (0.5 + bits / gain).max(1.0)).sum()
}

/// The counts of classifying one full ciphertext, on the curve's largest configuration.
pub fn counts(model: &Model, curve: Curve, mode: Mode, table_bits: u32) -> Option<Counts> {
    let [decryption, projection] =
        Purpose::BUILT_IN.map(|purpose| CheckedPack::new(scotopic_packs::find(curve.name(), purpose)?).ok());
    let (decryption, projection) = (decryption?, projection?);
    let cycles = |kernel| {
        (if decryption.purpose.has(kernel) { &decryption } else { &projection }).profile(kernel).cycles() as f64
    };
    let cores = Config::largest(decryption.width)?.cores as f64;
    let (p, d) = (model.projection(), model.diagonals());
    let [columns, hidden, classes] = [p[0].len(), p.len(), d.len()].map(|size| size as f64);

    let (first, second, kernels, score, each) = match mode {
        Mode::Variable(mean) => {
            (links(p, 64), links(d, 64), [Kernel::G1Add, Kernel::G2Add, Kernel::Multiply], mean, INSTRUCTIONS_A_LINK)
        }
        Mode::Constant => {
            let kernels = [Kernel::G1MaskedAdd, Kernel::G2MaskedAdd, Kernel::MaskedMultiply];
            let bound = model.result_bound() as f64;
            (hidden * columns * bits(p), classes * hidden * bits(d), kernels, bound, INSTRUCTIONS_A_MASK)
        }
    };
    let [in_g1, in_g2, in_fp12] = kernels.map(cycles);
    let steps = classes * (score / f64::from(table_bits).exp2()).max(1.0);
    let long = columns * (cycles(Kernel::G1Check) + cycles(Kernel::G2Check) * 2.0 / words::CHECKED_AT_ONCE as f64)
        + hidden * (cycles(Kernel::Affine) + cycles(Kernel::G1Check) + cycles(Kernel::MillerLoop))
        + classes * cycles(Kernel::KeyLoop);
    let short =
        first * (in_g1 + in_g2) + second * in_fp12 + steps * cycles(Kernel::Fingerprints) / words::WINDOW as f64;
    // Each phase ends with about one run of its longest kernel, on only some of the cores.
    let tails = cycles(Kernel::G2Check)
        + cycles(Kernel::Affine)
        + cycles(Kernel::MillerLoop)
        + (classes / cores).ceil() * cycles(Kernel::FinalExponentiation);
    let fabric = (long + short * SHORT_KERNELS_SLOWDOWN) / cores + tails;
    let probes = steps * PROBES_A_STEP;
    let instructions = columns * INSTRUCTIONS_A_COLUMN
        + hidden * INSTRUCTIONS_A_HIDDEN_UNIT
        + classes * INSTRUCTIONS_A_CLASS
        + (2.0 * first + second) * each
        + probes * INSTRUCTIONS_A_PROBE;
    Some(Counts {
        fabric_cycles: fabric as u64,
        firmware_instructions: Some(instructions as u64),
        table_probes: probes as u64,
    })
}
