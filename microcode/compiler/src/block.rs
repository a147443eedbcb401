//! Symbolic field elements. Sums of products stay unreduced until something needs their word.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::{Add, Mul, Neg, Sub};

use num_bigint::BigUint;
use scotopic_isa::{MAX_SCALE, Operand};

use crate::constants::Constants;
use crate::formula::{Formula, Formulas};
use crate::graph::{Graph, Node, ONE, Product, Value, ZERO};

/// A linear combination of at most this weight is cheaper on the adder than on the multiplier.
const ADDER_WEIGHT: i64 = 4;

/// Scales by their sorted factors. A linear term has the factor [`ONE`]. The weight is at most [`MAX_SCALE`].
type Polynomial = BTreeMap<[Value; 2], i64>;

fn weight(polynomial: &Polynomial) -> i64 {
    polynomial.values().map(|scale| scale.abs()).sum()
}

/// Straight-line code. Loads see memory as it was before the block, whatever it stores.
pub struct Block<'a> {
    constants: &'a RefCell<Constants>,
    graph: RefCell<Graph>,
    polynomials: RefCell<Vec<Polynomial>>,
    formulas: RefCell<Formulas>,
}

/// An element of the field, in a block.
#[derive(Clone, Copy)]
pub struct Fp<'b> {
    block: &'b Block<'b>,
    index: usize,
    /// What the source means by it.
    formula: Option<usize>,
}

impl<'a> Block<'a> {
    pub(crate) fn new(constants: &'a RefCell<Constants>) -> Self {
        Block { constants, graph: RefCell::default(), polynomials: RefCell::default(), formulas: RefCell::default() }
    }

    pub(crate) fn finish(self) -> (Graph, Formulas) {
        (self.graph.into_inner(), self.formulas.into_inner())
    }

    pub fn load(&self, home: Operand) -> Fp<'_> {
        self.term(1, [ONE, self.value(Node::Input(home))]).meaning(Some(Formula::Load(home)))
    }

    pub fn load_array<const N: usize>(&self, first: Operand) -> [Fp<'_>; N] {
        std::array::from_fn(|i| self.load(first + i))
    }

    pub fn store(&self, home: Operand, element: Fp) {
        let value = element.value();
        self.graph.borrow_mut().store(home, value);
        self.formulas.borrow_mut().stores.push((home, element.formula));
    }

    pub fn store_all<'b>(&self, first: Operand, elements: impl IntoIterator<Item = Fp<'b>>) {
        elements.into_iter().enumerate().for_each(|(i, element)| self.store(first + i, element));
    }

    /// A constant residue. A small one costs nothing, as it becomes a product's scale.
    pub fn constant(&self, value: &BigUint) -> Fp<'_> {
        let mut constants = self.constants.borrow_mut();
        let element = match constants.small(value, MAX_SCALE) {
            Some(scale) => self.term(scale, [ONE, ONE]),
            None => self.load(Operand::at(constants.address(value))),
        };
        element.meaning(Some(Formula::Constant(value.clone().into())))
    }

    pub fn integer(&self, value: i64) -> Fp<'_> {
        let p = self.constants.borrow().p.clone();
        let magnitude = value.unsigned_abs() % &p;
        self.constant(&if value < 0 { (&p - magnitude) % &p } else { magnitude })
    }

    fn value(&self, node: Node) -> Value {
        self.graph.borrow_mut().value(node)
    }

    fn term(&self, scale: i64, mut factors: [Value; 2]) -> Fp<'_> {
        factors.sort();
        self.element(Polynomial::from([(factors, scale)]))
    }

    fn element(&self, mut polynomial: Polynomial) -> Fp<'_> {
        polynomial.retain(|factors, scale| *scale != 0 && factors[0] != ZERO);
        let mut polynomials = self.polynomials.borrow_mut();
        polynomials.push(polynomial);
        Fp { block: self, index: polynomials.len() - 1, formula: None }
    }
}

impl<'b> Fp<'b> {
    pub fn block(self) -> &'b Block<'b> {
        self.block
    }

    /// Computes the element into a word now. Use it on a sum that several results share, and to
    /// set the order of work: of what is ready, the scheduler takes the earliest.
    pub fn reduce(self) -> Self {
        Fp { formula: self.formula, ..self.block.term(1, [ONE, self.value()]) }
    }

    /// A multiple by doubling and adding, which leaves the multiplier free.
    pub fn times_on_adder(self, factor: i64) -> Self {
        let (unit, magnitude) = ((self * factor.signum()).reduce(), factor.unsigned_abs());
        let multiple = (0..magnitude.max(1).ilog2()).rev().fold(unit, |sum, bit| {
            let twice = (sum * 2).reduce();
            if magnitude >> bit & 1 == 1 { (twice + unit).reduce() } else { twice }
        });
        multiple.meaning(self.scaled(factor))
    }

