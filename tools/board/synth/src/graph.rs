//! The whole design's combinational connections, net by net and across module boundaries.

use std::collections::HashMap;

use anyhow::Result;

use crate::netlist::{Bit, Cell, Module, Netlist, Wire};
use crate::primitive::Primitive;

pub(crate) type Net = usize;

/// What a signal passes through between two nets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Step {
    Port,
    Lut,
    Dsp,
    /// Into a carry chain and over `bits` of it. A `propagate` input is the one that an adder's own LUT drives.
    IntoCarry {
        bits: u16,
        propagate: bool,
    },
    AlongCarry {
        bits: u16,
    },
}

/// One instance of a module. Its nets are numbered from `first` on.
struct Scope<'a> {
    path: String,
    module: &'a Module,
    first: Net,
}

#[derive(Default)]
pub(crate) struct Graph<'a> {
    scopes: Vec<Scope<'a>>,
    /// For each net, the nets that it depends on within a cycle.
    pub sources: Vec<Vec<(Net, Step)>>,
    /// The nets that a register, a memory or an output of the design takes, each with a net that names the taker.
    pub ends: Vec<(Net, Net)>,
}

fn nets(first: Net, bits: &[Bit]) -> impl Iterator<Item = Option<Net>> {
    bits.iter().map(move |bit| Some(first + bit.as_u64()? as usize))
}

impl<'a> Graph<'a> {
    pub fn new(netlist: &'a Netlist, top: &str) -> Result<Graph<'a>> {
        let (mut graph, module) = (Graph::default(), netlist.module(top)?);
        let first = graph.instantiate(netlist, module, String::new())?;
        for port in module.ports.values().filter(|port| port.direction == "output") {
            graph.ends.extend(nets(first, &port.bits).flatten().map(|net| (net, net)));
        }
        Ok(graph)
    }

    fn instantiate(&mut self, netlist: &'a Netlist, module: &'a Module, path: String) -> Result<Net> {
        let first = self.sources.len();
        let connected = module.cells.values().flat_map(|cell| cell.connections.values());
        let bits = connected.chain(module.ports.values().map(|port| &port.bits));
        let last = bits.flat_map(|bits| nets(first, bits).flatten()).max().unwrap_or(first);
        self.sources.resize(last + 1, Vec::new());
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
                    self.connect(from, to, Step::Port);
                }
            }
        }
        Ok(first)
    }

    fn connect(&mut self, from: Option<Net>, to: Option<Net>, step: Step) {
        if let (Some(from), Some(to)) = (from, to) {
            self.sources[to].push((from, step));
        }
    }

    fn add_primitive(&mut self, primitive: Primitive, cell: &Cell, first: Net) {
        let pins = |wanted: &dyn Fn(&str, bool) -> bool| -> Vec<Net> {
            let is_output = |name: &str| cell.port_directions.get(name).is_some_and(|way| way == "output");
            let ports = cell.connections.iter().filter(|(name, _)| wanted(name, is_output(name)));
            ports.flat_map(|(_, bits)| nets(first, bits).flatten()).collect()
        };
        let (inputs, outputs) = (pins(&|_, output| !output), pins(&|_, output| output));
        let (through, step, clocked) = match primitive {
            Primitive::Carry => return self.add_carry(cell, first),
            Primitive::Lut | Primitive::WideMux => (inputs, Step::Lut, false),
            Primitive::Dsp => (inputs, Step::Dsp, false),
            Primitive::LutMemory(_) => (pins(&|name, output| !output && name.starts_with('A')), Step::Lut, true),
            Primitive::FlipFlop | Primitive::BlockRam(_) | Primitive::UltraRam => (Vec::new(), Step::Port, true),
        };
        for &output in &outputs {
            self.sources[output].extend(through.iter().map(|&input| (input, step)));
        }
        if clocked {
            self.ends.extend(pins(&|_, output| !output).into_iter().map(|net| (net, *outputs.first().unwrap_or(&net))));
        }
    }

    fn add_carry(&mut self, cell: &Cell, first: Net) {
        let pin = |name: &str, index: u16| nets(first, cell.connections.get(name)?).nth(index.into())?;
        for top in 0..4 {
            let (sum, carry) = (pin("O", top), pin("CO", top));
            for output in [sum, carry] {
                self.connect(pin("CI", 0), output, Step::AlongCarry { bits: top + 1 });
                self.connect(pin("CYINIT", 0), output, Step::IntoCarry { bits: top + 1, propagate: false });
                for low in 0..=top {
                    let bits = top - low + 1;
                    self.connect(pin("S", low), output, Step::IntoCarry { bits, propagate: true });
                    if low < top || output == carry {
                        self.connect(pin("DI", low), output, Step::IntoCarry { bits, propagate: false });
                    }
                }
            }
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
