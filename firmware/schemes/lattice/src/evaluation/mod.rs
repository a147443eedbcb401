//! Running a [`Circuit`]. Loading one transforms its constants and records its jobs, so a request brings only operands.

mod constants;
mod graph;
mod jobs;
mod passes;
mod stages;

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::rc::Rc;
use alloc::vec::Vec;

use graph::{Graph, Node, Sizes};
use jobs::{Job, Writer, cell_words};
use scotopic_compute::{Bytes, Cores, Error, Key, Limbs, Request, check_key_memory};
use scotopic_lattice_kernels::Domain;
use scotopic_ntt::Automorphism;
use scotopic_protocol::file;
use stages::Stages;

use crate::circuit::{Circuit, Gate, MAX_INPUTS, RELINEARISATION, Wiring};
use crate::digits::Digits;
use crate::files::{File, Label};
use crate::prepared::COMMAND_BYTES;
use crate::ring::Ring;

/// What a circuit's values may take of the DMA window at once.
const MAX_CELL_BYTES: usize = 40 << 20;
/// Roughly, what a gate takes of the heap and of the processor while its graph is built.
const GATE_BYTES: usize = 8 << 10;
const GATE_INSTRUCTIONS: u64 = 20_000;

struct Program {
    wiring: Wiring,
    ring: Ring,
    /// The cell of each of the request's polynomials, if the result needs it; and of each of the result's.
    operands: Vec<Option<usize>>,
    results: Vec<usize>,
    /// At least one.
    jobs: Vec<Job>,
}

pub async fn load(cores: Cores, file: Bytes) -> Result<Key, Error> {
    let (circuit, width) = (Circuit::parse(&file)?, cores.geometry().width);
    let (parameters, gates) = (&circuit.wiring.label.parameters, &circuit.wiring.gates);
    let digits = Digits::new(width, parameters);
    let sizes = Sizes::new(parameters, digits.growth);
    let ring = Ring::in_domain(Domain::Points, width, parameters, sizes.needed(parameters, gates))?;
    let multiplies = gates.iter().any(|gate| matches!(gate, Gate::Multiply(..)));
    let rounding = if multiplies { ring.clone().rounding(parameters, digits.offset) } else { ring.clone() };
    let ring = ring.clone().reducing(ring.capacity());

    cores.reserve(gates.len() * GATE_BYTES)?;
    let graph = Graph::new(&circuit, sizes, ring.capacity());
    let stages = Stages::new(&graph, ring.values());
    cores.worked(gates.len() as u64 * GATE_INSTRUCTIONS).await;
    let cell_bytes = stages.cell_count * cell_words(&ring) * width.bytes();
    if cell_bytes > MAX_CELL_BYTES {
        let [needed, most] = [cell_bytes, MAX_CELL_BYTES].map(|bytes| bytes.div_ceil(1 << 20));
        return Err(Error::malformed(format!(
            "the circuit holds {needed} MiB of values at once, and the limit is {most}"
        )));
    }
    let needed = graph.nodes.iter().enumerate().filter(|&(id, _)| stages.is_needed[id]);
    let wanted = Vec::from_iter(
        needed.filter_map(|(id, node)| if let Node::Constant(own) = node { Some((id, *own)) } else { None }),
    );
    let mut bytes = (wanted.len() + 2 + circuit.keys.len().div_ceil(8)) * ring.values() * width.bytes();
    check_key_memory(cores.geometry().chip, bytes).and_then(|()| cores.reserve(bytes))?;

    let automorphism = |&(exponent, _): &(usize, File)| {
        (exponent != RELINEARISATION).then(|| Automorphism::new(width, parameters.degree(), exponent))
    };
    let (automorphisms, mut constants) = (&Vec::from_iter(circuit.keys.iter().map(automorphism)), BTreeMap::new());
    for (id, constant) in wanted {
        constants.insert(id, Rc::new(constants::values(&cores, &ring, &circuit, automorphisms, constant).await?));
    }
    let rings = [&ring, &rounding];
    let writer =
        Writer { graph: &graph, stages: &stages, rings, digits: &digits, automorphisms, constants: &constants };
    let (mut jobs, mut done) = (Vec::new(), 0);
    while jobs.is_empty() || done < stages.each.len() {
        bytes += COMMAND_BYTES;
        check_key_memory(cores.geometry().chip, bytes).and_then(|()| cores.reserve(COMMAND_BYTES))?;
        cores.pause().await;
        jobs.push(writer.job(&cores, &mut done)?);
    }

    let cell = |id: usize| stages.cells[id].as_ref().map(|&(cell, _)| cell);
    let operands =
        (0..graph.nodes.len()).take_while(|&id| matches!(graph.nodes[id], Node::Operand(_))).map(cell).collect();
    let (results, details) = (graph.results.iter().copied().filter_map(cell).collect(), circuit.wiring.details());
    Ok(Key::new(Program { wiring: circuit.wiring, ring, operands, results, jobs }, bytes, details))
}

pub async fn run(cores: Cores, request: Request) -> Result<Vec<u8>, Error> {
    let Program { wiring, ring, operands, results, jobs } = request.key()?;
    let (mut rest, mut files, mut label) =
        (&request.body[..], Vec::new(), Label { kind: wiring.kinds()[0], ..wiring.label });
    while !rest.is_empty() && files.len() <= MAX_INPUTS {
        let (_, first, others) = file::split(rest)?;
        let file = File::parse(first, label.kind)?;
        label.check_match(&file.label, ["the circuit", "a ciphertext"])?;
        (rest, label) = (others, label.joined(&file.label));
        files.push(file);
    }
    let contents = wiring.contents(&Vec::from_iter(files.iter().map(|file| file.contents)))?;
    let (words, most) = (cell_words(ring), jobs.iter().map(|job| job.live.len()).max().unwrap_or(0));
    cores.reserve(most * words * ring.width.bytes() + 2 * label.bytes() + COMMAND_BYTES)?;

    let mut reply = label.write_with_room(contents, &[], label.bytes())?;
    // Other requests use the window between two jobs.
    let mut saved = Vec::<(usize, Limbs)>::new();
    for (number, Job { recording, cells, live }) in (1..).zip(jobs) {
        let (mut job, place) = (cores.replay(recording)?, |cell: usize| *cells + cell * words);
        for (cell, polynomial) in operands.iter().zip(files.iter().flat_map(File::polynomials)).filter(|_| number == 1)
        {
            cell.inspect(|&cell| ring.write_planes(polynomial, job.memory.fill(place(cell), ring.size())));
        }
        saved.drain(..).for_each(|(cell, limbs)| job.memory.fill(place(cell), words).copy_from_slice(&limbs));
        if number < jobs.len() {
            job.finish_with(|memory| {
                saved.extend(live.iter().map(|&cell| (cell, memory.read(place(cell), words).into())))
            })
            .await?;
            cores.pause().await;
            continue;
        }
        let start = reply.len() - label.bytes();
        let parts = reply[start..].chunks_mut(ring.matrix.degree() * ring.bytes).zip(results);
        job.finish_with(|memory| {
            parts.for_each(|(to, &cell)| ring.read_planes(memory.read(place(cell), ring.size()), to))
        })
        .await?;
    }
    Ok(reply)
}
