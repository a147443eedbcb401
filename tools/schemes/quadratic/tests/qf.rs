//! The scheme on the host, judged by whole pairings and by GoFE's vectors.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha20Rng;
use scotopic_protocol::Policy;
use scotopic_protocol::limits::{MAX_DENSE_DIMENSION, MAX_RESULT_BOUND};
use scotopic_schemes::qf::{Bounds, Ciphertext, Function, FunctionKey, KeyOptions, MasterKey, Matrix, PublicKey};
use scotopic_schemes::{Curve, Error, PointFault, oracle};
use serde_json::{Value, json};

fn master(curve: Curve, n: usize, bounds: Bounds) -> (MasterKey, ChaCha20Rng) {
    let mut rng = ChaCha20Rng::seed_from_u64(1);
    (MasterKey::generate_with(curve, n, bounds, &mut rng).unwrap(), rng)
}

fn dot(a: &[i64], b: &[i64]) -> i64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn times(rows: &[Vec<i64>], vector: &[i64]) -> Vec<i64> {
    rows.iter().map(|row| dot(row, vector)).collect()
}

#[test]
fn a_key_reveals_its_function_before_and_after_projection() {
    for curve in Curve::all() {
        let (master, mut rng) = master(curve, 3, Bounds { x: 9, y: 9 });
        let mut rows = |count, n| -> Vec<Vec<i64>> {
            (0..count).map(|_| (0..n).map(|_| rng.gen_range(-9..=9)).collect()).collect()
        };
        let (inputs, f, p, g) = (rows(2, 3), rows(3, 3), rows(2, 3), rows(2, 2));
        let (x, y) = (&inputs[0], &inputs[1]);
        let reveals = |master: &MasterKey, f: &[Vec<i64>], ciphertext: &Ciphertext, result: i64| {
            let key = master.function_key(&Function::dense(&Matrix::from_rows(f).unwrap()).unwrap(), None).unwrap();
            assert!(oracle::decrypts_to(&key, ciphertext, result).unwrap());
            assert!(!oracle::decrypts_to(&key, ciphertext, result + 1).unwrap());
            assert_eq!(key.view().header(), ciphertext.view().header());
        };
        let ciphertext = master.public_key().encrypt_with(x, y, &mut rng).unwrap();
        reveals(&master, &f, &ciphertext, dot(x, &times(&f, y)));

        let matrix = Matrix::from_rows(&p).unwrap();
        let projected = ciphertext.project(&matrix).unwrap();
        assert!(projected.view().header().setup.conflicts_with(ciphertext.view().header().setup));
        reveals(&master.project(&matrix).unwrap(), &g, &projected, dot(&times(&p, x), &times(&g, &times(&p, y))));
    }
}

#[test]
fn a_variable_time_result_bound_holds_at_every_corner() {
    let (master, _) = master(Curve::default(), 2, Bounds { x: 3, y: 5 });
    let (p, f) = ([vec![2, -7], vec![0, 4]], [vec![6, 0], vec![0, 1]]);
    let function = Function::dense(&Matrix::from_rows(&f).unwrap()).unwrap();
    let key = master.project(&Matrix::from_rows(&p).unwrap()).unwrap().variable_time_key(&function, None).unwrap();
    let corners = |b: i64| [[b, b], [b, -b], [-b, b], [-b, -b]].map(|corner| times(&p, &corner));
    let results = corners(3).map(|x| corners(5).map(|y| dot(&x, &times(&f, &y)).unsigned_abs()));
    // One corner makes every term positive here, so the bound is also tight.
    assert_eq!(results.as_flattened().iter().max(), Some(&key.view().result_bound()));
}

#[test]
fn a_bound_that_overflows_is_refused_not_wrapped() {
    let (master, _) = master(Curve::default(), 1, Bounds { x: 1 << 32, y: 1 << 32 });
    let function = Function::diagonal(&[1]).unwrap();
    assert!(matches!(master.function_key(&function, None), Err(Error::ResultTooLarge)));
    assert_eq!(master.function_key(&function, Some(7)).unwrap().view().result_bound(), 7);
}

