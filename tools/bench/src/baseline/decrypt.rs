//! From a ciphertext to e(g1, g2)^result, for each key.

use anyhow::Result;
use ark_ec::CurveGroup;
use ark_ec::pairing::Pairing;
use ark_ec::short_weierstrass::{Affine, Projective, SWCurveConfig};
use scotopic_protocol::{CiphertextView, Entry, KeyView, ProjectionView};

use super::pairing::{E, Fp12, G1, G1Affine, G2Affine, final_exponentiation, point};
use super::weighted::combine;

pub struct PreparedKey<'a> {
    view: KeyView<'a>,
    lines: <E as Pairing>::G2Prepared,
    entries: Vec<Entry>,
}

impl<'a> PreparedKey<'a> {
    pub fn new(view: KeyView<'a>) -> Result<Self> {
        let q: G2Affine = point(view.point())?;
        Ok(PreparedKey { view, lines: q.into(), entries: view.entries().collect() })
    }

    pub fn result_bound(&self) -> u64 {
        self.view.result_bound()
    }
}

fn project<P: SWCurveConfig>(projection: &ProjectionView<'_>, points: &[[Affine<P>; 2]]) -> Vec<[Affine<P>; 2]> {
    let weights: Vec<_> = projection.weights.iter().collect();
    let sums = |row: &[i32]| {
        [0, 1].map(|k| combine(points.iter().map(|pair| Projective::from(pair[k])).zip(row.iter().copied())))
    };
    Projective::normalize_batch(&Vec::from_iter(weights.chunks(points.len()).flat_map(sums))).as_chunks().0.into()
}

pub fn evaluate(
    projection: Option<ProjectionView<'_>>,
    keys: &[PreparedKey<'_>],
    ciphertext: CiphertextView<'_>,
) -> Result<Vec<Fp12>> {
    let g1_gamma: G1Affine = point(ciphertext.g1_gamma())?;
    let (mut a, mut b) = (Vec::<[G1Affine; 2]>::new(), Vec::<[G2Affine; 2]>::new());
    for coordinate in ciphertext.coordinates() {
        a.push([point(coordinate.a[0])?, point(coordinate.a[1])?]);
        b.push([point(coordinate.b[0])?, point(coordinate.b[1])?]);
    }

    if let Some(projection) = &projection {
        (a, b) = (project(projection, &a), project(projection, &b));
    }
    let share = keys.len() > 1 && keys.iter().all(|key| key.view.diagonal().is_some());
    let shared = share.then(|| a.iter().zip(&b).map(|(a, b)| E::multi_miller_loop(*a, *b).0).collect::<Vec<_>>());
    let element = |key: &PreparedKey<'_>| {
        let function = match &shared {
            Some(loops) => combine(key.entries.iter().map(|entry| (loops[usize::from(entry.row)], entry.weight))),
            None => weights_in_g1(&key.entries, &a, &b),
        };
        final_exponentiation(function * E::miller_loop(g1_gamma, key.lines.clone()).0)
    };
    Ok(keys.iter().map(element).collect())
}

/// The Miller loop that pairs each b_j with the sum over i of F_ij a_i.
fn weights_in_g1(entries: &[Entry], a: &[[G1Affine; 2]], b: &[[G2Affine; 2]]) -> Fp12 {
    let (mut sums, mut partners) = (Vec::<G1>::new(), Vec::new());
    for column in entries.chunk_by(|left, right| left.column == right.column) {
        let sum = |k: usize| combine(column.iter().map(|entry| (a[usize::from(entry.row)][k].into(), entry.weight)));
        sums.extend::<[G1; 2]>([sum(0), sum(1)]);
        partners.extend(b[usize::from(column[0].column)]);
    }
    E::multi_miller_loop(G1::normalize_batch(&sums), partners).0
}
