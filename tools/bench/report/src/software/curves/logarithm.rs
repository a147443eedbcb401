//! Baby and giant steps, in a table of the appliance's layout. Its base is the library's own e(g1, g2), and its
//! fingerprints are taken from Montgomery's form, so that software pays for no conversion.

use std::iter::successors;

use anyhow::{Context, Result};
use scotopic_quadratic::table::{MAX_FINGERPRINT_BITS, Table};

use super::group::{Group, Target};
use super::library::{Fp, Fp12, Library, ZERO};
use super::pairing::Pairing;

const DEGREE: usize = 12;
/// Fingerprints are made this many at a time, so that their insertions' cache misses overlap.
const BATCH: usize = 1 << 10;

/// Multiplying again and again by one element of GT. The products' constant coefficients obey the recurrence of its
/// characteristic polynomial, which reads the same in both directions: six products in Fp a step.
struct Step<'a> {
    library: &'a dyn Library,
    element: Fp12,
    /// The polynomial's coefficients 1 to 6.
    coefficients: Vec<[Fp; 1]>,
}

impl<'a> Step<'a> {
    /// By Newton's identities. A trace is twelve times the constant coefficient.
    fn new(library: &'a dyn Library, element: Fp12) -> Self {
        let (fp, integer) = (library.fp(), |value: usize| [library.integer(value as u8)]);
        let powers = successors(Some(element), |power| Some(library.multiply(power, &element))).take(DEGREE / 2);
        let traces = Vec::from_iter(powers.map(|power| fp.multiply(&[power[0]], &integer(DEGREE))));
        let mut coefficients = Vec::new();
        for (k, trace) in traces.iter().enumerate() {
            let terms = coefficients.iter().zip(traces[..k].iter().rev());
            let sum = terms.fold(*trace, |sum, (coefficient, trace)| fp.add(&sum, &fp.multiply(coefficient, trace)));
            coefficients.push(fp.negate(&fp.multiply(&sum, &fp.invert(&integer(k + 1)))));
        }
        Step { library, element, coefficients }
    }

    /// The fingerprints of `start`, of `start` times the element, and so on.
    fn walk(&self, mut start: Fp12) -> impl Iterator<Item = u64> {
        let (fp, mut window) = (self.library.fp(), [[ZERO]; DEGREE]);
        (0..).map(move |j| {
            window[j % DEGREE] = if j < DEGREE {
                if j > 0 {
                    start = self.library.multiply(&start, &self.element);
                }
                [start[0]]
            } else {
                let past = |k: usize| &window[(j + k) % DEGREE];
                let folded = |k: usize| if k < DEGREE / 2 { fp.add(past(k), past(DEGREE - k)) } else { *past(k) };
                let terms = self.coefficients.iter().zip(1..).map(|(factor, k)| fp.multiply(factor, &folded(k)));
                terms.fold(fp.negate(past(0)), |sum, term| fp.subtract(&sum, &term))
            };
            window[j % DEGREE][0][0]
        })
    }
}

pub fn baby_steps(pairing: &Pairing<'_>, bits: u32) -> Result<Table> {
    let mut table = Table::new(pairing.name, bits, MAX_FINGERPRINT_BITS)?;
    let step = Step::new(pairing.library, pairing.generator());
    let mut fingerprints = step.walk(Target(pairing.library).identity()).zip(0..1 << bits);
    for _ in (0..1 << bits).step_by(BATCH) {
        for (fingerprint, index) in Vec::from_iter(fingerprints.by_ref().take(BATCH)) {
            table.insert(index, fingerprint)?;
        }
    }
    Ok(table)
}

pub struct Solver<'a> {
    group: Target<'a>,
    table: &'a Table,
    /// The base to the power 2^i.
    squares: Vec<Fp12>,
    /// An entry serves both signs, so a table of N entries covers 2N - 1 results.
    stride: i64,
    down_and_up: [Step<'a>; 2],
}

impl<'a> Solver<'a> {
    pub fn new(pairing: &Pairing<'a>, table: &'a Table) -> Self {
        let (group, stride) = (Target(pairing.library), (2 << table.bits()) - 1);
        let squares = successors(Some(pairing.generator()), |power| Some(group.0.multiply(power, power)));
        let squares = Vec::from_iter(squares.take(i64::BITS as usize));
        let down_and_up = [-stride, stride].map(|exponent| Step::new(group.0, power(group, &squares, exponent)));
        Solver { group, table, squares, stride, down_and_up }
    }

    /// Searches outwards from zero, and confirms each match. With `to_the_bound`, it goes on after finding the result.
    pub fn solve(&self, element: Fp12, bound: u64, to_the_bound: bool) -> Result<i64> {
        let centres = (0..=bound as i64 + self.stride / 2).step_by(self.stride as usize);
        let [down, up] = self.down_and_up.each_ref().map(|step| step.walk(element));
        let is_result = |&result: &i64| {
            let power = power(self.group, &self.squares, result);
            power.iter().zip(&element).all(|(a, b)| self.group.0.fp().are_equal(&[*a], &[*b]))
        };
        let (mut matches, mut found) = (Vec::new(), None);
        for (centre, (above, below)) in centres.zip(down.zip(up)) {
            for (centre, fingerprint) in [(centre, above), (-centre, below)] {
                let both_signs = |index| matches.extend([1, -1].map(|sign| centre + sign * i64::from(index)));
                self.table.lookup(fingerprint, both_signs);
            }
            found = found.or_else(|| matches.drain(..).find(is_result));
            if found.is_some() && !to_the_bound {
                break;
            }
        }
        found.context("a result is beyond its key's bound")
    }
}

fn power(group: Target<'_>, squares: &[Fp12], exponent: i64) -> Fp12 {
    let factors = squares.iter().zip(0..).filter(|(_, bit)| exponent.unsigned_abs() >> bit & 1 == 1);
    let power = factors.map(|(square, _)| *square).reduce(|power, square| group.0.multiply(&power, &square));
    let power = power.unwrap_or_else(|| group.identity());
    if exponent < 0 { group.negate(&power) } else { power }
}

#[test]
fn it_finds_results_at_the_edges_of_each_giant_step() {
    let library = super::blst::Blst::new();
    let pairing = Pairing::bls12_381(&library);
    let table = baby_steps(&pairing, 8).unwrap();
    let solver = Solver::new(&pairing, &table);
    let solve = |result, to_the_bound| solver.solve(power(solver.group, &solver.squares, result), 9000, to_the_bound);
    for result in [0, 1, 255, 256, 511, 766, 767, 9000].into_iter().flat_map(|size| [size, -size]) {
        assert_eq!([solve(result, false).unwrap(), solve(result, true).unwrap()], [result; 2]);
    }
    assert!(solve(9999, false).is_err());
}
