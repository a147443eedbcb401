//! Negacyclic transforms of polynomials that are larger than the cores' memories.
//!
//! A product takes three passes through DDR, which a [`Transform`] appends to one job:
//!
//! 1. [`spread`](Transform::spread) turns coefficients into residues, and transforms the columns.
//! 2. [`rows`](Transform::rows) transforms the rows, multiplies them, and transforms them back.
//! 3. [`gather`](Transform::gather) transforms the columns back, and joins the residues.
//!
//! Values that are used again go down to points instead: [`evaluate`](Transform::evaluate) follows the first pass,
//! [`combine`](Transform::combine) adds, multiplies and permutes, and [`interpolate`](Transform::interpolate) precedes
//! the last. [`forward`] and [`inverse`] are whole transforms, for a scheme that does its own work between them.

#![no_std]

extern crate alloc;

mod automorphism;
mod columns;
mod matrix;
mod pass;
mod points;
mod pointwise;
mod queue;
mod rows;
mod team;

use alloc::vec::Vec;

pub use automorphism::Automorphism;
pub use columns::{Lane, Mapping, Operand, Product};
pub use matrix::Matrix;
pub use points::{forward, inverse};
pub use pointwise::{Sum, Term};
pub use rows::{Step, Sweep};
use scotopic_check::Library;
use scotopic_compute::{Cores, Error, Job, Place};
pub use scotopic_ntt_compiled::{Basis, Form, Prime, Tables};
pub use scotopic_ntt_kernels::{MAX_DEGREE, MIN_DEGREE};

/// A job of passes over polynomials of one degree.
pub struct Transform {
    pub job: Job<'static>,
    matrix: Matrix,
    library: &'static Library,
    tables: &'static Tables,
    /// Where words wait while two cores swap them.
    swap: Place,
}

/// Where each row of a polynomial modulo one prime stands, once its columns are transformed.
pub struct Rows(Vec<Place>);

/// Where each tile of a polynomial modulo one prime stands, once its rows are transformed back.
pub struct Tiles(Vec<Place>);

impl Transform {
    /// The library must start with the transform's kernels.
    pub fn new(cores: &Cores, library: &'static Library, matrix: Matrix) -> Result<Transform, Error> {
        let mut job = cores.job(library)?;
        let swap = job.memory.shared(scotopic_ntt_kernels::share(2))?;
        Ok(Transform { job, matrix, library, tables: Tables::of(library.width), swap })
    }

    /// In DDR, since a copy on the chip overlaps no other.
    fn places(&mut self, count: usize, words: usize) -> Result<Vec<Place>, Error> {
        (0..count).map(|_| Ok(self.job.memory.output(words)?)).collect()
    }
}
