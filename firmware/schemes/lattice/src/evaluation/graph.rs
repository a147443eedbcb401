//! A circuit as operations on single polynomials.
//!
//! A ciphertext is kept as values at the roots of X^n + 1, modulo primes whose product is far above q. So it is an exact
//! integer polynomial, which is reduced modulo q only when a product or a key switch needs that, or when it would
//! outgrow the primes. Equal nodes are one node, so no operand is transformed twice.

use alloc::collections::BTreeMap;
use alloc::vec;
use alloc::vec::Vec;

use crate::circuit::{Circuit, Gate};
use crate::parameters::Parameters;

/// A longer sum is cut, so that no stage is long.
const MAX_TERMS: usize = 16;

pub type Id = usize;
pub type Term = scotopic_ntt::Term<Id>;

/// Values that the key holds. All but the last are in Montgomery form, so a product with one has no factor.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Constant {
    Plaintext(usize),
    /// Of a key, its polynomial. A rotation's has had its automorphism undone.
    Key(usize, usize),
    /// q / t, rounded down.
    Scaling,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Node {
    /// The coefficients of one of the request's polynomials.
    Operand(usize),
    Constant(Constant),
    /// The values of coefficients, or of one of their digits.
    Lift(Id),
    Digit(Id, usize),
    /// With the key whose automorphism follows.
    Sum(Vec<Term>, Option<usize>),
    /// The coefficients of values, modulo q.
    Reduce(Id),
    /// Those of a product, scaled by t / q.
    Round(Id),
}

impl Node {
    pub fn sources(&self) -> Vec<Id> {
        match self {
            Node::Operand(_) | Node::Constant(_) => Vec::new(),
            Node::Lift(source) | Node::Digit(source, _) | Node::Reduce(source) | Node::Round(source) => vec![*source],
            Node::Sum(terms, _) => terms.iter().flat_map(Term::factors).collect(),
        }
    }
}

/// A node's sources come before it.
pub struct Graph {
    pub nodes: Vec<Node>,
    /// The coefficients of each polynomial of the result.
    pub results: Vec<Id>,
}

/// A sum that has no node yet.
#[derive(Clone)]
struct Polynomial {
    terms: Vec<Term>,
    /// No coefficient's is larger.
    magnitude: f64,
}

type Value = Vec<Polynomial>;

/// The bits of magnitudes.
#[derive(Clone, Copy)]
pub struct Sizes {
    /// Of a coefficient modulo q, and of a key switch's sum.
    pub reduced: usize,
    pub switched: usize,
    /// What a product with a plaintext adds.
    pub plain: usize,
}

impl Sizes {
    /// `growth` is a key switch's.
    pub fn new(parameters: &Parameters, growth: usize) -> Sizes {
        let (reduced, t) = (parameters.modulus_bits(), parameters.plaintext_modulus());
        Sizes { reduced, switched: reduced + growth, plain: (t.ilog2() + parameters.degree().ilog2()) as usize }
    }

    /// What the primes must hold, for each of these gates to be possible.
    pub fn needed(self, parameters: &Parameters, gates: &[Gate]) -> usize {
        let bits = |gate: &Gate| match gate {
            Gate::Multiply(..) => parameters.product_bits().max(self.switched + 1),
            Gate::MultiplyPlain(..) => self.reduced + self.plain,
            Gate::Rotate(..) => self.switched + 1,
            _ => self.reduced + 1,
        };
        gates.iter().map(bits).fold(self.reduced, usize::max)
    }
}

fn power_of_two(exponent: usize) -> f64 {
    f64::from_bits((1023 + exponent.min(1000) as u64) << 52)
}

fn term(a: Id, b: Option<Id>) -> Term {
    Term { is_negative: false, a, b }
}

fn negated(mut value: Value) -> Value {
    value.iter_mut().flat_map(|polynomial| &mut polynomial.terms).for_each(|term| term.is_negative ^= true);
    value
}

