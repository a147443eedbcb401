//! The second operand of a masked group operation, chosen by arithmetic alone.

use scotopic_compiler::{Block, Fp};

use crate::arguments::X;

/// The mask at x, as factors.
#[derive(Clone, Copy)]
pub struct Mask<'b> {
    /// For the words that inversion leaves alone, and for those that it negates.
    pub even: Fp<'b>,
    pub odd: Fp<'b>,
    /// One if the operand is to be the identity.
    pub absent: Fp<'b>,
}

impl<'b> Mask<'b> {
    pub fn load(block: &'b Block<'b>) -> Self {
        let [plus, minus] = block.load_array(X);
        let [even, odd] = [plus + minus, plus - minus].map(Fp::reduce);
        Mask { even, odd, absent: (block.integer(1) - even).reduce() }
    }
}
