//! A table, with the giant step that goes with it.

use alloc::rc::Rc;
use alloc::vec::Vec;

use scotopic_http::Share;
use subtle::{Choice, ConstantTimeEq};

use super::Powers;
use super::steps::Steps;
use crate::table::{self, Table};
use crate::{Error, Job};

pub struct Solver {
    pub(super) table: Table,
    pub(super) powers: Rc<Powers>,
    pub(super) giant: Steps,
    /// One; g^(2^k) for each bit of an index; then the giant step to the same powers, and to the next.
    pub(super) bit_powers: Vec<u64>,
    _memory: Share,
}

impl Solver {
    pub(crate) fn new(job: &mut Job, powers: Rc<Powers>, (table, memory): (Table, Share)) -> Result<Solver, Error> {
        // A table of N entries recognises g^j for |j| < N.
        let stride = (2 << table.bits()) - 1;
        let doublings = |(base, count): (i64, u32)| (0..count).map(move |bit| base << bit);
        let exponents: Vec<_> =
            [(0, 1), (1, table.bits()), (stride, table.bits() + 1)].into_iter().flat_map(doublings).collect();
        let (giant, bit_powers) = (Steps::compute(job, &powers, stride)?, powers.of(job, &exponents)?);
        Ok(Solver { table, powers, giant, bit_powers, _memory: memory })
    }

    pub fn table(&self) -> &Table {
        &self.table
    }

    pub fn check_reach(&self, key: usize, bound: u64) -> Result<(), Error> {
        let (reach, bits) = (self.table.reach(), self.table.bits());
        if bound <= reach {
            Ok(())
        } else {
            Err(Error::TableTooSmall { key, reach, bits, needed: table::bits_for(bound) })
        }
    }

    /// The most giant steps that a search within this bound takes.
    pub fn steps(&self, bound: u64) -> u64 {
        2 * self.last_step(bound.min(self.table.reach()) as i64) as u64 + 1
    }

    /// The farthest giant step that can find a logarithm of this magnitude.
    pub(super) fn last_step(&self, limit: i64) -> i64 {
        (limit + self.giant.stride / 2) / self.giant.stride
    }

    /// The logarithms of an element that this many giant steps take to g^j or to g^-j.
    #[inline]
    pub(super) fn logarithms(&self, step: i64, j: u32) -> [i64; 2] {
        [i64::from(j), -i64::from(j)].map(|j| j - step * self.giant.stride)
    }
}

/// Takes the same path for any elements.
#[inline]
pub fn equal(a: &[u64], b: &[u64]) -> Choice {
    a.iter().zip(b).fold(0, |any, (a, b)| any | a ^ b).ct_eq(&0)
}
