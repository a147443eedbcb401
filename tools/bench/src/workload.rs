//! The named workloads, with the paper's figures and the project's targets.

use std::fmt;
use std::str::FromStr;

use scotopic_learn::Reference;
use scotopic_schemes::Curve;

use crate::inputs::{Decryptions, Pairings, Shape, Timing, Uniform};
use crate::{Error, Task, schemes};

/// The paper's table, of 1.25 GiB.
pub const FULL_TABLE_BITS: u32 = 27;
/// A table that the host builds in seconds.
pub const QUICK_TABLE_BITS: u32 = 24;

/// How far the simulator's cycles may be from the RTL's, in per cent.
pub const MAX_DRIFT: f64 = 2.0;

/// A row of the benchmark.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Workload {
    pub name: &'static str,
    /// What is done, and what one item is.
    pub work: &'static str,
    pub curve: Curve,
    /// If the paper does this work.
    pub paper_ms: Option<f64>,
    pub target_ms: Option<f64>,
    /// The size of the table that it searches by default, if it searches one built beforehand.
    pub table_bits: Option<u32>,
    inputs: fn() -> Result<Task, Error>,
}

impl Workload {
    pub const MNIST: Workload = Workload {
        name: "mnist",
        work: "n = 40, 10 diagonal keys; mean of the first 8 test images",
        curve: Curve::DEFAULT,
        paper_ms: Some(86.6),
        target_ms: Some(0.866),
        table_bits: Some(FULL_TABLE_BITS),
        inputs: || Decryptions::images(Reference::Mnist, 8, Curve::DEFAULT, Timing::Variable).map(Task::Decrypt),
    };

    const ON_CURVES: [Workload; 9] = [
        Self::MNIST,
        Workload {
            name: "fashion",
            work: "n = 128, 10 diagonal keys; mean of the first 4 test images",
            curve: Curve::DEFAULT,
            paper_ms: Some(379.6),
            target_ms: Some(7.6),
            table_bits: Some(FULL_TABLE_BITS),
            inputs: || Decryptions::images(Reference::Fashion, 4, Curve::DEFAULT, Timing::Variable).map(Task::Decrypt),
        },
        Workload {
            name: "general",
            work: "n = 40, one key; x, y and a dense F uniform in [-175, 175]",
            curve: Curve::DEFAULT,
            paper_ms: Some(253.4),
            target_ms: Some(1.0),
            table_bits: Some(QUICK_TABLE_BITS),
            inputs: || Uniform::new(Shape::Dense, 40, 175).draw().map(Task::Decrypt),
        },
        Workload {
            name: "pairings",
            work: "256 independent pairings; per pairing",
            curve: Curve::DEFAULT,
            paper_ms: Some(0.0596),
            target_ms: Some(0.0143),
            table_bits: None,
            inputs: || Pairings::random(256).map(Task::Pairings),
        },
        Workload {
            name: "table",
            work: "2^27 entries, built on the cores and sorted; scaled from 2^18 and 2^20",
            curve: Curve::DEFAULT,
            paper_ms: Some(535_000.0),
            target_ms: Some(45_000.0),
            table_bits: None,
            inputs: || Task::table([18, 20]),
        },
        Workload {
            name: "mnist-ct",
            work: "mnist in constant time, with a result bound of 2^33",
            curve: Curve::DEFAULT,
            paper_ms: Some(96.1),
            target_ms: Some(1.5),
            table_bits: Some(FULL_TABLE_BITS),
            inputs: || {
                Decryptions::images(Reference::Mnist, 8, Curve::DEFAULT, Timing::Constant { result_bits: 33 })
                    .map(Task::Decrypt)
            },
        },
        Workload {
            name: "diagonal-ct",
            work: "n = 128, one diagonal key in constant time, with a result bound of 2^41",
            curve: Curve::DEFAULT,
            paper_ms: Some(156.0),
            target_ms: Some(7.8),
            table_bits: Some(FULL_TABLE_BITS),
            inputs: || Uniform::in_constant_time(Shape::Diagonal, 128, 41).draw().map(Task::Decrypt),
        },
        Workload {
            name: "mnist-full",
            work: "mnist from the 785-coordinate ciphertext, with its checks and its projection",
            curve: Curve::DEFAULT,
            paper_ms: None,
            target_ms: Some(10.0),
            table_bits: Some(FULL_TABLE_BITS),
            inputs: || Decryptions::full_images(Reference::Mnist, 8).map(Task::Decrypt),
        },
        Workload {
            name: "mnist-bls",
            work: "mnist on bls12-381, which needs the 384-bit build",
            curve: Curve::RECOMMENDED,
            paper_ms: None,
            target_ms: None,
            table_bits: Some(QUICK_TABLE_BITS),
            inputs: || {
                Decryptions::images(Reference::Mnist, 8, Curve::RECOMMENDED, Timing::Variable).map(Task::Decrypt)
            },
        },
    ];

    /// For a scheme that has no curve. Its figures are for the default curve's configuration.
    pub(crate) const fn of_scheme(
        name: &'static str,
        work: &'static str,
        paper_ms: Option<f64>,
        target_ms: Option<f64>,
        inputs: fn() -> Result<Task, Error>,
    ) -> Workload {
        Workload { name, work, curve: Curve::DEFAULT, paper_ms, target_ms, table_bits: None, inputs }
    }

    pub fn all() -> impl Iterator<Item = Workload> {
        Self::ON_CURVES.into_iter().chain(schemes::WORKLOADS.iter().copied().flatten().copied())
    }

    /// Whether an appliance with these curves can run it. The schemes that have no curve run at either word width.
    pub fn runs_with(&self, curves: &[Curve]) -> bool {
        curves.contains(&self.curve) || Self::ON_CURVES.iter().all(|other| other.name != self.name)
    }

    /// Makes the inputs, which are the same on every run.
    pub fn task(&self) -> Result<Task, Error> {
        (self.inputs)()
    }
}

impl FromStr for Workload {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Self::all().find(|workload| workload.name == name).ok_or_else(|| Error::UnknownWorkload(name.into()))
    }
}

impl fmt::Display for Workload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}
