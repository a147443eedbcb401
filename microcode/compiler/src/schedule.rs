//! Orders a block's instructions for an in-order core with one accumulator.
//!
//! The multiplier takes the sum that would stall it least, and the earliest in the source among
//! equals. Additions fill the cycles in which it cannot issue, such as the slots of reductions.

use scotopic_isa::{Arithmetic, Finish, Operation, Slots, Unit, Width};

use crate::graph::{Node, ONE, Plan, Product, Value};

struct Scheduler<'a> {
    plan: &'a Plan,
    slots: Slots,
    /// When each value may be read, once its last instruction has issued.
    ready: Vec<Option<u64>>,
    /// The sum in the accumulator, with its remaining products in reverse order.
    open: Option<(Value, Vec<Product>)>,
    code: Vec<Arithmetic<Value>>,
}

/// Each instruction's `dst` is the value that it contributes to.
pub fn schedule(plan: &Plan, width: Width) -> Vec<Arithmetic<Value>> {
    let ready = (0..plan.nodes.len()).map(|value| plan.is_input(value).then_some(0)).collect();
    let mut scheduler = Scheduler { plan, slots: Slots::new(width), ready, open: None, code: Vec::new() };
    while scheduler.issue() {}
    scheduler.code
}

impl Scheduler<'_> {
    /// Issues one instruction, unless none is left.
    fn issue(&mut self) -> bool {
        let sum = self.open.clone().or_else(|| self.best_sum());
        let product = sum.as_ref().and_then(|(value, products)| {
            let Product { scale, factors: [a, b] } = *products.last()?;
            let finish = if products.len() == 1 { Finish::Reduce } else { Finish::Keep };
            Some(Arithmetic { operation: Operation::Mac { scale: scale as i8, finish }, dst: *value, a, b })
        });
        let additions = self.available().filter_map(|(dst, node)| match *node {
            Node::Add([a, b]) => Some(Arithmetic { operation: Operation::Add, dst, a, b }),
            Node::Sub([a, b]) => Some(Arithmetic { operation: Operation::Sub, dst, a, b }),
            _ => None,
        });
        let Some(next) = product.into_iter().chain(additions).min_by_key(|candidate| self.earliest(candidate)) else {
            return false;
        };

        let (unit, cycle) = (Unit::of(next.operation), self.earliest(&next));
        self.slots.issue(unit, cycle);
        if next.writes() {
            self.ready[next.dst] = Some(cycle + self.slots.latency(unit));
        }
        if unit != Unit::Adder {
            self.open = sum.filter(|_| !next.writes());
            self.open.iter_mut().for_each(|(_, products)| products.truncate(products.len() - 1));
        }
        self.code.push(next);
        true
    }

    /// The values whose operands have all issued, and whose word is no longer needed.
    fn available(&self) -> impl Iterator<Item = (Value, &Node)> {
        self.plan.nodes.iter().enumerate().filter(|&(value, node)| {
            let mut needs = node.operands().into_iter().chain(self.plan.after[value].iter().copied());
            self.plan.live[value] && self.ready[value].is_none() && needs.all(|need| self.ready[need].is_some())
        })
    }

    fn best_sum(&self) -> Option<(Value, Vec<Product>)> {
        let sums = self.available().filter_map(|(value, node)| {
            let Node::Sum(products) = node else { return None };
            let mut products = products.clone();
            // Linear terms go last: they tend to be the previous block's latest results.
            products.sort_by_key(|product| (self.operands_ready(product.factors), product.factors[0] == ONE));
            products.reverse();
            Some((value, products))
        });
        sums.min_by_key(|(_, products)| self.lost_slots(products))
    }

    /// How long the multiplier would idle over these products, which are in reverse order.
    fn lost_slots(&self, products: &[Product]) -> u64 {
        let mut slots = self.slots;
        let issue = |(remaining, product): (usize, &Product)| {
            let unit = Unit::Multiplier(if remaining == 0 { Finish::Reduce } else { Finish::Keep });
            let free = slots.earliest(Unit::Multiplier(Finish::Keep), 0);
            let cycle = slots.earliest(unit, self.operands_ready(product.factors));
            slots.issue(unit, cycle);
            cycle - free
        };
        products.iter().enumerate().rev().map(issue).sum()
    }

    fn operands_ready(&self, operands: [Value; 2]) -> u64 {
        operands.iter().filter_map(|&operand| self.ready[operand]).fold(self.slots.next(), u64::max)
    }

    fn earliest(&self, instruction: &Arithmetic<Value>) -> u64 {
        self.slots.earliest(Unit::of(instruction.operation), self.operands_ready([instruction.a, instruction.b]))
    }
}
