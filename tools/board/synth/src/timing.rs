//! The longest path into each register, by the [model](crate::delays) of cells and wires.

use std::collections::HashSet;
use std::fmt::{self, Display, Formatter};

use anyhow::{Result, ensure};

use crate::delays::{Delays, Picoseconds, Routing};
use crate::graph::{Arc, Driver, End, Graph, Net, Node, Pin};
use crate::netlist::Netlist;

#[derive(Clone, Debug)]
pub struct Path {
    /// The shortest period that it allows.
    pub period: Picoseconds,
    pub from: String,
    pub to: String,
    /// Of the wire on it that has the most.
    pub loads: u32,
}

impl Display for Path {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Path { period, from, to, loads } = self;
        write!(f, "{:.2} ns {loads:>6} loads  {from} -> {to}", period / 1e3)
    }
}

/// The latest change of a signal.
#[derive(Clone, Copy)]
struct Arrival {
    time: Picoseconds,
    start: Net,
    loads: u32,
}

impl Arrival {
    /// At a pin that this net drives.
    fn at(self, pin: Pin, &Node { driver, loads, .. }: &Node, delays: &Delays, routing: Routing) -> Arrival {
        let is_local = match (driver, pin) {
            (Driver::Carry, Pin::CarryIn) => return self,
            (Driver::Dsp(_), Pin::Cascade)
            | (Driver::Lut, Pin::Propagate)
            | (Driver::Lut | Driver::WideMux, Pin::MuxData) => true,
            (Driver::Lut | Driver::WideMux | Driver::Sum | Driver::Carry, Pin::FlipFlopData) => loads == 1,
            _ => false,
        };
        let exit = if matches!(driver, Driver::Sum | Driver::Carry) { delays.out_of_carry } else { 0.0 };
        let wire = if is_local { 0.0 } else { delays.wire(routing, loads) };
        Arrival { time: self.time + exit + wire, loads: self.loads.max(loads), ..self }
    }
}

pub struct Design<'a>(Graph<'a>);

impl<'a> Design<'a> {
    /// A module, with all that it holds. Its ports count as registers.
    pub fn new(netlist: &'a Netlist, top: &str, delays: Delays) -> Result<Design<'a>> {
        Graph::new(netlist, top, delays).map(Design)
    }

    /// Of every net that leads to an end, in topological order.
    fn arrivals(&self, routing: Routing) -> Result<Vec<Option<Arrival>>> {
        let Graph { nodes, ends, delays, .. } = &self.0;
        let (mut arrivals, mut entered) = (vec![None::<Arrival>; nodes.len()], vec![false; nodes.len()]);
        let mut stack = Vec::from_iter(ends.iter().map(|end| end.net));
        while let Some(&net) = stack.last() {
            if !std::mem::replace(&mut entered[net], true) {
                for arc in nodes[net].arcs.iter().filter(|arc| arrivals[arc.from].is_none()) {
                    ensure!(!entered[arc.from], "a combinational loop runs through {}", self.0.namer()(net));
                    stack.push(arc.from);
                }
                continue;
            }
            stack.pop();
            let launch = match nodes[net].driver {
                Driver::LutMemory => delays.lut_ram_from_clock,
                Driver::BlockRam => delays.bare_block_ram,
                Driver::BlockRamRegister => delays.block_ram,
                Driver::Dsp(launch) => launch,
                _ => delays.clock_to_q,
            };
            let through = |&Arc { from, pin, delay }: &Arc| {
                let arrival = arrivals[from]?.at(pin, &nodes[from], delays, routing);
                Some(Arrival { time: arrival.time + delay, ..arrival })
            };
            let all =
                nodes[net].arcs.iter().filter_map(through).chain([Arrival { time: launch, start: net, loads: 0 }]);
            arrivals[net] = all.max_by(|a, b| a.time.total_cmp(&b.time));
        }
        Ok(arrivals)
    }

    /// At most `count` paths, the longest first. Registers whose names differ only in numbers get one between them.
    pub fn worst_paths(&self, routing: Routing, count: usize) -> Result<Vec<Path>> {
        let (arrivals, Graph { nodes, ends, delays, .. }) = (self.arrivals(routing)?, &self.0);
        let reach = |&End { net, pin, delay, taker }: &End| {
            let arrival = arrivals[net]?.at(pin, &nodes[net], delays, routing);
            Some((Arrival { time: arrival.time + delay, ..arrival }, taker))
        };
        let mut ends = Vec::from_iter(ends.iter().filter_map(reach));
        ends.sort_by(|a, b| b.0.time.total_cmp(&a.0.time));
        let (mut name, mut listed) = (self.0.namer(), HashSet::new());
        let path = |(Arrival { time, start, loads }, taker)| {
            let to = name(taker);
            let is_new = listed.insert(to.replace(|letter: char| letter.is_ascii_digit() || letter == '_', ""));
            is_new.then(|| Path { period: time + routing.skew_and_jitter, from: name(start), to, loads })
        };
        Ok(ends.into_iter().filter_map(path).take(count).collect())
    }
}
