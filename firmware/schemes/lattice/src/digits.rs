//! How a key switch cuts a coefficient.
//!
//! BFV's digit is the remainder by one factor of q, as in the `fhe` crate. YASHE's lie in (-w/2, w/2]. They are the
//! plain digits of c + O mod q, each less w/2 - 1, where O has that value for every digit.

use alloc::vec;
use alloc::vec::Vec;

use scotopic_isa::Width;
use scotopic_lattice_kernels::Kernel;

use crate::natural::Natural;
use crate::parameters::{Family, Parameters, YasheSet};

pub struct Digits {
    pub kernel: Kernel,
    /// For each word of a coefficient, the kernel's parameters for each digit in it.
    pub parameters: Vec<Vec<Vec<u64>>>,
    /// O, which a coefficient must have had added.
    pub offset: Natural,
    /// The bits that a key switch's sum has beyond those of the key's coefficients.
    pub growth: usize,
}

impl Digits {
    pub fn new(width: Width, parameters: &Parameters) -> Digits {
        let terms = (parameters.degree() * parameters.digits()).next_power_of_two().ilog2() as usize;
        let words = |value: Natural, count: usize| value.0[..count * width.limbs()].to_vec();
        let Family::Yashe(&YasheSet { digits: count, digit_bits, .. }) = parameters.family() else {
            let factors = parameters.factors().iter().map(|&factor| Natural::from(factor));
            let digit = |factor| {
                [words(Natural::power_of_two(2 * width.bits()).divide_up(factor), 2), words(factor, 1)].concat()
            };
            return Digits {
                kernel: Kernel::Remainder,
                parameters: vec![factors.clone().map(digit).collect()],
                offset: Natural::ZERO,
                growth: terms + factors.map(|factor| factor.bits()).max().unwrap_or(0),
            };
        };
        let (in_word, least) = (width.bits() / digit_bits, Natural::power_of_two(digit_bits - 1) - 1.into());
        let digits = Vec::from_iter((0..count).map(|digit| {
            let lift = Natural::power_of_two(width.bits() - (digit % in_word + 1) * digit_bits);
            [lift, Natural::power_of_two(digit_bits), least].map(|value| words(value, 1)).concat()
        }));
        Digits {
            kernel: Kernel::Digit,
            parameters: digits.chunks(in_word).map(Vec::from).collect(),
            offset: (0..count).fold(Natural::ZERO, |sum, digit| sum + (least << (digit * digit_bits))),
            growth: terms + digit_bits - 1,
        }
    }
}
