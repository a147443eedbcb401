//! The projection file: the matrix P that the appliance applies to a ciphertext before its keys.

use alloc::vec::Vec;

use crate::limits::{MAX_DENSE_ENTRIES, MAX_DIMENSION};
use crate::{Error, Header, Kind, SetupId, Weights, file, within};

const CONSTANT_TIME: u32 = 1;

/// What is public about a projection.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// The dimension of what comes out.
    pub rows: usize,
    pub columns: usize,
    /// The largest magnitude of a weight; not zero.
    pub weight_bound: u32,
    /// Every request that uses it runs in constant time.
    pub constant_time: bool,
    /// The set-up of what comes out. The header has that of what goes in.
    pub projected: SetupId,
}

/// A projection file of sound structure.
#[derive(Clone, Copy)]
pub struct ProjectionView<'a> {
    pub header: Header<'a>,
    pub shape: Shape,
    /// Row by row.
    pub weights: Weights<'a>,
}

fn check_size(rows: usize, columns: usize) -> Result<usize, Error> {
    within("the number of the projection's rows", rows, 1, MAX_DIMENSION)?;
    within("the number of the projection's columns", columns, 1, MAX_DIMENSION)?;
    within("the number of the projection's weights", rows * columns, 1, MAX_DENSE_ENTRIES)
}

impl<'a> ProjectionView<'a> {
    /// Checks that `bytes` is exactly one projection file. No weight steers a branch.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, Error> {
        let (header, mut body) = file::open(bytes, Kind::Projection)?;
        let (rows, columns) = (body.count()?, body.count()?);
        let [flags, weight_bound] = [body.array()?, body.array()?].map(u32::from_le_bytes);
        if flags & !CONSTANT_TIME != 0 {
            return Err(Error::Flags(flags & !CONSTANT_TIME));
        } else if weight_bound == 0 {
            return Err(Error::Malformed("a weight bound must be at least 1"));
        }
        let shape = Shape { rows, columns, weight_bound, constant_time: flags != 0, projected: SetupId(body.array()?) };
        let weights = Weights(body.take(4 * check_size(rows, columns)?)?.as_chunks().0);
        body.finish()?;
        crate::function::check_bound(weights.iter(), weight_bound)?;
        Ok(Self { header, shape, weights })
    }

    /// Writes a projection file, refusing what [`ProjectionView::parse`] would.
    pub fn write(header: Header<'_>, shape: Shape, weights: impl Iterator<Item = i32>) -> Result<Vec<u8>, Error> {
        let mut matrix = zeroize::Zeroizing::new(Vec::with_capacity(4 * check_size(shape.rows, shape.columns)?));
        matrix.extend(weights.flat_map(i32::to_le_bytes));
        let numbers = [shape.rows as u32, shape.columns as u32, shape.constant_time.into(), shape.weight_bound];
        let parts = [numbers.map(u32::to_le_bytes).concat(), shape.projected.0.into()];
        let bytes = file::write(Kind::Projection, header, &[&parts.concat(), &matrix])?;
        ProjectionView::parse(&bytes)?;
        Ok(bytes)
    }
}
