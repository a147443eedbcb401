//! Blocks over Fp12 that several kernels share.

use scotopic_check::Kernel;
use scotopic_compiler::{Assembler, Label};
use scotopic_curves::Curve;

use crate::arguments::{IN_PLACE, X, Y, Z, strides};
use crate::fp2::Tower;
use crate::fp12;

pub struct Blocks {
    /// z = x y; the bases may be equal.
    pub multiply: Label,
    /// z = x conj(y); the bases may be equal.
    pub multiply_conjugate: Label,
    /// z = x^2, in different words.
    pub square: Label,
    /// z = x.
    pub copy: Label,
    /// z = 1.
    pub one: Label,
}

impl Blocks {
    pub fn new(assembler: &mut Assembler, curve: &Curve) -> Blocks {
        let [multiply, multiply_conjugate] = [Kernel::Multiply, Kernel::MultiplyConjugate].map(|kernel| {
            assembler.aliased_block(kernel.name(), strides(kernel), |block| {
                let tower = Tower { block, curve };
                let y = if kernel == Kernel::Multiply { tower.load(Y) } else { fp12::conjugate(tower.load(Y)) };
                tower.store(Z, fp12::product(tower.load(X), y));
            })
        });
        let square = assembler.block("square", IN_PLACE, |block| {
            let tower = Tower { block, curve };
            tower.store(Z, fp12::square::<6>(tower.load(X)));
        });
        let copy = assembler.block("copy", IN_PLACE, |block| block.store_all(Z, block.load_array::<12>(X)));
        let one = assembler.block("one", IN_PLACE, |block| {
            block.store_all(Z, (0..12).map(|i| block.integer((i == 0).into())));
        });
        Blocks { multiply, multiply_conjugate, square, copy, one }
    }
}
