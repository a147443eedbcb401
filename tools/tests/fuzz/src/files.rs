//! The binary keys, projections, ciphertexts and pairs that the appliance reads.

use scotopic_protocol::{CiphertextView, Function, KeyView, PairsView, ProjectionView, file};

pub fn seeds() -> Vec<Vec<u8>> {
    let mut seeds = crate::samples(&[
        "model.keys",
        "data.ct",
        "diagonal.key",
        "general.key",
        "constant-time.key",
        "generators.pairs",
    ]);
    seeds[0] = file::split(&seeds[0]).unwrap().1.into();
    seeds
}

/// A file has one encoding, so writing what was read gives the same bytes.
pub fn check(bytes: &[u8]) -> bool {
    let whole = file::split(bytes).is_ok_and(|(_, _, rest)| rest.is_empty());
    let rewritten = if let Ok(view) = CiphertextView::parse(bytes) {
        CiphertextView::write(view.header(), view.g1_gamma(), &Vec::from_iter(view.coordinates()))
    } else if let Ok(view) = PairsView::parse(bytes) {
        PairsView::write(view.header(), &Vec::from_iter(view.pairs()))
    } else if let Ok(view) = ProjectionView::parse(bytes) {
        ProjectionView::write(view.header, view.shape, view.weights.iter())
    } else if let Ok(view) = KeyView::parse(bytes) {
        let entries: Vec<_> = view.entries().collect();
        assert!(entries.iter().all(|entry| usize::from(entry.row.max(entry.column)) < view.n()));
        let weights: Vec<_> = view.diagonal().or(view.dense()).into_iter().flat_map(|weights| weights.iter()).collect();
        let function = match (view.diagonal(), view.dense()) {
            (Some(_), _) => Function::Diagonal(&weights),
            (_, Some(_)) => Function::Dense { n: view.n(), weights: &weights },
            _ => Function::Entries { n: view.n(), entries: &entries },
        };
        KeyView::write(view.header(), view.policy(), view.point(), function)
    } else {
        return false;
    };
    assert!(whole && rewritten.unwrap() == bytes);
    true
}