#[test]
fn projection_checks_points_at_zero_weight() {
    for curve in Curve::all() {
        let (master, mut rng) = master(curve, 2, Bounds { x: 1, y: 1 });
        let good = master.public_key().encrypt_with(&[1, 1], &[1, 1], &mut rng).unwrap();
        let size = good.view().header().g2_bytes();
        let faults = [
            (oracle::outside_subgroup(curve), PointFault::OutsideSubgroup),
            (vec![1; size], PointFault::OffCurve),
            (vec![0xff; size], PointFault::NotCanonical),
        ];
        for (point, expected) in faults {
            let bytes = [&good.as_bytes()[..good.as_bytes().len() - size], &point].concat();
            let refusal = Ciphertext::from_bytes(bytes).unwrap().project(&Matrix::from_rows(&[[1, 0]]).unwrap());
            assert!(matches!(refusal, Err(Error::Point { name, fault }) if name == "b[1][1]" && fault == expected));
        }
    }
}

#[test]
fn any_damage_to_a_set_ups_keys_is_noticed() {
    let (master, _) = master(Curve::default(), 1, Bounds { x: 1, y: 1 });
    let check = |bytes: &[u8], opens: fn(&[u8]) -> bool| {
        assert!(opens(bytes));
        for at in 0..bytes.len() {
            assert!(!opens(&bytes[..at]) && !opens(&[&bytes[..at], &[!bytes[at]], &bytes[at + 1..]].concat()), "{at}");
        }
    };
    check(&master.to_bytes(), |bytes| MasterKey::from_bytes(bytes).is_ok());
    check(&master.public_key().to_bytes(), |bytes| PublicKey::from_bytes(bytes).is_ok());
}

#[test]
fn gofes_json_is_read_and_written_back() {
    let vector: Value = serde_json::from_str(include_str!("gofe/sgp_05_n2_general_negative.json")).unwrap();
    let mut text = vector["ciphertext"].clone();
    text["curve"] = "gofe-bn256".into();
    let key = json!({"curve": "gofe-bn256", "key": vector["key"], "F": vector["F"], "result_bound": 4e6});
    let ciphertext = Ciphertext::from_bytes(text.to_string().into()).unwrap();
    let key = FunctionKey::from_bytes(key.to_string().into()).unwrap();
    assert!(oracle::decrypts_to(&key, &ciphertext, vector["expected"].as_str().unwrap().parse().unwrap()).unwrap());
    assert_eq!(serde_json::from_str::<Value>(&ciphertext.to_json()).unwrap(), text);
    assert_eq!(key.view().result_bound(), 4_000_000);
}

#[test]
fn a_constant_time_key_shows_nothing_of_its_function() {
    let (master, _) = master(Curve::default(), 2, Bounds { x: 3, y: 5 });
    let options = KeyOptions { weight_bound: Some(7), ..KeyOptions::default() };
    let shape = |function: Function| {
        let key = master.function_key_with(&function, options).unwrap();
        let entries = key.view().entries().map(|entry| (entry.row.into(), entry.column.into(), entry.weight));
        assert!(entries.eq(function.terms()));
        assert_eq!(FunctionKey::from_bytes(key.to_json().into()).unwrap().as_bytes(), key.as_bytes());
        (key.view().result_bound(), key.as_bytes()[..96].to_vec())
    };
    let matrices = [[[0, 0], [0, 0]], [[1, 0], [0, 2]], [[0, -7], [0, 0]], [[7, 6], [-5, 4]]];
    let shapes = matrices.map(|rows| shape(Function::dense(&Matrix::from_rows(&rows).unwrap()).unwrap()));
    assert!(shapes.iter().all(|shape| *shape == shapes[0]));
    assert_eq!(shapes[0].0, 4 * 7 * 3 * 5);
    assert_eq!(shape(Function::diagonal(&[0, 1]).unwrap()).0, 2 * 7 * 3 * 5);
}

