//! Polynomials over a prime field, and what arithmetic instructions do to words that hold them.

use std::collections::BTreeMap;
use std::ops::{Add, Mul, Neg, Sub};
use std::rc::Rc;

use num_bigint::{BigInt, BigUint};
use num_traits::{Euclid, Zero};
use scotopic_isa::{Arithmetic, Finish, MAX_WEIGHT, Operation, Width};

use crate::words::power_of_two;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Polynomial {
    /// Coefficients other than zero, by their sorted variables.
    terms: BTreeMap<Vec<usize>, BigUint>,
    p: Rc<BigUint>,
}

impl Polynomial {
    pub fn zero(p: &BigUint) -> Polynomial {
        Polynomial { terms: BTreeMap::new(), p: Rc::new(p.clone()) }
    }

    /// A sum of these terms, over the same field.
    pub fn with(&self, terms: impl IntoIterator<Item = (Vec<usize>, BigUint)>) -> Polynomial {
        let mut sum = BTreeMap::<_, BigUint>::new();
        for (mut variables, coefficient) in terms {
            variables.sort_unstable();
            *sum.entry(variables).or_default() += coefficient;
        }
        sum.values_mut().for_each(|coefficient| *coefficient %= &*self.p);
        sum.retain(|_, coefficient| !coefficient.is_zero());
        Polynomial { terms: sum, p: self.p.clone() }
    }

    pub fn constant(&self, value: impl Into<BigInt>) -> Polynomial {
        self.with([(Vec::new(), value.into().rem_euclid(&(*self.p).clone().into()).into_parts().1)])
    }

    pub fn variable(&self, number: usize) -> Polynomial {
        self.with([(vec![number], 1u8.into())])
    }

    pub fn terms(&self) -> impl ExactSizeIterator<Item = (Vec<usize>, BigUint)> {
        self.terms.iter().map(|(variables, coefficient)| (variables.clone(), coefficient.clone()))
    }

    pub fn is_zero(&self) -> bool {
        self.terms.is_empty()
    }

    /// Its first coefficient, and itself divided by that.
    pub fn monic(&self) -> [Polynomial; 2] {
        let unit = self.terms.values().find_map(|first| Some((first.clone(), first.modinv(&self.p)?)));
        let (first, inverse) = unit.unwrap_or((1u8.into(), 1u8.into()));
        [self.constant(first), self * &self.constant(inverse)]
    }
}

impl Add for &Polynomial {
    type Output = Polynomial;

    fn add(self, other: Self) -> Polynomial {
        self.with(self.terms().chain(other.terms()))
    }
}

impl Neg for &Polynomial {
    type Output = Polynomial;

    fn neg(self) -> Polynomial {
        self.with(self.terms().map(|(variables, coefficient)| (variables, &*self.p - coefficient)))
    }
}

impl Sub for &Polynomial {
    type Output = Polynomial;

    fn sub(self, other: Self) -> Polynomial {
        self + &-other
    }
}

impl Mul for &Polynomial {
    type Output = Polynomial;

    fn mul(self, other: Self) -> Polynomial {
        let pairs = self.terms.iter().flat_map(|left| other.terms.iter().map(move |right| (left, right)));
        self.with(pairs.map(|((left, a), (right, b))| ([&left[..], right].concat(), a * b)))
    }
}

/// A core's data memory, whose words are elements in Montgomery form. At first each is the variable of its address,
/// unless it is a constant.
#[derive(Clone)]
pub struct Memory {
    zero: Polynomial,
    constants: Vec<Polynomial>,
    pub written: BTreeMap<usize, Polynomial>,
}

impl Memory {
    /// `constants` are the limbs of the first words.
    pub fn new(width: Width, p: &BigUint, constants: &[u64]) -> Result<Memory, &'static str> {
        let (zero, unit) = (Polynomial::zero(p), power_of_two(width.radix_bits()).modinv(p).ok_or("p is even")?);
        let element = |limbs: &[u64]| match limbs.iter().rev().fold(BigUint::ZERO, |high, &limb| (high << 64) + limb) {
            word if word < *p => Ok(zero.constant(word * &unit)),
            _ => Err("a constant is not below p"),
        };
        let constants = constants.chunks(width.limbs()).map(element).collect::<Result<_, _>>()?;
        Ok(Memory { zero, constants, written: BTreeMap::new() })
    }

    pub fn word(&self, address: usize) -> Polynomial {
        let known = self.written.get(&address).or(self.constants.get(address));
        known.cloned().unwrap_or_else(|| self.zero.variable(address))
    }

    /// It admits only what keeps every word below p, and so within the datapath's contract, if they all start so.
    pub fn run(
        &mut self,
        code: impl IntoIterator<Item = Arithmetic<usize>>,
        mut product: impl FnMut(&Polynomial, &Polynomial) -> Polynomial,
    ) -> Result<(), &'static str> {
        let mut sum: Option<(Polynomial, i64)> = None;
        for Arithmetic { operation, dst, a, b } in code {
            let (a, b) = (self.word(a), self.word(b));
            let result = match operation {
                Operation::Add => &a + &b,
                Operation::Sub => &a - &b,
                Operation::Mac { scale, finish } => {
                    let (earlier, weight) = sum.take().unwrap_or((self.zero.clone(), 0));
                    let total = &earlier + &(&product(&a, &b) * &self.zero.constant(scale));
                    match (finish, weight + i64::from(scale).abs()) {
                        (_, weight) if weight > MAX_WEIGHT => return Err("a sum overflows the accumulator"),
                        (Finish::Keep, weight) => {
                            sum = Some((total, weight));
                            continue;
                        }
                        (Finish::Reduce, _) => total,
                        (Finish::Shift | Finish::Flush, _) => return Err("a result is not reduced"),
                    }
                }
            };
            self.written.insert(dst, result);
        }
        sum.map_or(Ok(()), |_| Err("a sum stays in the accumulator"))
    }
}
