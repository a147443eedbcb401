//! A matrix of weights in constant time: for each signed digit, a masked scan of its input's multiples and an addition.

use subtle::{Choice, ConstantTimeEq};

use super::group::{Group, Select};

const DIGIT_BITS: u32 = 4;
const LARGEST_DIGIT: u32 = 1 << (DIGIT_BITS - 1);

pub struct Masked {
    rows: usize,
    multiples: usize,
    /// For each column, each place from the lowest, and each row.
    digits: Vec<Vec<Vec<i8>>>,
}

fn mask(choice: Choice) -> u64 {
    u64::from(choice.unwrap_u8()).wrapping_neg()
}

impl Masked {
    /// No weight's magnitude is above the public `bound`.
    pub fn new(rows: &[Vec<i32>], bound: u32) -> Masked {
        let carried = |&bound: &u32| (bound > LARGEST_DIGIT).then_some((bound + LARGEST_DIGIT) >> DIGIT_BITS);
        let places = std::iter::successors(Some(bound), carried).count();
        let column = |j: usize| {
            let mut rest = Vec::from_iter(rows.iter().map(|row| i64::from(row[j])));
            let take = |rest: &mut i64, is_last: bool| {
                let carry = if is_last { 0 } else { (*rest + i64::from(LARGEST_DIGIT)) >> DIGIT_BITS };
                (std::mem::replace(rest, carry) - (carry << DIGIT_BITS)) as i8
            };
            (1..=places).map(|place| rest.iter_mut().map(|rest| take(rest, place == places)).collect()).collect()
        };
        let digits = (0..rows[0].len()).map(column).collect();
        Masked { rows: rows.len(), multiples: bound.min(LARGEST_DIGIT) as usize, digits }
    }

    /// Every sum starts from `offset`. A secret random one keeps an addition of points from its special cases, except
    /// where a result is infinity.
    pub fn apply<G: Group>(&self, group: &G, inputs: &[G::Element], offset: G::Element) -> Vec<G::Element> {
        let mut multiples = vec![inputs.to_vec()];
        for last in 0..self.multiples - 1 {
            multiples.push(multiples[last].clone());
            group.add(&mut multiples[last + 1], inputs);
        }

        let mut sums = vec![offset; self.digits[0].len() * self.rows];
        let (mut terms, mut added) = (sums.clone(), sums.clone());
        for (j, digits) in self.digits.iter().enumerate() {
            for (term, digit) in terms.iter_mut().zip(digits.iter().flatten()) {
                let sign = digit >> 7;
                let magnitude = ((digit ^ sign) - sign) as u8;
                *term = inputs[j];
                for (multiple, factor) in multiples[1..].iter().zip(2u8..) {
                    term.assign_if(&multiple[j], mask(magnitude.ct_eq(&factor)));
                }
                term.assign_if(&group.negate(term), mask(Choice::from(sign as u8 & 1)));
            }
            added.copy_from_slice(&sums);
            group.add(&mut added, &terms);
            for ((sum, added), digit) in sums.iter_mut().zip(&added).zip(digits.iter().flatten()) {
                sum.assign_if(added, mask(digit.ct_ne(&0)));
            }
        }

        // Horner's rule, with one more row for what the offsets come to.
        let mut places = sums.chunks(self.rows).rev().map(|place| [place, &[offset]].concat());
        let mut results = places.next().expect("there is a place");
        for place in places {
            for _ in 0..DIGIT_BITS {
                let again = results.clone();
                group.add(&mut results, &again);
            }
            group.add(&mut results, &place);
        }
        let offsets = results.pop().expect("it was just added");
        group.add(&mut results, &vec![group.negate(&offsets); self.rows]);
        results
    }
}
