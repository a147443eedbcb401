//! One step of a power. Its four bits become sixteen masks, and it reads every element of its table.

use scotopic_isa::Operand;

use crate::code::{Code, call};
use crate::montgomery::Montgomery;
use crate::shape::TABLE;

/// Each stage of the masks waits for the one before, so they go in front of these phases of the squarings.
const STAGE_PLACES: [usize; 4] = [0, 2, 3, 4];

pub struct Steps {
    /// The number in the top bit, in the top two bits, and so on. Then each of those bits alone.
    bits: Operand,
    /// A mask for each value of the top two bits, and then for each of the next two.
    pairs: Operand,
    masks: Operand,
    chosen: Operand,
    select: u16,
}

impl Steps {
    pub fn new(code: &mut Code) -> Steps {
        let words = code.shape.element();
        let [bits, pairs, masks, chosen] = [4, 8, TABLE, words].map(|words| code.scratch(words));
        let select = code.routine(|code| {
            for word in 0..words {
                code.column((0..TABLE).map(|i| (1, masks + i, Operand::Y + (i * words + word))), chosen + word, true);
            }
        });
        Steps { bits, pairs, masks, chosen, select }
    }

    pub fn write(&self, code: &mut Code, products: &Montgomery, squarings: usize) {
        let total = Operand::Z;
        let phases = products.square(total, total).repeat(squarings);
        let mut written = 0;
        for (stage, place) in STAGE_PLACES.map(|place| place.min(phases.len())).into_iter().enumerate() {
            code.calls(phases[written..place].iter().copied());
            self.stage(code, stage);
            written = place;
        }
        code.calls(phases[written..].iter().copied());
        code.calls([call(self.select, [Operand::X, Operand::Y, total])]);
        code.calls(products.product(total, self.chosen, total));
    }

    fn stage(&self, code: &mut Code, stage: usize) {
        let Steps { bits, pairs, masks, .. } = *self;
        let halves = [(bits, bits + 1, pairs), (bits + 2, bits + 3, pairs + 4)];
        match stage {
            0 => (0..4).for_each(|i| {
                code.column([code.word(2 << i, Operand::X)], if i == 3 { Operand::X } else { code.junk }, false);
                code.column([], bits + i, true);
            }),
            1 => (1..4).rev().for_each(|i| {
                code.column([code.word(1, bits + i), code.word(-2, bits + (i - 1))], bits + i, true);
            }),
            2 => halves.into_iter().for_each(|(high, low, pair)| code.column([(1, high, low)], pair + 3, true)),
            _ => {
                for (high, low, pair) in halves {
                    code.subtract(low, pair + 3, pair + 1);
                    code.subtract(code.unit(), high, pair);
                    code.subtract(high, pair + 3, pair + 2);
                }
                halves.into_iter().for_each(|(_, _, pair)| code.subtract(pair, pair + 1, pair));
                (0..TABLE).rev().for_each(|i| code.column([(1, pairs + i / 4, pairs + (4 + i % 4))], masks + i, true));
            }
        }
    }
}