#[test]
fn by_default_a_key_shows_only_its_rounded_weight_bound() {
    let (master, _) = master(Curve::default(), 2, Bounds { x: 3, y: 5 });
    assert_eq!(master.header().curve, "bls12-381");
    for (weights, rounded) in
        [([0, 0], 1), ([-1, 1], 1), ([5, 0], 8), ([-8, 8], 8), ([2, 9], 16), ([i32::MIN, i32::MAX], 1 << 31)]
    {
        let sparse = Function::sparse(2, [(0, 1, weights[0]), (1, 1, weights[1])]);
        for (function, places) in [(Function::diagonal(&weights).unwrap(), 2), (sparse.unwrap(), 4)] {
            let policy = |result_bound| master.function_key(&function, result_bound).unwrap().view().policy();
            let result_bound = places * 3 * 5 * u64::from(rounded);
            let expected = Policy { result_bound, weight_bound: Some(rounded), constant_time: true };
            assert_eq!([policy(None), policy(Some(7))], [expected, Policy { result_bound: 7, ..expected }]);
        }
    }
}

#[test]
fn a_default_key_shows_only_its_projections_rounded_weight_bound() {
    let (master, _) = master(Curve::default(), 3, Bounds { x: 3, y: 5 });
    for rows in [[[5, 0, 0], [0, 0, 0]], [[8, -8, 8], [1, 7, -2]]] {
        let matrix = Matrix::from_rows(&rows).unwrap();
        assert_eq!(master.projection(&matrix, true).unwrap().view().shape.weight_bound, 8);
        let projected = master.project(&matrix).unwrap();
        for master in [MasterKey::from_bytes(&projected.to_bytes()).unwrap(), projected] {
            let key = master.function_key(&Function::diagonal(&[3, 1]).unwrap(), None).unwrap();
            assert_eq!(key.view().result_bound(), 2 * 4 * (3 * 8 * 3) * (3 * 8 * 5));
        }
    }
}

#[test]
fn the_largest_function_has_a_default_key() {
    let (master, _) = master(Curve::default(), MAX_DENSE_DIMENSION, Bounds { x: 1 << 20, y: 1 << 20 });
    let function = Function::sparse(MAX_DENSE_DIMENSION, [(MAX_DENSE_DIMENSION - 1, 0, -3)]).unwrap();
    let key = master.function_key(&function, None).unwrap();
    assert_eq!(key.view().dense().unwrap().iter().len(), MAX_DENSE_DIMENSION * MAX_DENSE_DIMENSION);
    // Another F of this shape could give more, but no search goes further.
    assert_eq!(key.view().result_bound(), MAX_RESULT_BOUND);
    assert!(FunctionKey::from_bytes(key.to_json().into()).unwrap().as_bytes() == key.as_bytes());
}

#[test]
fn a_misspelt_policy_is_not_ignored() {
    let key = |field: &str| json!({"curve": "gofe-bn256", "key": "00", "diag": [0], "result_bound": 1, field: true});
    let read = |field| FunctionKey::from_bytes(key(field).to_string().into());
    assert!(read("constant_time").unwrap().view().constant_time());
    assert!(!read("comment").unwrap().view().constant_time());
    for field in ["constant-time", "constantTime"] {
        assert!(read(field).unwrap_err().to_string().contains("must be spelt"));
    }
}

/// How a point is written in JSON depends on its curve, so a name that is nearly right must not pass.
#[test]
fn a_binary_file_on_no_built_in_curve_is_refused() {
    let (master, mut rng) = master(Curve::PAPER, 1, Bounds { x: 3, y: 5 });
    let key = master.function_key(&Function::diagonal(&[1]).unwrap(), None).unwrap();
    let ciphertext = master.public_key().encrypt_with(&[1], &[1], &mut rng).unwrap();
    for (name, cause) in [("bn254-Beuchat", "unknown curve"), ("bls12-381\0\0\0\0", "not of its curve's size")] {
        let renamed = |file: &[u8]| [&file[..16], name.as_bytes(), &file[16 + name.len()..]].concat();
        assert!(FunctionKey::from_bytes(renamed(key.as_bytes())).unwrap_err().to_string().contains(cause));
        assert!(Ciphertext::from_bytes(renamed(ciphertext.as_bytes())).unwrap_err().to_string().contains(cause));
    }
}
