//! The whole design's combinational connections, net by net and across module boundaries.

use std::collections::HashMap;

use anyhow::Result;

use crate::delays::{Delays, Picoseconds};
use crate::netlist::{Bit, Cell, Module, Netlist, Wire};
use crate::primitive::Primitive;

pub(crate) type Net = usize;

/// What gives a net its value.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Driver {
    /// An input of the design counts as one too.
    #[default]
    FlipFlop,
    /// Another net, across a module's boundary.
    Port(Net),
    Lut,
    WideMux,
    Sum,
    Carry,
    /// With the delay from the last of its registers on the way to this output.
    Dsp(Picoseconds),
    LutMemory,
    BlockRam,
    /// A flip-flop that is a block RAM's own.
    BlockRamRegister,
}

/// An input of a cell. All but the last can be reached without leaving a slice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pin {
    MuxData,
    /// The input of a carry chain that an adder's own LUT drives.
    Propagate,
    CarryIn,
    FlipFlopData,
    /// A DSP's, from the one below it.
    Cascade,
    Other,
}

/// A way through a cell, to one of its outputs.
#[derive(Clone, Copy)]
pub(crate) struct Arc {
    pub from: Net,
    pub pin: Pin,
    pub delay: Picoseconds,
}

/// An input of a register or a memory, or an output of the design.
#[derive(Clone, Copy)]
pub(crate) struct End {
    pub net: Net,
    pub pin: Pin,
    /// From the pin to the register, within the cell.
    pub delay: Picoseconds,
    /// It names the register or the memory.
    pub taker: Net,
}

#[derive(Clone, Default)]
pub(crate) struct Node {
    pub driver: Driver,
    /// What it depends on within a cycle.
    pub arcs: Vec<Arc>,
    pub loads: u32,
}

/// One instance of a module. Its nets are numbered from `first` on.
struct Scope<'a> {
    path: String,
    module: &'a Module,
    first: Net,
}

pub(crate) struct Graph<'a> {
    pub delays: Delays,
    scopes: Vec<Scope<'a>>,
    /// One for each net. No arc or end names a [port](Driver::Port): the net behind it has all their loads.
    pub nodes: Vec<Node>,
    pub ends: Vec<End>,
}

fn nets(first: Net, bits: &[Bit]) -> impl Iterator<Item = Option<Net>> {
    bits.iter().map(move |bit| Some(first + bit.as_u64()? as usize))
}

