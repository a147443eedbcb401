//! Bernstein and Yang's greatest common divisor, in variable time, for public integers.
//!
//! Integers here are in signed digits of 62 bits. Each round works out 62 steps from the lowest digits alone.

use alloc::vec;
use alloc::vec::Vec;

const BITS: usize = 62;
const MASK: i64 = (1 << BITS) - 1;
/// The cofactors grow by at most n in a round, and 8192 bits need fewer rounds than this.
const MAX_ROUNDS: i64 = 512;

/// Takes a pair of integers to 2^62 times the next pair.
type Transition = [[i64; 2]; 2];

/// Cuts a run of bits into `count` pieces of another size.
fn recut(pieces: impl Iterator<Item = u64>, from: usize, to: usize, count: usize) -> impl Iterator<Item = u64> {
    let (mut pieces, mut held, mut bits) = (pieces.fuse(), 0u128, 0);
    (0..count).map(move |_| {
        while bits < to {
            held |= u128::from(pieces.next().unwrap_or(0)) << bits;
            bits += from;
        }
        let piece = held as u64 & u64::MAX >> (64 - to);
        (held, bits) = (held >> to, bits - to);
        piece
    })
}

fn steps(delta: &mut i64, mut f: i64, mut g: i64) -> Transition {
    let ([mut upper, mut lower], mut left) = ([[1, 0], [0, 1]], BITS as u32);
    loop {
        let zeros = g.trailing_zeros().min(left);
        (g, upper, left) = (g >> zeros, upper.map(|entry: i64| entry << zeros), left - zeros);
        *delta += i64::from(zeros);
        if left == 0 {
            return [upper, lower];
        }
        if *delta > 0 {
            (*delta, f, g, upper, lower) = (-*delta, g, f.wrapping_neg(), lower, upper.map(|entry| -entry));
        }
        (g, lower) = (g.wrapping_add(f), [lower[0] + upper[0], lower[1] + upper[1]]);
    }
}

/// Applies a transition, adding the multiples of n that make its division exact.
fn apply(transition: Transition, [x, y]: [&mut [i64]; 2], n: &[i64], minus_inverse: i64) {
    let row = |[a, b]: [i64; 2], x: i64, y: i64| i128::from(a) * i128::from(x) + i128::from(b) * i128::from(y);
    let multiples = transition.map(|entries| (row(entries, x[0], y[0]) as i64).wrapping_mul(minus_inverse) & MASK);
    let mut sums = [0; 2];
    for i in 0..n.len() {
        let term = |side: usize| row(transition[side], x[i], y[i]) + i128::from(multiples[side]) * i128::from(n[i]);
        sums = [(sums[0] >> BITS) + term(0), (sums[1] >> BITS) + term(1)];
        if i > 0 {
            [x[i - 1], y[i - 1]] = sums.map(|sum| sum as i64 & MASK);
        }
    }
    [x[n.len() - 1], y[n.len() - 1]] = sums.map(|sum| (sum >> BITS) as i64);
}

/// `sign` x + `times` n, which must not be negative.
fn combine(sign: i64, x: &[i64], times: i64, n: &[i64]) -> impl Iterator<Item = u64> {
    x.iter().zip(n).scan(0, move |sum: &mut i128, (&x, &n)| {
        *sum = (*sum >> BITS) + i128::from(sign * x) + i128::from(times) * i128::from(n);
        Some((*sum as i64 & MASK) as u64)
    })
}

/// An inverse of x modulo an odd n, if there is one. It is not reduced, and has a limb more.
pub fn invert(x: &[u64], n: &[u64]) -> Option<Vec<u64>> {
    let (limbs, count) = (n.len() + 1, 64 * n.len() / BITS + 2);
    let digits = |limbs: &[u64]| recut(limbs.iter().copied(), 64, BITS, count).map(|digit| digit as i64).collect();
    let (n, mut g): (Vec<i64>, Vec<i64>) = (digits(n), digits(x));
    let minus_inverse = (0..6).fold(1i64, |y, _| y.wrapping_mul(y.wrapping_mul(n[0]).wrapping_add(2)));
    // f is d x, and g is e x, modulo n.
    let (mut f, mut d, mut e, mut delta) = (n.clone(), vec![0; count], vec![0; count], 1);
    e[0] = 1;
    while g.iter().any(|&digit| digit != 0) {
        let transition = steps(&mut delta, f[0], g[0]);
        apply(transition, [&mut f, &mut g], &n, 0);
        apply(transition, [&mut d, &mut e], &n, minus_inverse);
    }
    let sign = if f[count - 1] < 0 { -1 } else { 1 };
    let is_coprime = combine(sign, &f, 0, &n).enumerate().all(|(i, digit)| digit == u64::from(i == 0));
    is_coprime.then(|| recut(combine(sign, &d, MAX_ROUNDS, &n), BITS, 64, limbs).collect())
}

#[cfg(test)]
mod tests {
    use num_bigint::{BigUint, RandBigInt};
    use num_integer::Integer;
    use rand::SeedableRng;

    #[test]
    fn inverses_and_common_factors_match_big_integers() {
        let (rng, one) = (&mut rand_chacha::ChaCha8Rng::seed_from_u64(1), BigUint::from(1u8));
        for case in 0..1500u64 {
            let bits = [64, 128, 1984, 2048, 4352][case as usize % 5];
            let n = if case % 7 == 0 { (&one << bits) - 1u8 } else { rng.gen_biguint(bits) | BigUint::from(3u8) };
            let x = match case % 11 {
                0 => BigUint::from(case % 3),
                1 => &n - case % 2,
                2 => &one << (case % bits),
                _ => rng.gen_biguint(bits),
            };
            let [x_limbs, n_limbs] = [&x, &n].map(|value| {
                let mut limbs = value.to_u64_digits();
                limbs.resize(bits as usize / 64, 0);
                limbs
            });
            let product = super::invert(&x_limbs, &n_limbs)
                .map(|inverse| inverse.iter().rev().fold(BigUint::ZERO, |high, &limb| (high << 64) + limb) * &x % &n);
            assert_eq!(product, (x.gcd(&n) == one).then(|| one.clone()), "{x} modulo {n}");
        }
    }
}