struct Builder {
    nodes: Vec<Node>,
    ids: BTreeMap<Node, Id>,
    sizes: Sizes,
    /// The largest magnitude that the primes hold.
    capacity: f64,
    digits: usize,
}

impl Graph {
    /// The primes hold `capacity` bits, which is at least what is [needed](Sizes::needed).
    pub fn new(circuit: &Circuit, sizes: Sizes, capacity: usize) -> Graph {
        let (wiring, capacity) = (&circuit.wiring, power_of_two(capacity));
        let (parameters, nodes, ids) = (&wiring.label.parameters, Vec::new(), BTreeMap::new());
        let (mut builder, size) = (
            Builder { nodes, ids, sizes, capacity, digits: parameters.digits() },
            wiring.kinds()[0].polynomials(parameters),
        );
        let operands = (0..wiring.inputs.len() * size).map(|index| builder.node(Node::Operand(index)));
        let operands = Vec::from_iter(operands).into_iter().map(|operand| builder.lift(operand));
        let mut values = Vec::from_iter(Vec::from_iter(operands).chunks(size).map(Value::from));
        let mut uses = vec![0; values.len() + wiring.gates.len()];
        wiring.gates.iter().flat_map(|gate| gate.operands()).for_each(|value| uses[value] += 1);
        for &gate in &wiring.gates {
            let own = |index: usize| values[index].clone();
            let value = match gate {
                Gate::Add(a, b) => builder.add(own(a), own(b)),
                Gate::Subtract(a, b) => builder.add(own(a), negated(own(b))),
                Gate::Negate(a) => negated(own(a)),
                Gate::Multiply(a, b) => builder.multiply([own(a), own(b)], circuit.relinearisation().unwrap_or(0)),
                Gate::AddPlain(a, plaintext) => builder.add_plain(own(a), plaintext),
                Gate::MultiplyPlain(a, plaintext) => builder.multiply_plain(own(a), plaintext),
                Gate::Rotate(a, key) => builder.rotate(own(a), key),
            };
            let is_due = uses[values.len()] > 1 || value[0].terms.len() > MAX_TERMS;
            values.push(if is_due { builder.settled(value) } else { value });
        }
        let result = builder.settled(values.pop().unwrap_or_default());
        Graph {
            results: result.iter().map(|polynomial| builder.coefficients(polynomial)).collect(),
            nodes: builder.nodes,
        }
    }
}

impl Builder {
    fn node(&mut self, node: Node) -> Id {
        *self.ids.entry(node).or_insert_with_key(|node| {
            self.nodes.push(node.clone());
            self.nodes.len() - 1
        })
    }

    fn lift(&mut self, coefficients: Id) -> Polynomial {
        let terms = vec![term(self.node(Node::Lift(coefficients)), None)];
        Polynomial { terms, magnitude: power_of_two(self.sizes.reduced) }
    }

    fn values(&mut self, polynomial: &Polynomial) -> Id {
        match polynomial.terms[..] {
            [Term { is_negative: false, a, b: None }] => a,
            _ => self.node(Node::Sum(polynomial.terms.clone(), None)),
        }
    }

    /// With a node for each polynomial. They stand together, so that they share their plaintexts' loads.
    fn settled(&mut self, value: Value) -> Value {
        value.iter().map(|own| Polynomial { terms: vec![term(self.values(own), None)], ..*own }).collect()
    }

    fn coefficients(&mut self, polynomial: &Polynomial) -> Id {
        let values = self.values(polynomial);
        match self.nodes[values] {
            Node::Lift(coefficients) => coefficients,
            _ => self.node(Node::Reduce(values)),
        }
    }

    /// Reduced modulo q, if it could have a magnitude above this.
    fn within(&mut self, polynomial: Polynomial, most: f64) -> Polynomial {
        if polynomial.magnitude <= most {
            return polynomial;
        }
        let coefficients = self.coefficients(&polynomial);
        self.lift(coefficients)
    }

