//! A projection matrix, cut into parts whose points fit a core.

use alloc::string::String;
use alloc::vec::Vec;
use core::ops::Range;

use scotopic_check::CheckedPack;
use scotopic_protocol::{CiphertextView, ProjectionView, SetupId, Shape};

use super::combination::{self, Combination};
use super::group::Group;
use super::masked::{self, Weights};
use super::{FunctionKey, Timing};
use crate::Error;

/// The points of one group in a run of columns.
pub(super) struct Part {
    pub group: Group,
    pub columns: Range<usize>,
}

/// The parts of both groups, from left to right, so that any run of them mixes long tasks and short.
pub(super) fn parts(columns: usize, timing: Timing) -> Vec<Part> {
    let of = |group| {
        let count = columns.div_ceil(match timing {
            Timing::Variable => combination::capacity(group),
            Timing::Constant => masked::capacity(group),
        });
        (0..count).map(move |i| Part { group, columns: i * columns / count..(i + 1) * columns / count })
    };
    let mut parts: Vec<_> = of(Group::G2Pair).chain(of(Group::G1Pair)).collect();
    parts.sort_by_key(|part| part.columns.start);
    parts
}

/// It serves only the accelerator that loaded it.
pub struct Projection {
    curve: String,
    setup: SetupId,
    shape: Shape,
    /// For each row, one for each of the [`parts`]. With the constant-time policy there are none.
    pub(super) chains: Vec<Vec<Combination>>,
    pub(super) weights: Weights,
}

impl Projection {
    pub(crate) fn new(pack: &CheckedPack, &ProjectionView { header, shape, weights }: &ProjectionView) -> Projection {
        let (weights, parts) =
            (Weights::of_matrix(weights.iter().collect(), shape.weight_bound), parts(shape.columns, Timing::Variable));
        let chain = |row: &[i32], Part { group, columns }: &Part| {
            let terms: Vec<_> = (0..).zip(row[columns.clone()].iter().copied()).collect();
            Combination::new(pack, *group, terms.len(), &terms)
        };
        let rows = weights.values.chunks(shape.columns).filter(|_| !shape.constant_time);
        let chains = rows.map(|row| parts.iter().map(|part| chain(row, part)).collect()).collect();
        Projection { curve: header.curve.into(), setup: header.setup, shape, chains, weights }
    }

    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// An upper estimate of the memory that it holds.
    pub fn bytes(&self) -> usize {
        self.weights.bytes() + self.chains.iter().flatten().map(Combination::bytes).sum::<usize>()
    }

    /// Refuses a ciphertext that it cannot be for.
    pub fn admit(&self, ciphertext: &CiphertextView) -> Result<(), Error> {
        let header = ciphertext.header();
        if header.curve != self.curve {
            Err(Error::WrongCurve { key: 1, expected: self.curve.clone(), found: header.curve.into() })
        } else if ciphertext.n() != self.shape.columns {
            Err(Error::WrongColumns { expected: self.shape.columns, found: ciphertext.n() })
        } else if header.setup.conflicts_with(self.setup) {
            Err(Error::WrongSetup { key: 1 })
        } else {
            Ok(())
        }
    }

    /// Whether this key is for what comes out.
    pub fn feeds(&self, key: &FunctionKey) -> bool {
        key.is_for(&self.curve, self.shape.rows, self.shape.projected)
    }
}
