use rand::Rng;
use scotopic_protocol::CiphertextView;
use scotopic_quadratic::{Error, PointFault, PointName};
use scotopic_schemes::qf::{Bounds, Ciphertext, Function, MasterKey};
use scotopic_schemes::{Curve, oracle};

use crate::{accelerator, decrypt, rng, serving};

/// Decrypts all the functions in one request, and compares with the plaintext.
fn check(config: &str, curve: Curve, functions: &[Function]) {
    let (n, rng) = (functions[0].n(), &mut rng(7));
    let master = MasterKey::generate_with(curve, n, Bounds { x: 2, y: 2 }, rng).unwrap();
    let [x, y] = [(); 2].map(|()| Vec::from_iter((0..n).map(|_| rng.gen_range(-2..=2))));
    let text = master.public_key().encrypt_with(&x, &y, rng).unwrap();
    let keys: Vec<_> = functions.iter().map(|function| master.variable_time_key(function, None).unwrap()).collect();
    let value = |function: &Function| function.terms().map(|(i, j, weight)| i64::from(weight) * x[i] * y[j]).sum();
    let accelerator = accelerator(serving(curve, config));
    accelerator.cover(curve.name(), keys.iter().map(|key| key.view().result_bound()).max().unwrap()).unwrap();
    assert_eq!(decrypt(&accelerator, &keys, &text), Ok(functions.iter().map(value).collect()));
}

fn random(n: usize, seed: u64, keep: impl Fn(usize, usize) -> bool, mut weight: impl FnMut(i32) -> i32) -> Function {
    let rng = &mut rng(seed);
    let places = (0..n * n).map(|place| (place / n, place % n)).filter(|&(i, j)| keep(i, j));
    Function::sparse(n, places.map(|(i, j)| (i, j, weight(rng.r#gen())))).unwrap()
}

#[test]
fn keys_of_every_shape_decrypt_together_and_alone() {
    let small = |weight| weight % 200;
    let functions = [
        random(5, 1, |_, _| true, small),
        random(5, 2, |i, j| i == j, small),
        random(5, 3, |i, j| (i + 2 * j) % 3 == 0 && j != 1, small),
        random(5, 4, |_, _| false, small),
        Function::diagonal(&[0, -1, 0, 1, 64]).unwrap(),
    ];
    for curve in Curve::all() {
        check("zcu102", curve, &functions);
        functions.chunks(1).for_each(|function| check("small", curve, function));
    }
}

#[test]
fn weights_may_fill_32_bits() {
    let extreme = |weight: i32| [i32::MIN, i32::MAX, weight, 1][weight as usize % 4];
    check("kv260", Curve::PAPER, &[random(3, 1, |_, _| true, extreme), random(3, 2, |i, j| i == j, extreme)]);
}

#[test]
fn a_ciphertext_may_exceed_local_and_global_memory() {
    let small = |weight| weight % 9;
    check("small", Curve::PAPER, &[random(150, 1, |i, j| i == j, small), random(150, 2, |_, j| j % 70 == 0, small)]);
}

#[test]
fn points_that_no_weight_uses_are_checked_too() {
    let (curve, accelerator) = (Curve::PAPER, accelerator("small"));
    accelerator.cover(curve.name(), 1).unwrap();
    let master = MasterKey::generate_with(curve, 3, Bounds { x: 1, y: 1 }, &mut rng(1)).unwrap();
    let text = master.public_key().encrypt_with(&[1; 3], &[1; 3], &mut rng(2)).unwrap();
    let (view, outside, off_curve) = (text.view(), oracle::outside_subgroup(curve), [1; 64]);
    for terms in [vec![], vec![(0, 0, 5)], vec![(0, 1, 5)]] {
        let key = [master.variable_time_key(&Function::sparse(3, terms.clone()).unwrap(), None).unwrap()];
        for point in [PointName::Gamma, PointName::A(2, 1), PointName::B(2, 1)] {
            let (mut gamma, mut coordinates) = (view.g1_gamma(), Vec::from_iter(view.coordinates()));
            let (slot, bytes, fault) = match point {
                PointName::A(i, k) => (&mut coordinates[i].a[k], &off_curve[..], PointFault::OffCurve),
                PointName::B(i, k) => (&mut coordinates[i].b[k], &outside[..], PointFault::OutsideSubgroup),
                _ => (&mut gamma, &off_curve[..], PointFault::OffCurve),
            };
            *slot = bytes;
            let bad = Ciphertext::from_bytes(CiphertextView::write(view.header(), gamma, &coordinates).unwrap());
            assert_eq!(decrypt(&accelerator, &key, &bad.unwrap()), Err(Error::Point { point, fault }));
        }
        assert_eq!(decrypt(&accelerator, &key, &text), Ok(vec![5 * terms.len() as i64]));
    }
}

#[test]
fn the_wide_build_serves_every_curve_and_the_narrow_one_names_what_it_lacks() {
    for curve in Curve::all() {
        check("kv260-384", curve, &[random(3, 1, |_, _| true, |weight| weight % 200)]);
    }
    let master = MasterKey::generate_with(Curve::DEFAULT, 1, Bounds { x: 1, y: 1 }, &mut rng(1)).unwrap();
    let key = master.function_key(&Function::diagonal(&[1]).unwrap(), None).unwrap();
    let refusal = Error::OtherWidth { curve: Curve::DEFAULT.name().into(), bits: 384 };
    assert_eq!(accelerator("small").load_key(&key.view()).err(), Some(refusal));
}

#[test]
fn a_point_outside_g1_is_refused_wherever_it_stands() {
    let (curve, accelerator) = (Curve::RECOMMENDED, accelerator("zcu102-384"));
    accelerator.cover(curve.name(), 1).unwrap();
    let master = MasterKey::generate_with(curve, 2, Bounds { x: 1, y: 1 }, &mut rng(1)).unwrap();
    let text = master.public_key().encrypt_with(&[1; 2], &[1; 2], &mut rng(2)).unwrap();
    let (view, key) = (text.view(), [master.variable_time_key(&Function::diagonal(&[0, 0]).unwrap(), None).unwrap()]);
    // (0, 2) has order three.
    let small = [&[0; 48][..], &[2], &[0; 47]].concat();
    for outside in [oracle::outside_g1(curve).unwrap(), small] {
        for point in [PointName::Gamma, PointName::A(0, 0), PointName::A(1, 1)] {
            let (mut gamma, mut coordinates) = (view.g1_gamma(), Vec::from_iter(view.coordinates()));
            *(if let PointName::A(i, k) = point { &mut coordinates[i].a[k] } else { &mut gamma }) = &outside;
            let bad =
                Ciphertext::from_bytes(CiphertextView::write(view.header(), gamma, &coordinates).unwrap()).unwrap();
            assert_eq!(
                decrypt(&accelerator, &key, &bad),
                Err(Error::Point { point, fault: PointFault::OutsideSubgroup })
            );
        }
    }
}
