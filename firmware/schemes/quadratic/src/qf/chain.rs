//! Bos and Coster's addition chain for a sum of weighted elements.

use alloc::collections::BinaryHeap;
use alloc::vec::Vec;

/// Halving the largest weight beats subtracting the next one from it once it is this many times larger.
const HALVING_RATIO: u32 = 4;

/// Adds element `from` to element `to`, or subtracts it. `None` is the total.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Link {
    pub to: Option<usize>,
    pub from: usize,
    pub subtract: bool,
}

/// Links that add each element, times its weight, to the total. They overwrite the elements.
pub fn chain(weights: &[i32]) -> Vec<Link> {
    let negative = |index: usize| weights[index] < 0;
    let magnitudes = weights.iter().map(|weight| weight.unsigned_abs());
    let mut heap: BinaryHeap<_> = magnitudes.zip(0..).filter(|&(magnitude, _)| magnitude != 0).collect();
    let mut links = Vec::new();
    while let Some((largest, from)) = heap.pop() {
        let rest = match heap.peek() {
            // u a + v b = (u - v) a + v (a + b)
            Some(&(next, to)) if largest > 1 && largest / next < HALVING_RATIO => {
                links.push(Link { to: Some(to), from, subtract: negative(from) != negative(to) });
                largest - next
            }
            _ => {
                links.extend((largest % 2 == 1).then_some(Link { to: None, from, subtract: negative(from) }));
                links.extend((largest > 1).then_some(Link { to: Some(from), from, subtract: false }));
                largest / 2
            }
        };
        heap.extend((rest != 0).then_some((rest, from)));
    }
    links
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn a_chain_gives_the_weighted_sum_in_no_more_links_than_binary_ladders() {
        let rng = &mut rand_chacha::ChaCha8Rng::seed_from_u64(1);
        for _ in 0..2000 {
            let weight = |_| match rng.gen_range(0..8) {
                0 => [i32::MIN, i32::MAX, 0, 1, -1][rng.gen_range(0..5)],
                _ => rng.r#gen::<i32>() >> rng.gen_range(0..32),
            };
            let weights: Vec<_> = (0..12).map(weight).collect();
            let weights = &weights[..rng.gen_range(0..=12)];
            let mut elements: Vec<i128> = weights.iter().map(|_| rng.r#gen::<i64>().into()).collect();
            let expected: i128 = weights.iter().zip(&elements).map(|(&w, x)| i128::from(w) * x).sum();
            let (links, mut total) = (chain(weights), 0);
            for Link { to, from, subtract } in &links {
                let term = if *subtract { -elements[*from] } else { elements[*from] };
                *to.map_or(&mut total, |to| &mut elements[to]) += term;
            }
            assert_eq!(total, expected, "{weights:?}");
            let bits: u32 = weights.iter().map(|weight| 32 - weight.unsigned_abs().leading_zeros()).sum();
            assert!(links.len() <= 2 * bits as usize, "{weights:?}");
        }
    }
}
