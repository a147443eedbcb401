//! The pairs file: the arguments of independent pairings.

use alloc::vec::Vec;

use crate::file::{self, cut, sized};
use crate::limits::MAX_PAIRS;
use crate::{Error, Header, Kind, within};

const COUNT: &str = "the number of pairs";

/// The arguments of one pairing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pair<'a> {
    pub g1: &'a [u8],
    pub g2: &'a [u8],
}

/// A pairs file of sound structure.
#[derive(Clone, Copy, Debug)]
pub struct PairsView<'a> {
    header: Header<'a>,
    points: &'a [u8],
}

impl<'a> PairsView<'a> {
    /// Checks that `bytes` is exactly one pairs file.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, Error> {
        let (header, mut body) = file::open(bytes, Kind::Pairs)?;
        let count = body.count_block(COUNT, MAX_PAIRS)?;
        let points = body.take(count * (header.g1_bytes() + header.g2_bytes()))?;
        body.finish()?;
        Ok(Self { header, points })
    }

    /// Writes a pairs file.
    pub fn write(header: Header<'_>, pairs: &[Pair<'_>]) -> Result<Vec<u8>, Error> {
        let count = file::count_block(within(COUNT, pairs.len(), 1, MAX_PAIRS)?);
        let mut parts = alloc::vec![&count[..]];
        for pair in pairs {
            parts.push(sized(pair.g1, header.g1_bytes())?);
            parts.push(sized(pair.g2, header.g2_bytes())?);
        }
        file::write(Kind::Pairs, header, &parts)
    }

    pub fn header(&self) -> Header<'a> {
        self.header
    }

    /// The number of pairs.
    pub fn count(&self) -> usize {
        self.pairs().len()
    }

    /// Every point: for each pair, the one in G1 and then the one in G2.
    pub fn points(&self) -> &'a [u8] {
        self.points
    }

    pub fn pairs(&self) -> impl ExactSizeIterator<Item = Pair<'a>> + Clone + use<'a> {
        let g1_bytes = self.header.g1_bytes();
        let pairs = self.points.chunks_exact(g1_bytes + self.header.g2_bytes());
        pairs.map(move |pair| {
            let (g1, g2) = cut(pair, g1_bytes);
            Pair { g1, g2 }
        })
    }
}
