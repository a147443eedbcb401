//! From a ciphertext to e(g1, g2)^result, for each key of a set.
//!
//! Like the appliance, it shares each coordinate's Miller loop between diagonal keys, moves a general F into G1, and
//! prepares each key's lines beforehand.

use anyhow::{Context, Result};
use scotopic_protocol::limits::ANY_WEIGHT;
use scotopic_protocol::{CiphertextView, KeyView};
use scotopic_schemes::qf::KeySet;

use super::chain::Chain;
use super::group::{Group, Target, multiples};
use super::library::{Fp12, Point};
use super::masked::Masked;
use super::pairing::Pairing;

enum Weights {
    Variable(Chain),
    Constant(Masked),
}

impl Weights {
    fn apply<G: Group>(&self, group: &G, inputs: &[G::Element], offset: G::Element) -> Vec<G::Element> {
        match self {
            Weights::Variable(chain) => chain.apply(group, inputs),
            Weights::Constant(masked) => masked.apply(group, inputs, offset),
        }
    }
}

enum Functions {
    /// A row for each key.
    Diagonals(Weights),
    /// For each key, a row for each column of its F.
    General(Vec<Weights>),
}

/// All that follows from the set alone.
pub struct Prepared<'a> {
    pairing: &'a Pairing<'a>,
    projection: Option<Weights>,
    functions: Functions,
    /// None for a key at infinity.
    lines: Vec<Option<Vec<u64>>>,
    offsets: ([Point<1>; 2], [Point<2>; 2]),
}

impl<'a> Prepared<'a> {
    pub fn new(pairing: &'a Pairing<'a>, set: &KeySet, constant_time: bool) -> Result<Self> {
        let weights = |rows: &[Vec<i32>], bound| match constant_time {
            true => Weights::Constant(Masked::new(rows, bound)),
            false => Weights::Variable(Chain::new(rows)),
        };
        let projection = set.projection.as_ref().map(|file| file.view()).map(|view| {
            let all = Vec::from_iter(view.weights.iter());
            weights(&Vec::from_iter(all.chunks(view.shape.columns).map(Vec::from)), view.shape.weight_bound)
        });

        let keys = Vec::from_iter(set.keys.iter().map(|key| key.view()));
        let bound = keys.iter().map(|key| key.weight_bound().unwrap_or(ANY_WEIGHT)).max().context("there is no key")?;
        let diagonals: Option<Vec<Vec<_>>> = keys.iter().map(|key| Some(key.diagonal()?.iter().collect())).collect();
        let functions = match diagonals {
            Some(rows) if rows.len() > 1 || constant_time => Functions::Diagonals(weights(&rows, bound)),
            _ => Functions::General(keys.iter().map(|key| weights(&columns(key), bound)).collect()),
        };

        let Pairing { library, g1, g2, .. } = pairing;
        let lines =
            |key: &KeyView<'_>| g2.decode(key.point()).map(|q| (!g2.is_infinity(&q)).then(|| library.lines(&q)));
        let random = [rand::random::<u128>().into()];
        let offsets = (multiples(g1, [g1.generator; 2], &random)[0], multiples(g2, [g2.generator; 2], &random)[0]);
        Ok(Prepared { pairing, projection, functions, lines: keys.iter().map(lines).collect::<Result<_>>()?, offsets })
    }

    pub fn evaluate(&self, ciphertext: CiphertextView<'_>) -> Result<Vec<Fp12>> {
        let Pairing { library, g1, g2, .. } = self.pairing;
        let (g1_gamma, mut a, mut b) = (g1.decode(ciphertext.g1_gamma())?, Vec::new(), Vec::new());
        for coordinate in ciphertext.coordinates() {
            a.push([g1.decode(coordinate.a[0])?, g1.decode(coordinate.a[1])?]);
            b.push([g2.decode(coordinate.b[0])?, g2.decode(coordinate.b[1])?]);
        }
        if let Some(projection) = &self.projection {
            (a, b) = (projection.apply(g1, &a, self.offsets.0), projection.apply(g2, &b, self.offsets.1));
        }

        let values = match &self.functions {
            Functions::Diagonals(weights) => {
                let loops = Vec::from_iter(a.iter().zip(&b).map(|(a, b)| self.pairing.miller_loop(a, b)));
                weights.apply(&Target(*library), &loops, Target(*library).identity())
            }
            Functions::General(keys) => {
                let sums = keys.iter().map(|weights| weights.apply(g1, &a, self.offsets.0));
                sums.map(|sums| self.pairing.miller_loop(sums.as_flattened(), b.as_flattened())).collect()
            }
        };
        let finish = |(value, lines): (Fp12, &Option<Vec<u64>>)| {
            let of_key = lines.as_ref().map(|lines| library.miller_loop_on_lines(&g1_gamma, lines));
            library.final_exponentiation(&of_key.map_or(value, |of_key| library.multiply(&value, &of_key)))
        };
        Ok(values.into_iter().zip(&self.lines).map(finish).collect())
    }
}

fn columns(key: &KeyView<'_>) -> Vec<Vec<i32>> {
    let mut columns = vec![vec![0; key.n()]; key.n()];
    key.entries().for_each(|entry| columns[usize::from(entry.column)][usize::from(entry.row)] = entry.weight);
    columns
}
