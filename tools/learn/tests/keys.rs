//! A model's keys, checked with the host's own pairings.

use scotopic_learn::{Authority, Encryptor, Input, Issued, Keygen, Model};
use scotopic_protocol::file;
use scotopic_schemes::{Curve, oracle};

const SAMPLE: [f32; 2] = [255.0, 70.0];

/// It has as many hidden units as coordinates, and one of them is always zero.
fn model(first: i64, second: i64) -> Model {
    let projection = vec![vec![1, first, -1], vec![0, -3, 2], vec![0; 3]];
    Model::new(Input::bytes(3, 3), projection, vec![vec![2, -1, 1], vec![0, second, 0]]).unwrap()
}

fn open() -> Keygen {
    Keygen { public_projection: true, ..Keygen::default() }
}

#[test]
fn by_default_two_models_of_one_shape_show_the_same_safe_policy() {
    for model in [model(7, 5), model(8, -8)] {
        let Issued { set, encryptor, .. } = model.issue(Keygen::default()).unwrap();
        assert!(!encryptor.has_projection() && set.projection.unwrap().view().shape.constant_time);
        for key in set.keys.iter().map(|key| key.view()) {
            let shown = (key.header().curve, key.constant_time(), key.weight_bound(), key.result_bound());
            assert_eq!(shown, ("bls12-381", true, Some(8), 2048));
        }
    }
}

#[test]
fn a_public_projection_gives_the_same_scores_from_a_set_without_one() {
    for curve in Curve::all() {
        let model = model(7, 5);
        let Issued { set, encryptor, .. } = model.issue(Keygen { curve, ..open() }).unwrap();
        let ciphertext = Encryptor::from_bytes(&encryptor.to_bytes().unwrap()).unwrap().encrypt(&SAMPLE).unwrap();
        assert!(set.projection.is_none());
        for (key, score) in set.keys.iter().zip(model.scores(&SAMPLE).unwrap()) {
            assert!(oracle::decrypts_to(key, &ciphertext, score).unwrap());
        }
    }
}

#[test]
fn a_kept_master_key_keeps_a_public_projections_key_while_the_first_layer_stays() {
    let first = model(7, 5).issue(open()).unwrap();
    let public = |model: Model| {
        let authority = Authority::from_bytes(&first.authority_file().unwrap()).unwrap();
        model.issue_under(authority, open()).unwrap().encryptor.to_bytes().unwrap()
    };
    assert_eq!(public(model(7, 1)), first.encryptor.to_bytes().unwrap());
    assert_ne!(public(model(6, 5)), first.encryptor.to_bytes().unwrap());
}

#[test]
fn a_projection_that_is_damaged_missing_or_foreign_is_refused() {
    let [own, other] = [(); 2].map(|()| model(7, 5).issue(open()).unwrap().encryptor.to_bytes().unwrap());
    let start = own.len() - file::split(file::split(&own).unwrap().2).unwrap().2.len();
    let mut damaged = own.clone();
    damaged[start + 96] ^= 2;
    for (bytes, cause) in [
        (damaged, "projection is damaged"),
        ([&own[..start], &other[start..]].concat(), "not that of its key"),
        (own[..start].into(), "features are not those of its key"),
        (own[..own.len() - 16].into(), "truncated"),
    ] {
        let message = Encryptor::from_bytes(&bytes).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}