impl<'a> Graph<'a> {
    pub fn new(netlist: &'a Netlist, top: &str, delays: Delays) -> Result<Graph<'a>> {
        let (mut graph, module) = (Graph { delays, scopes: vec![], nodes: vec![], ends: vec![] }, netlist.module(top)?);
        let first = graph.instantiate(netlist, module, String::new())?;
        for port in module.ports.values().filter(|port| port.direction == "output") {
            for net in nets(first, &port.bits).flatten() {
                graph.nodes[net].loads += 1;
                graph.ends.push(End { net, pin: Pin::Other, delay: 0.0, taker: net });
            }
        }
        graph.dissolve_ports();
        graph.pack_output_registers();
        Ok(graph)
    }

    fn dissolve_ports(&mut self) {
        let behind = |mut net: Net| {
            while let Driver::Port(inner) = self.nodes[net].driver {
                net = inner;
            }
            net
        };
        let behind = Vec::from_iter((0..self.nodes.len()).map(behind));
        for net in (0..behind.len()).filter(|&net| behind[net] != net) {
            self.nodes[behind[net]].loads += self.nodes[net].loads;
        }
        self.nodes.iter_mut().flat_map(|node| &mut node.arcs).for_each(|arc| arc.from = behind[arc.from]);
        self.ends.iter_mut().for_each(|end| end.net = behind[end.net]);
    }

    /// Vivado moves a flip-flop that alone takes a block RAM's output into that RAM, and Yosys does not.
    fn pack_output_registers(&mut self) {
        let is_packed = |end: &&End| {
            let Node { driver, loads, .. } = self.nodes[end.net];
            (driver, loads, end.pin) == (Driver::BlockRam, 1, Pin::FlipFlopData)
        };
        let packed = Vec::from_iter(self.ends.iter().filter(is_packed).map(|end| end.taker));
        packed.into_iter().for_each(|net| self.nodes[net].driver = Driver::BlockRamRegister);
    }

    fn instantiate(&mut self, netlist: &'a Netlist, module: &'a Module, path: String) -> Result<Net> {
        let first = self.nodes.len();
        let connected = module.cells.values().flat_map(|cell| cell.connections.values());
        let bits = connected.chain(module.ports.values().map(|port| &port.bits));
        let last = bits.flat_map(|bits| nets(first, bits).flatten()).max().unwrap_or(first);
        self.nodes.resize(last + 1, Node::default());
        self.scopes.push(Scope { path: path.clone(), module, first });

        for (name, cell) in &module.cells {
            let Some(inner) = netlist.submodule(&cell.kind) else {
                self.add_primitive(Primitive::named(&cell.kind)?, cell, first);
                continue;
            };
            let inner_first = self.instantiate(netlist, inner, format!("{path}{name}."))?;
            for (name, port) in &inner.ports {
                let outside = cell.connections.get(name).into_iter().flat_map(|bits| nets(first, bits));
                for (outer, inner) in outside.zip(nets(inner_first, &port.bits)) {
                    let (from, to) = if port.direction == "input" { (outer, inner) } else { (inner, outer) };
                    if let (Some(from), Some(to)) = (from, to) {
                        self.nodes[to].driver = Driver::Port(from);
                    }
                }
            }
        }
        Ok(first)
    }

    fn add_primitive(&mut self, primitive: Primitive, cell: &Cell, first: Net) {
        let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
        for (name, bits) in cell.connections.iter().filter(|(name, _)| !primitive.is_clock(name)) {
            let is_output = cell.port_directions.get(name).is_some_and(|way| way == "output");
            let pins = nets(first, bits).flatten().map(|net| (name.as_str(), net));
            if is_output { &mut outputs } else { &mut inputs }.extend(pins);
        }
        inputs.iter().for_each(|&(_, net)| self.nodes[net].loads += 1);
        let (driver, delay) = match primitive {
            Primitive::Carry => return self.add_carry(cell, first),
            Primitive::Lut => (Driver::Lut, Some(self.delays.lut)),
            Primitive::WideMux => (Driver::WideMux, Some(self.delays.wide_mux)),
            Primitive::Dsp => return self.add_dsp(cell, &inputs, &outputs),
            Primitive::LutMemory(_) => (Driver::LutMemory, None),
            Primitive::FlipFlop => (Driver::FlipFlop, None),
            Primitive::BlockRam(_) | Primitive::UltraRam => (Driver::BlockRam, None),
        };
        let mut arcs = Vec::new();
        for (name, net) in inputs {
            let pin = match (driver, name) {
                (Driver::WideMux, "I0" | "I1") => Pin::MuxData,
                (Driver::FlipFlop, "D") => Pin::FlipFlopData,
                _ => Pin::Other,
            };
            let is_address = driver == Driver::LutMemory && name.starts_with('A');
            let through = delay.or(is_address.then_some(self.delays.lut_ram_from_address));
            arcs.extend(through.map(|delay| Arc { from: net, pin, delay }));
            if delay.is_none() {
                self.ends.push(End { net, pin, delay: 0.0, taker: outputs.first().map_or(net, |&(_, output)| output) });
            }
        }
        for (_, output) in outputs {
            (self.nodes[output].driver, self.nodes[output].arcs) = (driver, arcs.clone());
        }
    }

    /// A path ends at the first of its two registers that the DSP uses. It counts no other as there.
    fn add_dsp(&mut self, cell: &Cell, inputs: &[(&str, Net)], outputs: &[(&str, Net)]) {
        let (holds_product, holds_sum) = (cell.has("MREG"), cell.has("PREG"));
        let Delays { dsp, dsp_adder, dsp_from_clock, .. } = self.delays;
        let mut arcs = Vec::new();
        for &(name, net) in inputs {
            let pin = if name == "PCIN" { Pin::Cascade } else { Pin::Other };
            let is_factor = matches!(name, "A" | "B");
            let delay = if is_factor { dsp } else { dsp_adder };
            if holds_sum || holds_product && is_factor {
                self.ends.push(End { net, pin, delay, taker: outputs.first().map_or(net, |&(_, output)| output) });
            } else {
                arcs.push(Arc { from: net, pin, delay });
            }
        }
        let launch = dsp_from_clock + if holds_product && !holds_sum { dsp_adder } else { 0.0 };
        for &(_, output) in outputs {
            (self.nodes[output].driver, self.nodes[output].arcs) = (Driver::Dsp(launch), arcs.clone());
        }
    }

    fn add_carry(&mut self, cell: &Cell, first: Net) {
        let Delays { into_carry, carry_bit, .. } = self.delays;
        let net = |name: &str, index: u8| nets(first, cell.connections.get(name)?).nth(index.into())?;
        for (top, driver) in (0..4).flat_map(|top| [(top, Driver::Sum), (top, Driver::Carry)]) {
            let Some(output) = net(if driver == Driver::Sum { "O" } else { "CO" }, top) else { continue };
            let arc = |name, low: u8, pin| {
                let entry = if pin == Pin::CarryIn { 0.0 } else { into_carry };
                Some(Arc { from: net(name, low)?, pin, delay: entry + f32::from(top - low + 1) * carry_bit })
            };
            let propagated = (0..=top).map(|low| arc("S", low, Pin::Propagate));
            let generated = (0..top + u8::from(driver == Driver::Carry)).map(|low| arc("DI", low, Pin::Other));
            let carried = [arc("CI", 0, Pin::CarryIn), arc("CYINIT", 0, Pin::Other)];
            self.nodes[output].driver = driver;
            self.nodes[output].arcs = propagated.chain(generated).chain(carried).flatten().collect();
        }
    }

    /// Names nets by the wires that hold them. It prefers the names that the RTL gave, and then short ones.
    pub fn namer(&self) -> impl FnMut(Net) -> String {
        let mut known: HashMap<Net, HashMap<Net, &str>> = HashMap::new();
        move |net| {
            let scope = &self.scopes[self.scopes.partition_point(|scope| scope.first <= net) - 1];
            let names = known.entry(scope.first).or_insert_with(|| {
                let mut wires: Vec<_> = scope.module.netnames.iter().collect();
                wires.sort_by_key(|(name, _)| {
                    (name.contains('$'), name.contains("_zz"), name.contains("io_"), name.len())
                });
                let bits = |wire: &'a Wire| nets(scope.first, &wire.bits).flatten();
                wires.iter().rev().flat_map(|(name, wire)| bits(wire).map(|net| (net, name.as_str()))).collect()
            });
            format!("{}{}", scope.path, names.get(&net).unwrap_or(&"?"))
        }
    }
}
