//! What the pairing processor's paper and the Paillier accelerator's measured on a Zynq-7020.

use scotopic_protocol::Chip;

use crate::Workload;

pub const CONFIG: &str = "zedboard";

#[derive(Clone, Copy, Debug)]
pub struct Figure {
    pub workload: &'static str,
    /// Of that paper's fabric.
    pub megahertz: u32,
    pub paper_ms: f64,
    /// How many times as fast we must be at that clock.
    pub target: Option<f64>,
}

/// The Paillier paper's cores, which share a batch.
const CORES: f64 = 12.0;

const fn paillier(workload: &'static str, paper_ms: f64) -> Figure {
    Figure { workload, megahertz: 122, paper_ms, target: Some(1.0) }
}

/// Where a paper has several, these are its quickest, which do not take constant time.
pub const FIGURES: &[Figure] = &[
    Figure { workload: "pairing", megahertz: 105, paper_ms: 2.18, target: Some(4.0) },
    paillier("paillier-encrypt", 180.45 / CORES),
    paillier("paillier-decrypt", 180.72 / CORES),
    paillier("sed", 325.05),
    paillier("sed-sparse", 160.43),
    paillier("sed-packed", 325.05 + 245.55),
    paillier("mife-encrypt", 1079.79),
    paillier("mife-decrypt", 1455.76),
    Figure { target: None, ..paillier("power-2048", 50.49 / CORES) },
];

impl Workload {
    /// Its paper's time on this chip, if there is one.
    pub fn paper_ms_on(&self, chip: &Chip) -> Option<f64> {
        if chip != scotopic_isa::boards::zynq7000::CHIP {
            return self.paper_ms;
        }
        FIGURES.iter().find(|figure| figure.workload == self.name).map(|figure| figure.paper_ms)
    }
}
