//! Model files, and what a model's public key says of its features.

use scotopic_learn::{Encryptor, Model, Schema};
use scotopic_protocol::file;

pub fn seeds() -> Vec<Vec<u8>> {
    let mut seeds =
        crate::samples(&["model.json", "model.public", "../v3/model/linear.json", "../v3/model/votes.json"]);
    seeds.push(file::split(&seeds[1]).unwrap().2.into());
    seeds.push(file::split(&crate::samples(&["../v3/model/linear.public"])[0]).unwrap().2.into());
    seeds
}

pub fn check(bytes: &[u8]) -> bool {
    let model = Model::from_json(bytes).inspect(|model| {
        assert_eq!(&Model::from_json(model.to_json().as_bytes()).unwrap(), model);
        for value in [0.0, 255.0, f32::MAX, f32::MIN] {
            let scores = model.scores(&vec![value; model.schema().features()]).unwrap_or_default();
            assert!(scores.iter().all(|score| score.unsigned_abs() <= model.score_bound()));
        }
    });
    let schema = Schema::from_bytes(bytes).inspect(|(_, schema)| {
        let x = schema.encode(&vec![7.0; schema.features()]).unwrap();
        assert!(
            x.iter()
                .zip(schema.input().ends(schema.features()))
                .all(|(level, [low, high])| (low.into()..=high.into()).contains(level))
        );
    });
    model.is_ok() || schema.is_ok() || Encryptor::from_bytes(bytes).is_ok()
}
