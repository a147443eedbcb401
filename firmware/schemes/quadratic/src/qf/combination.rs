//! A weighted sum of points, or a weighted product in Fp12, compiled to lists of calls. It takes variable time.

use alloc::vec::Vec;

use scotopic_check::CheckedPack;
use scotopic_compute::{Memory, Place};
use scotopic_isa::DATA_WORDS;

use super::chain::{Link, chain};
use super::group::Group;
use super::layout::{REST, TOTAL};
use crate::lists::List;
use crate::{Error, Task};

/// As many terms as a core holds at once.
struct Chunk {
    /// The first element and the length of each run of neighbours.
    runs: Vec<(u16, u16)>,
    lists: Vec<List>,
}

pub struct Combination {
    group: Group,
    /// Whether each element has the place of its index in a core, rather than the next free one.
    in_place: bool,
    chunks: Vec<Chunk>,
}

/// The elements that a core holds at once.
pub const fn capacity(group: Group) -> usize {
    (DATA_WORDS - REST) / group.words()
}

impl Combination {
    /// `terms` pairs the index of an element, among `n`, with its weight.
    pub fn new(pack: &CheckedPack, group: Group, n: usize, terms: &[(u16, i32)]) -> Combination {
        let in_place = n <= capacity(group);
        let compile = |terms: &[(u16, i32)]| {
            let runs = terms.chunk_by(|a, b| a.0 + 1 == b.0).map(|run| (run[0].0, run.len() as u16)).collect();
            let address = |term: usize| REST + group.words() * if in_place { terms[term].0.into() } else { term };
            let call = |Link { to, from, subtract }| {
                let to = to.map_or(TOTAL, address);
                (if subtract { group.subtract() } else { group.add() }, [to, address(from), to])
            };
            let weights: Vec<_> = terms.iter().map(|&(_, weight)| weight).collect();
            Chunk { runs, lists: List::split(pack, &Vec::from_iter(chain(&weights).into_iter().map(call))) }
        };
        Combination { group, in_place, chunks: terms.chunks(capacity(group)).map(compile).collect() }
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

    /// Adds the combination of an array to the core's total. The array is at `elements`, or else
    /// it fits the core and has been loaded whole.
    pub fn apply(&self, task: &mut Task, memory: &mut Memory, elements: Option<Place>) -> Result<(), Error> {
        let size = self.group.words();
        for chunk in &self.chunks {
            if let Some(elements) = elements {
                let mut next = 0;
                for &(first, length) in &chunk.runs {
                    let (offset, words) = (usize::from(first) * size, usize::from(length) * size);
                    task.load(elements + offset, REST + if self.in_place { offset } else { next }, words);
                    next += words;
                }
            }
            chunk.lists.iter().try_for_each(|list| list.stage(memory).map(|list| list.run(task)))?;
        }
        Ok(())
    }
}
