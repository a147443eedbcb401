//! Model files, and data sets in the IDX format.

use scotopic_learn::{Dataset, Model};

const LABELS: &[u8] = b"\0\0\x08\x01\0\0\0\x02\x01\x00";

pub fn seeds() -> Vec<Vec<u8>> {
    let reference = Model::from_json(include_bytes!("../../../models/mnist.json")).unwrap();
    let small = Model::new(reference.input(), vec![vec![1, -2, 3], vec![0, 4, 1]], vec![vec![1, -1], vec![2, 3]]);
    vec![small.unwrap().to_json().into(), b"\0\0\x08\x03\0\0\0\x02\0\0\0\x01\0\0\0\x02abcd".into()]
}

pub fn check(bytes: &[u8]) -> bool {
    let model = Model::from_json(bytes).inspect(|model| {
        assert_eq!(Model::from_json(model.to_json().as_bytes()).unwrap().to_json(), model.to_json());
        let scores = model.scores(&vec![u8::MAX; model.projection()[0].len() - 1]).unwrap_or_default();
        assert!(scores.iter().all(|score| score.unsigned_abs() <= model.score_bound()));
    });
    let data = Dataset::from_idx_bytes(bytes, LABELS).inspect(|data| assert_eq!(data.samples().len(), 2));
    model.is_ok() || data.is_ok()
}
