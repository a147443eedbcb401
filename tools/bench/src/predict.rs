//! What a model will cost on a board, from its sizes and the kernels' cycles. Nothing runs.

use scotopic_check::{CheckedPack, Kernel, Purpose, words};
use scotopic_isa::Config;
use scotopic_isa::boards::DEFAULT_CONFIG;
use scotopic_learn::Model;
use scotopic_protocol::Counts;
use scotopic_schemes::Curve;

// These are fitted to runs on the rtl engine.
/// Additions in a list overlap each other's latency.
const IN_A_LIST: f64 = 0.97;
/// Other short kernels wait for their operands' transfers.
const WITH_TRANSFERS: f64 = 1.45;
const INSTRUCTIONS_A_COLUMN: f64 = 1300.0;
const INSTRUCTIONS_A_DIGIT: f64 = 10.0;
const INSTRUCTIONS_A_CLASS: f64 = 15_000.0;
const INSTRUCTIONS_A_PROBE: f64 = 56.0;
const PROBES_A_STEP: f64 = 1.3;

/// A core sums two rows at a time, up to five bits of each weight, and ends with this many additions a row.
const SLOTS: f64 = 2.0;
const DIGIT_BITS: u32 = 5;
const CLOSING_ADDITIONS: f64 = 24.0;

#[derive(Clone, Copy, Debug)]
pub enum Mode {
    /// For scores of this mean magnitude.
    Variable(f64),
    Constant,
}

/// The digits of a weight.
fn places(rows: &[Vec<i64>]) -> f64 {
    let bound = rows.iter().flatten().map(|weight| weight.unsigned_abs()).max().unwrap_or(1).next_power_of_two();
    f64::from((bound.ilog2() + 1).div_ceil(DIGIT_BITS))
}

/// The counts of classifying one full ciphertext, on the default configuration.
pub fn counts(model: &Model, curve: Curve, mode: Mode, table_bits: u32) -> Option<Counts> {
    let config = Config::named(DEFAULT_CONFIG)?;
    let [decryption, projection] = Purpose::BUILT_IN
        .map(|purpose| CheckedPack::widened(scotopic_packs::find(curve.name(), purpose)?, config.width).ok());
    let (decryption, projection) = (decryption?, projection?);
    let cycles = |kernel| {
        (if decryption.purpose.has(kernel) { &decryption } else { &projection }).profile(kernel).cycles() as f64
    };
    let cores = config.cores as f64;
    let (p, d) = (model.projection(), model.diagonals());
    let [columns, hidden, classes] = [p[0].len(), p.len(), d.len()].map(|size| size as f64);
    let [rows_a_core, keys_a_core] = [hidden, classes].map(|count| (count / cores).ceil());
    let score = if let Mode::Variable(mean) = mode { mean } else { model.result_bound() as f64 };
    let steps = classes * (score / f64::from(table_bits).exp2()).max(1.0);

    let a_row = columns * cycles(Kernel::ColumnAddAffine) + CLOSING_ADDITIONS * cycles(Kernel::ColumnAdd);
    let projecting = columns / 2.0 / cores * cycles(Kernel::Prepare) * WITH_TRANSFERS
        + places(p)
            * rows_a_core
            * (a_row * IN_A_LIST + columns * (words::AFFINE * config.width.beats()) as f64 / SLOTS)
        + rows_a_core * cycles(Kernel::ClearCofactor)
        + (2.0 * rows_a_core / words::INVERTED as f64).ceil() * cycles(Kernel::Invert);
    let a_key = places(d) * (hidden + CLOSING_ADDITIONS) * cycles(Kernel::Multiply)
        + cycles(Kernel::Unscale)
        + cycles(Kernel::FinalExponentiation);
    let fabric = projecting
        + rows_a_core * cycles(Kernel::MillerLoop)
        + classes / cores * cycles(Kernel::KeyLoop)
        + keys_a_core * a_key
        + steps * cycles(Kernel::Fingerprints) / words::WINDOW as f64 * WITH_TRANSFERS / cores;

    let probes = steps * PROBES_A_STEP;
    let instructions = columns * (INSTRUCTIONS_A_COLUMN + hidden * places(p) * INSTRUCTIONS_A_DIGIT)
        + classes * INSTRUCTIONS_A_CLASS
        + probes * INSTRUCTIONS_A_PROBE;
    Some(Counts {
        fabric_cycles: fabric as u64,
        firmware_instructions: Some(instructions as u64),
        table_probes: probes as u64,
    })
}
