//! What a master key and its public key have in common, and the file that holds either.

use scotopic_protocol::limits::MAX_DIMENSION;
use scotopic_protocol::{Header, Kind, SetupId, file};
use sha2::{Digest, Sha256};

use crate::{Curve, Error};

const CHECKSUM_BYTES: usize = 32;

/// The largest magnitudes that a coordinate of x and of y may have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    pub x: u64,
    pub y: u64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Setup {
    pub curve: Curve,
    pub id: SetupId,
    /// For each coordinate. `u64::MAX` stands for that or more.
    pub bounds: Vec<Bounds>,
}

impl Setup {
    pub fn n(&self) -> usize {
        self.bounds.len()
    }

    pub fn header(&self) -> Header<'static> {
        self.curve.header(self.id)
    }

    /// Those that hold for every coordinate.
    pub fn largest_bounds(&self) -> Bounds {
        let largest = |of: fn(&Bounds) -> u64| self.bounds.iter().map(of).fold(0, u64::max);
        Bounds { x: largest(|bounds| bounds.x), y: largest(|bounds| bounds.y) }
    }

    /// No sum of (row, column, magnitude) terms is larger than this, or else it is `u64::MAX`.
    pub fn result_bound(&self, terms: impl Iterator<Item = (usize, usize, u32)>) -> u64 {
        terms.fold(0, |sum: u64, (i, j, magnitude)| {
            let product = self.bounds[i].x.saturating_mul(self.bounds[j].y);
            sum.saturating_add(product.saturating_mul(magnitude.into()))
        })
    }

    /// Writes a key file. It ends in a checksum, because a damaged secret or bound would
    /// otherwise go unnoticed.
    pub fn write(&self, kind: Kind, material: &[u8]) -> Vec<u8> {
        let bounds = self.bounds.iter().flat_map(|bounds| [bounds.x, bounds.y]);
        let bounds: Vec<u8> = bounds.flat_map(u64::to_le_bytes).collect();
        let n = file::count_block(self.n());
        let parts = [&n, &bounds[..], material, &[0; CHECKSUM_BYTES]];
        let mut bytes = file::write(kind, self.header(), &parts).expect("n is within its limit");
        let (contents, checksum) = bytes.split_last_chunk_mut::<CHECKSUM_BYTES>().expect("it was just written");
        *checksum = Sha256::digest(contents).into();
        bytes
    }

    /// Reads a key file whose material takes `size(curve)` bytes a coordinate.
    pub fn read(kind: Kind, bytes: &[u8], size: fn(Curve) -> usize) -> Result<(Setup, &[u8]), Error> {
        let (header, mut body) = file::open(bytes, kind)?;
        match bytes.split_last_chunk::<CHECKSUM_BYTES>() {
            Some((contents, checksum)) if Sha256::digest(contents)[..] == checksum[..] => {}
            _ => return Err(Error::Checksum),
        }
        let curve = Curve::of(header)?;
        let n = body.count_block("the key's dimension", MAX_DIMENSION)?;
        let mut bounds = Vec::with_capacity(n);
        for _ in 0..n {
            let [x, y] = [body.array()?, body.array()?].map(u64::from_le_bytes);
            bounds.push(Bounds { x, y });
        }
        let material = body.take(n * size(curve))?;
        body.take(CHECKSUM_BYTES)?;
        body.finish()?;
        let id = header.setup;
        Ok((Setup { curve, id, bounds }, material))
    }
}
