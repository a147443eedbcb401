//! A block as a graph of values, each of which fills one data word.

use std::collections::HashMap;

use scotopic_check::Pack;
use scotopic_isa::{Base, Operand};

/// An index into [`Graph::nodes`]. A value's operands come before it.
pub type Value = usize;

pub const ZERO: Value = 0;
pub const ONE: Value = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Product {
    pub scale: i64,
    pub factors: [Value; 2],
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    Input(Operand),
    /// Products that share one reduction.
    Sum(Vec<Product>),
    Add([Value; 2]),
    Sub([Value; 2]),
}

impl Node {
    pub fn operands(&self) -> Vec<Value> {
        match self {
            Node::Input(_) => Vec::new(),
            Node::Sum(products) => products.iter().flat_map(|product| product.factors).collect(),
            Node::Add(operands) | Node::Sub(operands) => operands.to_vec(),
        }
    }
}

pub struct Graph {
    pub nodes: Vec<Node>,
    known: HashMap<Node, Value>,
    stores: Vec<(Operand, Value)>,
}

/// The values that a block needs, and where its results go.
pub struct Plan {
    pub nodes: Vec<Node>,
    pub live: Vec<bool>,
    /// The word of each input and each result.
    pub homes: Vec<Option<Operand>>,
    /// For each result, the values that read its word's old contents and so must come first.
    pub after: Vec<Vec<Value>>,
}

impl Plan {
    pub fn is_input(&self, value: Value) -> bool {
        matches!(self.nodes[value], Node::Input(_))
    }
}

impl Default for Graph {
    fn default() -> Graph {
        let mut graph = Graph { nodes: Vec::new(), known: HashMap::new(), stores: Vec::new() };
        let constants = [Pack::ZERO, Pack::ONE].map(|address| graph.value(Node::Input(Operand::at(address))));
        debug_assert_eq!(constants, [ZERO, ONE]);
        graph
    }
}

impl Graph {
    /// The value of a node; equal nodes share one.
    pub fn value(&mut self, node: Node) -> Value {
        *self.known.entry(node).or_insert_with_key(|node| {
            self.nodes.push(node.clone());
            self.nodes.len() - 1
        })
    }

    fn copy(&mut self, value: Value) -> Value {
        self.nodes.push(Node::Add([value, ZERO]));
        self.nodes.len() - 1
    }

    /// Has `value` in `home` when the block ends. Inputs keep their values until then.
    pub fn store(&mut self, home: Operand, value: Value) {
        assert!(self.stores.iter().all(|&(other, _)| other != home), "{home} is stored twice");
        let value = if matches!(self.nodes[value], Node::Input(_)) { self.copy(value) } else { value };
        self.stores.push((home, value));
    }

    /// A result is computed straight into its word if every reader of that word comes earlier in
    /// the source, and is otherwise copied there. `aliased` says that the bases may be equal.
    pub fn plan(mut self, aliased: bool) -> Plan {
        let mut live = vec![false; self.nodes.len()];
        self.stores.iter().for_each(|&(_, value)| live[value] = true);
        for value in (0..live.len()).rev() {
            if live[value] {
                self.nodes[value].operands().into_iter().for_each(|operand| live[operand] = true);
            }
        }
        let mut homes: Vec<_> =
            self.nodes.iter().map(|node| if let Node::Input(home) = node { Some(*home) } else { None }).collect();
        let inputs = homes.clone();
        let overlap = |a: Operand, b: Operand| {
            a == b || aliased && a.offset == b.offset && a.base != Base::Absolute && b.base != Base::Absolute
        };

        let mut after = vec![Vec::new(); live.len()];
        for (home, mut value) in std::mem::take(&mut self.stores) {
            let reads_home = |operand: &Value| inputs[*operand].is_some_and(|input| overlap(input, home));
            let readers: Vec<_> = (0..inputs.len())
                .filter(|&reader| live[reader] && self.nodes[reader].operands().iter().any(reads_home))
                .collect();
            if homes[value].is_some() || readers.iter().any(|&reader| reader > value) {
                value = self.copy(value);
                live.push(true);
                homes.push(None);
                after.push(Vec::new());
            }
            homes[value] = Some(home);
            after[value] = readers.into_iter().filter(|&reader| reader != value).collect();
        }
        Plan { nodes: self.nodes, live, homes, after }
    }
}
