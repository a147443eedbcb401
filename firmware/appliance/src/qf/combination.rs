//! A weighted sum of points, or a weighted product in Fp12, compiled to lists of calls.

use alloc::vec::Vec;

use scotopic_check::{CheckedPack, Kernel};
use scotopic_isa::DATA_WORDS;

use super::chain::{Link, chain};
use super::group::Group;
use super::layout::{REST, TOTAL};
use crate::Error;
use crate::fabric::Fabric;
use crate::job::{List, Memory, Place, Task};

fn call(group: Group, Link { to, from, subtract }: Link) -> (Kernel, [usize; 3]) {
    let address = |index| REST + index * group.words();
    let to = to.map_or(TOTAL, address);
    (if subtract { group.subtract() } else { group.add() }, [to, address(from), to])
}

/// As many terms as a core holds at once.
struct Chunk {
    /// The first element and the length of each run of neighbours.
    runs: Vec<(u16, u16)>,
    lists: Vec<List>,
}

pub struct Combination {
    group: Group,
    chunks: Vec<Chunk>,
}

impl Combination {
    /// `terms` pairs each element's index with its weight.
    pub fn new(pack: &CheckedPack, group: Group, terms: &[(u16, i32)]) -> Combination {
        let compile = |terms: &[(u16, i32)]| {
            let runs = terms.chunk_by(|a, b| a.0 + 1 == b.0).map(|run| (run[0].0, run.len() as u16)).collect();
            let weights: Vec<_> = terms.iter().map(|&(_, weight)| weight).collect();
            let calls: Vec<_> = chain(&weights).into_iter().map(|link| call(group, link)).collect();
            Chunk { runs, lists: List::split(pack, &calls) }
        };
        Combination { group, chunks: terms.chunks((DATA_WORDS - REST) / group.words()).map(compile).collect() }
    }

    pub fn is_empty(&self) -> bool {
        self.chunks.is_empty()
    }

    /// Bounds both its own memory and what it adds to a job.
    pub fn bytes(&self) -> usize {
        // A run becomes a command, which is held twice while the job is merged.
        let chunk = |chunk: &Chunk| 256 + 32 * chunk.runs.len() + chunk.lists.iter().map(List::bytes).sum::<usize>();
        size_of::<Combination>() + self.chunks.iter().map(chunk).sum::<usize>()
    }

    /// Adds the combination of the array `elements` to the core's total.
    pub fn apply<F: Fabric>(&self, task: &mut Task, memory: &mut Memory<F>, elements: Place) -> Result<(), Error> {
        let size = self.group.words();
        for chunk in &self.chunks {
            let mut address = REST;
            for &(first, length) in &chunk.runs {
                let words = usize::from(length) * size;
                task.load(elements + usize::from(first) * size, address, words);
                address += words;
            }
            chunk.lists.iter().try_for_each(|list| task.run_list(memory, list))?;
        }
        Ok(())
    }
}
