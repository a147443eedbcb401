//! Improves a schedule by local search.
//!
//! Reductions reserve multiplier slots far ahead, so the best order of short sums is hard to see
//! greedily. Each trial moves one sum or addition, and stays if the block is then no slower.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use scotopic_isa::{Arithmetic, Base, Operand, Slots, Unit, Width};

use crate::graph::{Plan, Value};

/// For each sum or addition in the block.
const TRIALS: usize = 150;
/// Runs of the block that are timed back to back, so that its tail meets its head.
const RUNS: usize = 2;

type Code = Vec<Arithmetic<Value>>;

pub fn improve(plan: &Plan, width: Width, mut code: Code) -> Code {
    let rng = &mut ChaCha8Rng::seed_from_u64(0);
    let values: Vec<_> = code.iter().filter(|instruction| instruction.writes()).map(|last| last.dst).collect();
    let carried: Vec<_> = values.iter().filter_map(|&value| Some((next_input(plan, value)?, value))).collect();
    let mut best = cycles(plan, width, &carried, &code).expect("the greedy order is legal");
    for _ in 0..TRIALS * values.len() {
        let value = values[rng.gen_range(0..values.len() as u32) as usize];
        let (moved, mut trial): (Code, Code) = code.iter().partition(|instruction| instruction.dst == value);
        let place = rng.gen_range(0..=trial.len() as u32) as usize;
        // A sum cannot start while another is in the accumulator.
        let mut products =
            trial[..place].iter().enumerate().filter(|(_, other)| Unit::of(other.operation) != Unit::Adder);
        let place = match Unit::of(moved[0].operation) {
            Unit::Adder => place,
            _ => products.rfind(|(_, other)| other.writes()).map_or(0, |(last, _)| last + 1),
        };
        trial.splice(place..place, moved);
        if let Some(cycles) = cycles(plan, width, &carried, &trial).filter(|&cycles| cycles <= best) {
            (best, code) = (cycles, trial);
        }
    }
    code
}

/// The input of a following run that this result is taken to be: the one that it overwrites or,
/// as blocks tend to hand z on to one another, the one at its offset from y or x.
fn next_input(plan: &Plan, result: Value) -> Option<Value> {
    let home = plan.homes[result]?;
    let bases: &[_] = if home.base == Base::Z { &[Base::Z, Base::Y, Base::X] } else { &[home.base] };
    let input_at = |word| (0..plan.nodes.len()).find(|&value| plan.is_input(value) && plan.homes[value] == Some(word));
    bases.iter().find_map(|&base| input_at(Operand { base, ..home }))
}

/// `None` if the order breaks a dependence.
fn cycles(plan: &Plan, width: Width, carried: &[(Value, Value)], code: &Code) -> Option<u64> {
    let mut ready: Vec<_> = (0..plan.nodes.len()).map(|value| plan.is_input(value).then_some(0)).collect();
    let mut slots = Slots::new(width);
    for _ in 0..RUNS {
        for instruction in code {
            let unit = Unit::of(instruction.operation);
            let cycle = slots.earliest(unit, ready[instruction.a]?.max(ready[instruction.b]?));
            slots.issue(unit, cycle);
            if instruction.writes() {
                plan.after[instruction.dst].iter().try_for_each(|&reader| ready[reader].map(drop))?;
                ready[instruction.dst] = Some(cycle + slots.latency(unit));
            }
        }
        carried.iter().for_each(|&(input, result)| ready[input] = ready[result]);
    }
    ready.into_iter().flatten().max()
}
