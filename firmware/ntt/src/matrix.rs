//! The order in which coefficients stand in the window.

use alloc::format;

use scotopic_compute::Error;
use scotopic_ntt_kernels::{MAX_DEGREE, MIN_DEGREE, ROW, TILE};

/// A polynomial as rows of coefficients. It is cut into tiles of whole columns, each of which is one burst.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Matrix {
    rows: usize,
}

impl Matrix {
    pub fn new(degree: usize) -> Result<Matrix, Error> {
        if !degree.is_power_of_two() || !(MIN_DEGREE..=MAX_DEGREE).contains(&degree) {
            let message = format!("the degree is {degree}, not a power of two from {MIN_DEGREE} to {MAX_DEGREE}");
            return Err(Error::malformed(message));
        }
        Ok(Matrix { rows: degree / ROW })
    }

    pub fn degree(self) -> usize {
        self.rows * ROW
    }

    /// Coefficients in tile order. The last tile is padded with columns that mean nothing.
    pub fn padded(self) -> usize {
        self.tiles() * TILE
    }

    /// Those before the last tile.
    pub fn unpadded(self) -> usize {
        self.padded() - TILE
    }

    /// Gives `visit` each run of coefficients: its place in the polynomial, its place in tile order and its length.
    #[inline]
    pub fn runs(self, mut visit: impl FnMut(usize, usize, usize)) {
        for tile in 0..self.tiles() {
            let (first, width) = self.columns_of(tile);
            (0..self.rows).for_each(|row| visit(row * ROW + first, tile * TILE + row * self.columns(), width));
        }
    }

    pub(crate) fn rows(self) -> usize {
        self.rows
    }

    /// Of a tile.
    pub(crate) fn columns(self) -> usize {
        TILE / self.rows
    }

    pub(crate) fn tiles(self) -> usize {
        ROW.div_ceil(self.columns())
    }

    /// A tile's first column, and how many of its columns are not padding.
    pub(crate) fn columns_of(self, tile: usize) -> (usize, usize) {
        let first = tile * self.columns();
        (first, self.columns().min(ROW - first))
    }
}
