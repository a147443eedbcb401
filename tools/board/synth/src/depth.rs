//! The depth rule: no path between registers is deeper than one DSP multiply-add, or one field-wide addition and two
//! LUT levels, or eight LUT levels.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};

use anyhow::{Result, ensure};
use scotopic_isa::{GUARD_BITS, SCALE_BITS, Width};

use crate::graph::{Graph, Net, Step};
use crate::netlist::Netlist;

const LUT_LEVELS: u16 = 8;
const LUT_LEVELS_BESIDE_ADDITION: u16 = 2;
const DSP_ADDER_BITS: u16 = 48;

/// Among LUT levels, a carry chain counts as one, and as one more for each run of this many bits.
const CARRY_BITS_PER_LEVEL: u16 = 32;

/// What one path passes through.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Depth {
    pub dsps: u16,
    pub chains: u16,
    pub carry_bits: u16,
    /// The LUTs that are a carry chain's half adders.
    pub adder_luts: u16,
    /// All other LUTs. A wide multiplexer or a read of LUT RAM counts as one.
    pub luts: u16,
}

/// The three forms that a path may take.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Form {
    Multiplication,
    Addition,
    Logic,
}

impl Depth {
    fn levels(self) -> u16 {
        self.luts + self.adder_luts + self.chains + self.carry_bits / CARRY_BITS_PER_LEVEL
    }

    pub fn form(self) -> Form {
        if self.dsps > 0 {
            Form::Multiplication
        } else if self.chains == 1 && self.luts <= LUT_LEVELS_BESIDE_ADDITION {
            Form::Addition
        } else {
            Form::Logic
        }
    }

    pub fn is_allowed(self, width: Width) -> bool {
        match self.form() {
            Form::Multiplication => {
                let one_addition = self.luts + self.adder_luts <= 1 && self.chains <= 1;
                self.dsps == 1 && one_addition && self.carry_bits <= DSP_ADDER_BITS
            }
            // A word with the accumulator's extra bits.
            Form::Addition => usize::from(self.carry_bits) <= width.bits() + SCALE_BITS + GUARD_BITS,
            Form::Logic => self.levels() <= LUT_LEVELS,
        }
    }

    fn is_within(self, other: Depth) -> bool {
        let counts = |depth: Depth| [depth.dsps, depth.chains, depth.carry_bits, depth.adder_luts, depth.luts];
        counts(self).into_iter().zip(counts(other)).all(|(mine, theirs)| mine <= theirs)
    }

    /// Orders paths by how bad they are.
    fn rank(self, width: Width) -> impl Ord {
        (!self.is_allowed(width), self.dsps, self.levels(), self.carry_bits)
    }

    fn after(mut self, step: Step, from_lut: bool) -> Depth {
        match step {
            Step::Port => {}
            Step::Lut => self.luts += 1,
            Step::Dsp => self.dsps += 1,
            Step::AlongCarry { bits } => {
                self.chains = self.chains.max(1);
                self.carry_bits += bits;
            }
            Step::IntoCarry { bits, propagate } => {
                self.chains += 1;
                self.carry_bits += bits;
                if propagate && from_lut {
                    self.luts -= 1;
                    self.adder_luts += 1;
                }
            }
        }
        self
    }
}

impl Display for Depth {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Depth { dsps, chains, carry_bits, luts, .. } = *self;
        match self.form() {
            Form::Multiplication => write!(f, "{dsps} DSP, {luts} LUT levels and {carry_bits} bits of carry"),
            Form::Addition => write!(f, "a {carry_bits}-bit addition and {luts} LUT levels"),
            Form::Logic => write!(f, "{} LUT levels (carry chains among them: {chains})", self.levels()),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Path {
    pub depth: Depth,
    pub from: String,
    pub to: String,
}

impl Display for Path {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{}, from {} to {}", self.depth, self.from, self.to)
    }
}

pub struct Paths {
    /// The deepest path of each form.
    pub deepest: Vec<Path>,
    /// For each wire that a path beyond the rule ends in, the worst such path.
    pub violations: Vec<Path>,
}

/// The paths into one net that no other path outdoes in every count, each with the net that it starts from.
type Front = Vec<(Depth, Net)>;

/// The front of every net, found in topological order.
fn fronts(graph: &Graph) -> Result<Vec<Front>> {
    let mut fronts = vec![Front::new(); graph.sources.len()];
    let mut entered = vec![false; fronts.len()];
    let mut stack: Vec<Net> = graph.ends.iter().map(|&(net, _)| net).collect();
    while let Some(&net) = stack.last() {
        if !entered[net] {
            entered[net] = true;
            for &(source, _) in graph.sources[net].iter().filter(|(source, _)| fronts[*source].is_empty()) {
                ensure!(!entered[source], "a combinational loop runs through {}", graph.namer()(net));
                stack.push(source);
            }
            continue;
        }
        stack.pop();
        if fronts[net].is_empty() {
            fronts[net] = front(graph, &fronts, net);
        }
    }
    Ok(fronts)
}

fn front(graph: &Graph, fronts: &[Front], net: Net) -> Front {
    if graph.sources[net].is_empty() {
        return vec![(Depth::default(), net)];
    }
    let mut front = Front::new();
    for &(source, step) in &graph.sources[net] {
        let from_lut = graph.sources[source].first().is_some_and(|&(_, step)| step == Step::Lut);
        for &(depth, start) in &fronts[source] {
            let depth = depth.after(step, from_lut);
            if !front.iter().any(|&(other, _)| depth.is_within(other)) {
                front.retain(|&(other, _)| !other.is_within(depth));
                front.push((depth, start));
            }
        }
    }
    front
}

fn keep_worst<K: Ord, T>(worst: &mut BTreeMap<K, (Depth, T)>, key: K, depth: Depth, path: T, width: Width) {
    if worst.get(&key).is_none_or(|(other, _)| depth.rank(width) > other.rank(width)) {
        worst.insert(key, (depth, path));
    }
}

/// Measures every path of a module, through all that it holds. Its ports count as registers.
pub fn measure(netlist: &Netlist, top: &str, width: Width) -> Result<Paths> {
    let graph = Graph::new(netlist, top)?;
    let fronts = fronts(&graph)?;
    let mut name = graph.namer();
    let (mut deepest, mut violations) = (BTreeMap::new(), BTreeMap::new());
    for &(net, taker) in &graph.ends {
        for &(depth, start) in &fronts[net] {
            keep_worst(&mut deepest, depth.form(), depth, (start, taker), width);
            if !depth.is_allowed(width) {
                keep_worst(&mut violations, name(taker), depth, (start, taker), width);
            }
        }
    }
    let mut path = |(depth, (from, to))| Path { depth, from: name(from), to: name(to) };
    Ok(Paths {
        deepest: deepest.into_values().map(&mut path).collect(),
        violations: violations.into_values().map(&mut path).collect(),
    })
}
