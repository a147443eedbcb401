//! A task's twin on another curve: the same sizes, weights, bounds and results, with that curve's points.
//!
//! mcl's assembly needs i^2 = -1, which the paper's curve lacks. Its own BN curve has the same size and security, and
//! is over twice as fast. A twin's files keep their headers, and only a baseline can read them.

use anyhow::Result;
use rand::Rng;
use rug::Integer as Big;
use scotopic_bench::inputs::{Decryptions, Pairings, seeded};
use scotopic_protocol::{Pair, PairsView};
use scotopic_schemes::qf::{Ciphertext, FunctionKey, KeySet};

use super::group::{Group, Points, Target, multiples};
use super::pairing::Pairing;

fn draw(count: usize, rng: &mut impl Rng) -> Vec<Big> {
    (0..count).map(|_| rng.r#gen::<u64>().into()).collect()
}

/// The bytes of the generator's multiples.
fn points<const N: usize>(group: &Points<'_, N>, logarithms: &[Big]) -> Vec<Vec<u8>> {
    let base = [group.generator, group.identity()[1]];
    multiples(group, base, logarithms).iter().map(|[point, _]| group.encode(point)).collect()
}

/// `file`, with `new` in place of `old`, which is a part of it.
fn replaced(file: &[u8], old: &[u8], new: &[u8]) -> Vec<u8> {
    let mut bytes = file.to_vec();
    bytes[old.as_ptr().addr() - file.as_ptr().addr()..][..old.len()].copy_from_slice(new);
    bytes
}

/// One for each ciphertext. Its points are random, and each key's point is the one that leads to the key's result.
pub fn decryptions(Pairing { g1, g2, .. }: &Pairing<'_>, inputs: &Decryptions) -> Result<Vec<Decryptions>> {
    let (rng, projection) = (&mut seeded(), &inputs.set.projection);
    let project = |logarithms: Vec<Big>| match projection.as_ref().map(|file| file.view()) {
        None => logarithms,
        Some(view) => {
            let dot = |row: &[i32], k: usize| -> Big {
                row.iter().zip(logarithms[k..].iter().step_by(2)).map(|(&weight, value)| value.clone() * weight).sum()
            };
            let weights = Vec::from_iter(view.weights.iter());
            weights.chunks(view.shape.columns).flat_map(|row| [dot(row, 0), dot(row, 1)]).collect()
        }
    };
    let twin = |(ciphertext, results): &(Ciphertext, Vec<i64>)| {
        let [a, b] = [(); 2].map(|()| draw(2 * ciphertext.view().n(), rng));
        let mut bytes = g1.encode(&g1.generator);
        for (a, b) in points(g1, &a).chunks(2).zip(points(g2, &b).chunks(2)) {
            bytes.extend([a, b].concat().concat());
        }
        let ciphertext = Ciphertext::from_bytes(replaced(ciphertext.as_bytes(), ciphertext.view().points(), &bytes))?;

        let (a, b) = (project(a), project(b));
        let key = |(key, &result): (&FunctionKey, &i64)| {
            let terms = key.view().entries().flat_map(|entry| [(entry, 0), (entry, 1)]).map(|(entry, k)| {
                a[2 * usize::from(entry.row) + k].clone() * &b[2 * usize::from(entry.column) + k] * entry.weight
            });
            let point = points(g2, &[result - terms.sum::<Big>()]).remove(0);
            FunctionKey::from_bytes(replaced(key.as_bytes(), key.view().point(), &point))
        };
        let keys = inputs.set.keys.iter().zip(results).map(key).collect::<Result<_, _>>()?;
        let set = KeySet { projection: projection.clone(), keys, is_unranked: false };
        Ok(Decryptions { set, output: inputs.output, cases: vec![(ciphertext, results.clone())] })
    };
    inputs.cases.iter().map(twin).collect()
}

/// As many random pairs. Each is expected to give e(g1, g2) to the power of its logarithms' product.
pub fn pairings(pairing: &Pairing<'_>, inputs: &Pairings) -> Result<Pairings> {
    let rng = &mut seeded();
    let [a, b] = [(); 2].map(|()| draw(inputs.expected.len(), rng));
    let (p, q) = (points(&pairing.g1, &a), points(&pairing.g2, &b));
    let pairs = Vec::from_iter(p.iter().zip(&q).map(|(g1, g2)| Pair { g1, g2 }));
    let products = Vec::from_iter(a.into_iter().zip(b).map(|(a, b)| a * b));
    let powers = multiples(&Target(pairing.library), pairing.generator(), &products);
    Ok(Pairings {
        file: PairsView::write(PairsView::parse(&inputs.file)?.header(), &pairs)?,
        expected: powers.iter().map(|power| pairing.encode(power)).collect(),
    })
}
