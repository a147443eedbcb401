//! Gives each intermediate value of a scheduled block a scratch word.

use std::collections::BTreeSet;
use std::ops::Range;

use scotopic_isa::{Arithmetic, Operand};

use crate::graph::Value;

/// A word is free again at its last read, since a core reads operands as it issues. Gives `None` if there are too few.
pub fn allocate(
    code: &[Arithmetic<Value>],
    homes: &[Option<Operand>],
    scratch: Range<usize>,
) -> Option<Vec<Arithmetic>> {
    let mut last_read = vec![0; homes.len()];
    for (position, instruction) in code.iter().enumerate() {
        last_read[instruction.a] = position;
        last_read[instruction.b] = position;
    }
    let mut free: BTreeSet<_> = scratch.map(Operand::at).collect();
    let mut words = homes.to_vec();
    let place = |(position, instruction): (usize, &Arithmetic<Value>)| {
        let [a, b] = [instruction.a, instruction.b].map(|operand| {
            let word = words[operand].expect("operands are computed first");
            if homes[operand].is_none() && last_read[operand] == position {
                free.insert(word);
            }
            word
        });
        let dst = match instruction.writes() {
            true => {
                let word = words[instruction.dst].or_else(|| free.pop_first())?;
                *words[instruction.dst].insert(word)
            }
            false => Operand::at(0),
        };
        Some(Arithmetic { operation: instruction.operation, dst, a, b })
    };
    code.iter().enumerate().map(place).collect()
}
