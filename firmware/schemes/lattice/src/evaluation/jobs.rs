//! A circuit's stages as recorded jobs, each of about a slice.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::rc::Rc;
use alloc::vec::Vec;

use scotopic_compute::{Cores, Error, Limbs, Place, Recording, SLICE_CYCLES};
use scotopic_lattice_kernels::Kernel;
use scotopic_ntt::{Automorphism, Form, Sum, Term, Transform};

use super::graph::{Graph, Id, Node};
use super::stages::Stages;
use crate::digits::Digits;
use crate::ring::Ring;

/// A job ends once its constants take this much, which is half of what can stay in the window.
const CONSTANT_BYTES: usize = 24 << 20;

pub struct Job {
    pub recording: Recording,
    /// The first cell, which is the same in every job.
    pub cells: Place,
    /// The cells that later jobs need.
    pub live: Vec<usize>,
}

pub struct Writer<'a> {
    pub graph: &'a Graph,
    pub stages: &'a Stages,
    /// Set up to reduce, and to round.
    pub rings: [&'a Ring; 2],
    pub digits: &'a Digits,
    pub automorphisms: &'a [Option<Automorphism>],
    pub constants: &'a BTreeMap<Id, Rc<Limbs>>,
}

/// A cell holds a polynomial in either form.
pub fn cell_words(ring: &Ring) -> usize {
    ring.values().max(ring.size())
}

impl Writer<'_> {
    /// The job that starts once so many stages have run. It counts its own.
    pub fn job(&self, cores: &Cores, done: &mut usize) -> Result<Job, Error> {
        let (ring, mut used) = (self.rings[0], BTreeSet::new());
        let mut transform = ring.transform(cores)?;
        let cells = transform.job.memory.output(self.stages.cell_count * cell_words(ring))?;
        let mut places = BTreeMap::new();
        for stage in &self.stages.each[*done..] {
            for id in stage.iter().flat_map(|&id| self.graph.nodes[id].sources().into_iter().chain([id])) {
                if let Some((cell, _)) = &self.stages.cells[id] {
                    places.insert(id, cells + cell * cell_words(ring));
                } else if let Some(values) = self.constants.get(&id).filter(|_| used.insert(id)) {
                    places.insert(id, transform.job.memory.share(values.clone())?);
                }
            }
            self.stage(&mut transform, stage, &places)?;
            *done += 1;
            let constant_bytes = used.len() * ring.values() * ring.width.bytes();
            if transform.job.schedule.cycles() >= SLICE_CYCLES || constant_bytes >= CONSTANT_BYTES {
                break;
            }
        }
        Ok(Job { recording: transform.job.record(), cells, live: self.stages.live(*done) })
    }

    fn stage(&self, transform: &mut Transform, stage: &[Id], places: &BTreeMap<Id, Place>) -> Result<(), Error> {
        let ([reducing, rounding], nodes) = (self.rings, &self.graph.nodes);
        let moves = Vec::from_iter(stage.iter().map(|id| (places[&nodes[*id].sources()[0]], places[id])));
        match nodes[stage[0]] {
            Node::Operand(_) | Node::Constant(_) => Ok(()),
            Node::Lift(_) => reducing.lift(transform, &moves, |prime| prime.radices),
            Node::Digit(..) => {
                let digit = |&id: &Id| if let Node::Digit(_, digit) = nodes[id] { digit } else { 0 };
                reducing.cut(transform, self.digits, &Vec::from_iter(moves.into_iter().zip(stage.iter().map(digit))))
            }
            Node::Reduce(_) => reducing.interpolate(transform, &moves, Form::Points, Kernel::Reduce),
            Node::Round(_) => rounding.interpolate(transform, &moves, Form::ProductOfPoints, Kernel::Round),
            Node::Sum(..) => {
                let placed = |&Term { is_negative, a, b }: &Term<Id>| Term {
                    is_negative,
                    a: places[&a],
                    b: b.map(|b| places[&b]),
                };
                let sums = stage.iter().filter_map(|id| {
                    let Node::Sum(terms, key) = &nodes[*id] else { return None };
                    let automorphism = key.and_then(|key| self.automorphisms[key].as_ref());
                    Some(Sum { terms: terms.iter().map(placed).collect(), automorphism, to: places[id] })
                });
                transform.combine(reducing.shape.lanes, &Vec::from_iter(sums))
            }
        }
    }
}