    fn plus(&mut self, a: Polynomial, b: Polynomial) -> Polynomial {
        let [a, b] = [a, b].map(|own| self.within(own, self.capacity / 2.0));
        Polynomial { terms: [a.terms, b.terms].concat(), magnitude: a.magnitude + b.magnitude }
    }

    /// A long sum of products that meets something else gets its nodes, so that it can run early beside its like.
    fn add(&mut self, a: Value, b: Value) -> Value {
        let products = |value: &Value| value[0].terms.iter().filter(|term| term.b.is_some()).count();
        let a = if products(&a) > self.digits && products(&b) == 0 { self.settled(a) } else { a };
        a.into_iter().zip(b).map(|(a, b)| self.plus(a, b)).collect()
    }

    fn add_plain(&mut self, mut value: Value, plaintext: usize) -> Value {
        let [a, b] = [Constant::Plaintext(plaintext), Constant::Scaling].map(|own| self.node(Node::Constant(own)));
        let scaled = Polynomial { terms: vec![term(a, Some(b))], magnitude: power_of_two(self.sizes.reduced) };
        value[0] = self.plus(value[0].clone(), scaled);
        value
    }

    fn multiply_plain(&mut self, value: Value, plaintext: usize) -> Value {
        let (factor, gain) =
            (self.node(Node::Constant(Constant::Plaintext(plaintext))), power_of_two(self.sizes.plain));
        let product = |polynomial| {
            let own = self.within(polynomial, self.capacity / gain);
            Polynomial { terms: vec![term(self.values(&own), Some(factor))], magnitude: own.magnitude * gain }
        };
        value.into_iter().map(product).collect()
    }

    /// The sum of each digit times the key's polynomial for it, for each of so many results.
    fn switch(&mut self, coefficients: Id, key: usize, results: usize) -> Value {
        let digits = Vec::from_iter((0..self.digits).map(|digit| self.node(Node::Digit(coefficients, digit))));
        let sum = |result: usize| {
            let factor = |digit| Node::Constant(Constant::Key(key, result * digits.len() + digit));
            let terms = digits.iter().enumerate().map(|(index, &digit)| term(digit, Some(self.node(factor(index)))));
            Polynomial { terms: terms.collect(), magnitude: power_of_two(self.sizes.switched) }
        };
        (0..results).map(sum).collect()
    }

    fn multiply(&mut self, factors: [Value; 2], key: usize) -> Value {
        let [a, b] = factors.map(|value| {
            let reduced = self.settled(value).into_iter().map(|own| self.within(own, 0.0).terms[0].a);
            Vec::from_iter(reduced)
        });
        let sums = Vec::from_iter((0..a.len() + b.len() - 1).map(|power| {
            let terms = (0..=power).filter_map(|i| Some(term(*a.get(i)?, Some(*b.get(power - i)?))));
            self.node(Node::Sum(terms.collect(), None))
        }));
        let rounded = Vec::from_iter(sums.into_iter().map(|sum| self.node(Node::Round(sum))));
        let mut value = self.switch(rounded[rounded.len() - 1], key, a.len());
        for (polynomial, &kept) in value.iter_mut().zip(&rounded[..rounded.len() - 1]) {
            let kept = self.lift(kept);
            *polynomial = self.plus(polynomial.clone(), kept);
        }
        value
    }

    /// The key switch comes before the automorphism, so every rotation of one value has the same digits.
    fn rotate(&mut self, value: Value, key: usize) -> Value {
        let value = self.settled(value);
        let coefficients = self.coefficients(&value[1]);
        let mut switched = self.switch(coefficients, key, value.len());
        switched[0] = self.plus(switched[0].clone(), value[0].clone());
        let rotated = |own: Polynomial| Polynomial {
            magnitude: own.magnitude,
            terms: vec![term(self.node(Node::Sum(own.terms, Some(key))), None)],
        };
        switched.into_iter().map(rotated).collect()
    }
}