    /// The element whose plain integer this word holds.
    pub fn read_as_plain(self) -> Self {
        let radix = self.block.constants.borrow().radix.clone();
        self * self.block.constant(&radix)
    }

    /// What to store so that the word holds this element as a plain integer.
    pub fn plain(self) -> Self {
        let constants = self.block.constants.borrow();
        let inverse = constants.radix.modinv(&constants.p).expect("p is odd");
        drop(constants);
        let inverse = self.block.constant(&inverse);
        let terms = self.polynomial().into_iter().map(|(factors, scale)| self.block.term(scale, factors) * inverse);
        let product = if self.is_linear() { terms.fold(self.block.integer(0), Add::add) } else { self * inverse };
        product.meaning(self.joined(inverse, Formula::Multiply))
    }

    fn meaning(self, formula: Option<Formula>) -> Self {
        let steps = &mut self.block.formulas.borrow_mut().steps;
        let place = formula.as_ref().map(|_| steps.len());
        steps.extend(formula);
        Fp { formula: place, ..self }
    }

    fn joined(self, other: Self, operation: fn([usize; 2]) -> Formula) -> Option<Formula> {
        Some(operation([self.formula?, other.formula?]))
    }

    fn scaled(self, factor: i64) -> Option<Formula> {
        self.joined(self.meaning(Some(Formula::Constant(factor.into()))), Formula::Multiply)
    }

    fn polynomial(self) -> Polynomial {
        self.block.polynomials.borrow()[self.index].clone()
    }

    fn weight(self) -> i64 {
        weight(&self.polynomial())
    }

    fn is_linear(self) -> bool {
        self.polynomial().keys().all(|factors| factors[0] == ONE)
    }

    /// The element as a multiple of one value, if it is one.
    fn as_multiple(self) -> Option<(i64, Value)> {
        match *Vec::from_iter(self.polynomial()) {
            [] => Some((0, ONE)),
            [([ONE, value], scale)] => Some((scale, value)),
            _ => None,
        }
    }

    fn value(self) -> Value {
        let mut terms = Vec::from_iter(self.polynomial());
        if !self.is_linear() || self.weight() > ADDER_WEIGHT {
            let products = terms.into_iter().map(|(factors, scale)| Product { scale, factors });
            return self.block.value(Node::Sum(products.collect()));
        }
        terms.sort_by_key(|&(_, scale)| scale < 0);
        let units = terms.into_iter().flat_map(|([_, value], scale)| (0..scale.abs()).map(move |_| (value, scale < 0)));
        units.fold(ZERO, |sum, (value, negative)| match negative {
            true => self.block.value(Node::Sub([sum, value])),
            false if sum == ZERO => value,
            false => self.block.value(Node::Add([sum, value])),
        })
    }

    /// Reduces the heavier of two elements.
    fn lighten(self, other: Self) -> (Self, Self) {
        if self.weight() >= other.weight() { (self.reduce(), other) } else { (self, other.reduce()) }
    }

    fn sum(self, other: Self) -> Self {
        let mut sum = self.polynomial();
        other.polynomial().into_iter().for_each(|(factors, scale)| *sum.entry(factors).or_default() += scale);
        if weight(&sum) <= MAX_SCALE {
            return self.block.element(sum);
        }
        let (a, b) = self.lighten(other);
        a.sum(b)
    }

    fn product(self, other: Self) -> Self {
        let (a, b) = match (self.as_multiple(), other.as_multiple()) {
            (Some((scale, ONE)), _) => return other * scale,
            (_, Some((scale, ONE))) => return self * scale,
            (Some((s, a)), Some((t, b))) if (s * t).abs() <= MAX_SCALE => return self.block.term(s * t, [a, b]),
            (Some(_), Some(_)) => self.lighten(other),
            (None, _) => (self.reduce(), other),
            (_, None) => (self, other.reduce()),
        };
        a.product(b)
    }

    fn multiple(self, factor: i64) -> Self {
        if factor.abs() > MAX_SCALE {
            return self * self.block.integer(factor);
        }
        let element = if self.weight() * factor.abs() > MAX_SCALE { self.reduce() } else { self };
        self.block.element(element.polynomial().into_iter().map(|(factors, scale)| (factors, scale * factor)).collect())
    }
}

impl Add for Fp<'_> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.sum(other).meaning(self.joined(other, Formula::Add))
    }
}

impl Mul for Fp<'_> {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        self.product(other).meaning(self.joined(other, Formula::Multiply))
    }
}

impl Mul<i64> for Fp<'_> {
    type Output = Self;

    fn mul(self, factor: i64) -> Self {
        self.multiple(factor).meaning(self.scaled(factor))
    }
}

impl Neg for Fp<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self * -1
    }
}

impl Sub for Fp<'_> {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + -other
    }
}
