//! The ciphertext file.

use alloc::vec::Vec;

use crate::file::{self, cut, sized};
use crate::limits::MAX_DIMENSION;
use crate::{Error, Header, Kind, within};

const DIMENSION: &str = "the ciphertext's dimension";

/// The four points of one coordinate: `a` in G1 and `b` in G2.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Coordinate<'a> {
    pub a: [&'a [u8]; 2],
    pub b: [&'a [u8]; 2],
}

/// A ciphertext file of sound structure.
#[derive(Clone, Copy, Debug)]
pub struct CiphertextView<'a> {
    header: Header<'a>,
    n: usize,
    points: &'a [u8],
}

impl<'a> CiphertextView<'a> {
    /// Checks that `bytes` is exactly one ciphertext file. Takes the same time for any n.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, Error> {
        let (header, mut body) = file::open(bytes, Kind::Ciphertext)?;
        let n = body.count_block(DIMENSION, MAX_DIMENSION)?;
        let points = body.take(header.g1_bytes() + n * coordinate_bytes(&header))?;
        body.finish()?;
        Ok(Self { header, n, points })
    }

    /// Writes a ciphertext file.
    pub fn write<'p>(header: Header<'_>, g1_gamma: &'p [u8], coordinates: &[Coordinate<'p>]) -> Result<Vec<u8>, Error> {
        let n = file::count_block(within(DIMENSION, coordinates.len(), 1, MAX_DIMENSION)?);
        let (g1, g2) = (header.g1_bytes(), header.g2_bytes());
        let mut parts = alloc::vec![&n[..], sized(g1_gamma, g1)?];
        for Coordinate { a, b } in coordinates {
            parts.extend([sized(a[0], g1)?, sized(a[1], g1)?]);
            parts.extend([sized(b[0], g2)?, sized(b[1], g2)?]);
        }
        file::write(Kind::Ciphertext, header, &parts)
    }

    pub fn header(&self) -> Header<'a> {
        self.header
    }

    /// The number of coordinates.
    pub fn n(&self) -> usize {
        self.n
    }

    /// Every point: `g1_gamma`, then `a[i][0]`, `a[i][1]`, `b[i][0]`, `b[i][1]` for each i.
    pub fn points(&self) -> &'a [u8] {
        self.points
    }

    pub fn g1_gamma(&self) -> &'a [u8] {
        cut(self.points, self.header.g1_bytes()).0
    }

    pub fn coordinates(&self) -> impl ExactSizeIterator<Item = Coordinate<'a>> + Clone + use<'a> {
        self.coordinates_from(0)
    }

    /// The bytes of the file that follow the first `count` coordinates.
    pub fn bytes_after(&self, count: usize) -> usize {
        self.n.saturating_sub(count) * coordinate_bytes(&self.header)
    }

    pub fn coordinates_from(&self, first: usize) -> impl ExactSizeIterator<Item = Coordinate<'a>> + Clone + use<'a> {
        let (g1, g2) = (self.header.g1_bytes(), self.header.g2_bytes());
        let all = cut(self.points, self.points.len() - self.bytes_after(first)).1;
        all.chunks_exact(coordinate_bytes(&self.header)).map(move |points| {
            let (a, b) = cut(points, 2 * g1);
            Coordinate { a: cut(a, g1).into(), b: cut(b, g2).into() }
        })
    }
}

fn coordinate_bytes(header: &Header<'_>) -> usize {
    2 * (header.g1_bytes() + header.g2_bytes())
}
