//! The order of a graph's nodes, and where each stands in the DMA window.

use alloc::vec;
use alloc::vec::Vec;
use core::mem::discriminant;

use super::graph::{Graph, Id, Node};

/// Roughly, a transform moves each word so many times.
const TRANSFORM_MOVES: usize = 5;
/// A stage takes further nodes while it moves fewer words than this, which is a fifth of a slice.
const STAGE_WORDS: usize = 400_000;
/// It looks so far ahead for them.
const REACH: usize = 1024;

pub struct Stages {
    /// Each has nodes of one kind, none of which uses another.
    pub each: Vec<Vec<Id>>,
    /// For each node that the result needs, unless it is a constant: its cell, and how many stages have run when it
    /// gets it and when it no longer needs it.
    pub cells: Vec<Option<(usize, core::ops::Range<usize>)>>,
    pub cell_count: usize,
    pub is_needed: Vec<bool>,
}

impl Stages {
    /// A polynomial's values take so many words.
    pub fn new(Graph { nodes, results }: &Graph, words: usize) -> Stages {
        let mut is_needed = vec![false; nodes.len()];
        results.iter().for_each(|&result| is_needed[result] = true);
        for id in (0..nodes.len()).rev() {
            let sources = if is_needed[id] { nodes[id].sources() } else { Vec::new() };
            sources.into_iter().for_each(|source| is_needed[source] = true);
        }
        let each = order(nodes, &is_needed, words);

        let mut ends = vec![0; nodes.len()];
        for (count, stage) in (1..).zip(&each) {
            stage.iter().flat_map(|&id| nodes[id].sources()).for_each(|source| ends[source] = count);
        }
        results.iter().for_each(|&result| ends[result] = usize::MAX);
        let operands =
            Vec::from_iter((0..nodes.len()).filter(|&id| is_needed[id] && matches!(nodes[id], Node::Operand(_))));
        let (mut cells, mut free_after) = (vec![None; nodes.len()], Vec::new());
        for (count, &id) in [&operands]
            .into_iter()
            .chain(&each)
            .enumerate()
            .flat_map(|(count, ids)| ids.iter().map(move |id| (count, id)))
        {
            let cell = free_after.iter().position(|&end| end < count).unwrap_or(free_after.len());
            free_after.resize(free_after.len().max(cell + 1), 0);
            (free_after[cell], cells[id]) = (ends[id], Some((cell, count..ends[id])));
        }
        Stages { each, cells, cell_count: free_after.len(), is_needed }
    }

    /// The cells that hold something, once so many stages have run.
    pub fn live(&self, count: usize) -> Vec<usize> {
        self.cells.iter().flatten().filter(|(_, life)| life.contains(&count)).map(|&(cell, _)| cell).collect()
    }
}

/// The first node that is left, with those like it that are ready.
fn order(nodes: &[Node], is_needed: &[bool], words: usize) -> Vec<Vec<Id>> {
    let is_work = |id: usize| is_needed[id] && !matches!(nodes[id], Node::Operand(_) | Node::Constant(_));
    let (mut is_left, mut stages) = (Vec::from_iter((0..nodes.len()).map(is_work)), Vec::new());
    for first in 0..nodes.len() {
        let (mut stage, mut moved) = (Vec::new(), 0);
        for id in (first..nodes.len()).take(if is_left[first] { REACH } else { 0 }) {
            let is_alike = is_left[id] && discriminant(&nodes[id]) == discriminant(&nodes[first]);
            // An even count keeps a ciphertext's two sums together.
            let has_room = moved < STAGE_WORDS || stage.len() % 2 == 1 && moved < 2 * STAGE_WORDS;
            if is_alike && has_room && nodes[id].sources().iter().all(|&source| !is_left[source]) {
                moved += words * if let Node::Sum(terms, _) = &nodes[id] { terms.len() } else { TRANSFORM_MOVES };
                stage.push(id);
            }
        }
        stage.iter().for_each(|&id| is_left[id] = false);
        stages.extend((!stage.is_empty()).then_some(stage));
    }
    stages
}
