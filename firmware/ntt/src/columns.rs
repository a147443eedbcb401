//! The passes over columns. In each, a team takes a tile, and each member one prime or one digit of it.

use alloc::vec::Vec;

use scotopic_compute::{Error, Place};
use scotopic_ntt_kernels::words::{COLUMN_TWIDDLES, DATA, SHARED};
use scotopic_ntt_kernels::{Kernel, MAP_GROUP, ROW, TILE, share};

use crate::pass::Pass;
use crate::team::Exchange;
use crate::{Rows, Tiles, Transform};

/// One polynomial modulo one prime.
#[derive(Clone)]
pub struct Lane {
    pub prime: usize,
    /// What its core holds at `words::LANE`.
    pub parameters: Vec<u64>,
}

/// A scheme's kernel between coefficients and residues.
#[derive(Clone, Copy)]
pub struct Mapping<'a> {
    pub kernel: usize,
    /// Of a coefficient.
    pub words: usize,
    /// Whether the kernel takes a coefficient's second word at y, as [`Transform::gather`] leaves it.
    pub in_planes: bool,
    /// What every core holds at `words::SHARED`.
    pub parameters: &'a [u64],
}

/// Coefficients in tile order, each with its words together unless they are in planes, and the lanes to make of them.
pub struct Operand {
    pub place: Place,
    pub lanes: Vec<Lane>,
}

/// Residues to join. Each lane's parameters are a scale and a bias, as for `Kernel::Scale`.
pub struct Product {
    pub residues: Vec<(Tiles, Lane)>,
    /// For the low words of all coefficients in tile order, then their next words.
    pub place: Place,
}

impl Transform {
    /// Returns the lanes of all operands. The kernel maps [`MAP_GROUP`] coefficients at x to residues at z, and
    /// advances both. Without one, the words are residues already.
    pub fn spread(&mut self, operands: &[Operand], mapping: Option<Mapping>) -> Result<Vec<Rows>, Error> {
        let (matrix, words) = (self.matrix, mapping.map_or(1, |mapping| mapping.words));
        let mut pass = self.pass_over_columns(operands.iter().map(|operand| operand.lanes.len()), mapping)?;
        let (planes, together) = if mapping.is_some_and(|mapping| mapping.in_planes) { (words, 1) } else { (1, words) };
        // A coefficient is longer than its residue, so a tile comes in ever smaller loads.
        let (mut loads, mut first) = (Vec::new(), 0);
        while first < TILE {
            let (address, room) = (DATA + first, (COLUMN_TWIDDLES - DATA - first) / words);
            let groups = room.min(TILE - first) / MAP_GROUP;
            let count = groups * MAP_GROUP;
            let map = mapping.map(|mapping| (mapping.kernel, groups, [address, address + count, address]));
            let columns = (Kernel::Columns(matrix.degree()).index(), 1, [DATA, COLUMN_TWIDDLES, 0]);
            let calls = Vec::from_iter(map.into_iter().chain((first + count == TILE).then_some(columns)));
            loads.push((first, count, pass.routine(&calls)));
            first += count;
        }
        let mut results = Vec::new();
        for Operand { place, lanes } in operands {
            let contexts = results.len()..results.len() + lanes.len();
            for lane in lanes {
                column_context(&mut pass, lane, false)?;
                results.push(Rows(pass.transform.places(matrix.rows(), ROW)?));
            }
            for tile in 0..matrix.tiles() {
                let ((column, width), stride) = (matrix.columns_of(tile), matrix.columns());
                pass.task(contexts.clone(), |team| {
                    for &(first, count, routine) in &loads {
                        let (from, size) = (*place + (tile * TILE + first) * together, count * together);
                        for plane in 0..planes {
                            team.broadcast(from + plane * matrix.padded(), DATA + first + plane * size, size);
                        }
                        team.run(routine);
                    }
                    for member in team.members() {
                        for (row, &to) in results[contexts.start + member].0.iter().enumerate() {
                            team.store(member, DATA + row * stride, to + column, width);
                        }
                    }
                });
            }
        }
        pass.end().map(|()| results)
    }

    /// The kernel finds at x a [`share`] of each lane, and leaves in their place a share of each word of the
    /// coefficients. Without one, a product is its one lane. All products must have as many lanes.
    pub fn gather(&mut self, products: &[Product], mapping: Option<Mapping>) -> Result<(), Error> {
        let (matrix, words) = (self.matrix, mapping.map_or(1, |mapping| mapping.words));
        let mut pass = self.pass_over_columns(products.iter().map(|product| product.residues.len()), mapping)?;
        let columns = (Kernel::InverseColumns(matrix.degree()).index(), 1, [DATA, COLUMN_TWIDDLES, 0]);
        let columns = pass.routine(&[columns, (Kernel::Scale.index(), 1, [DATA, 0, 0])]);
        let join = mapping.map(|mapping| pass.routine(&[(mapping.kernel, 1, [DATA, 0, 0])]));
        for (index, Product { residues, place }) in products.iter().enumerate() {
            let (lanes, share) = (residues.len(), share(residues.len()));
            residues.iter().try_for_each(|(_, lane)| column_context(&mut pass, lane, true))?;
            for tile in 0..matrix.tiles() {
                pass.exchanging_task(
                    index * lanes..(index + 1) * lanes,
                    |team| {
                        for member in team.members() {
                            team.load(member, residues[member].0.0[tile], DATA, TILE);
                        }
                        team.run(columns);
                    },
                    Exchange { address: DATA, words: share, receivers: lanes },
                    |team, _| {
                        join.into_iter().for_each(|join| team.run(join));
                        for (member, word) in
                            team.members().flat_map(|member| (0..words).map(move |word| (member, word)))
                        {
                            let to = *place + (word * matrix.padded() + tile * TILE + member * share);
                            team.store(member, DATA + word * share, to, share.min(TILE - member * share));
                        }
                    },
                )?;
            }
        }
        pass.end()
    }

    fn pass_over_columns(
        &mut self,
        lanes: impl Iterator<Item = usize>,
        mapping: Option<Mapping>,
    ) -> Result<Pass<'_>, Error> {
        self.job.broadcast(mapping.map_or(&[], |mapping| mapping.parameters), SHARED)?;
        Ok(Pass::new(self, lanes.max().unwrap_or(1)))
    }
}

fn column_context(pass: &mut Pass, lane: &Lane, inverse: bool) -> Result<(), Error> {
    let Transform { tables, matrix, library, .. } = *pass.transform;
    let (prime, limbs) = (&tables.primes[lane.prime], library.width.limbs());
    let twiddles = &prime.powers[usize::from(inverse)][limbs..matrix.rows() * limbs];
    pass.context(prime, &lane.parameters, COLUMN_TWIDDLES, twiddles).map(drop)
}
