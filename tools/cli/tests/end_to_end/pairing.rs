//! `scotopic pairing` and `scotopic pack`, and BLS12-381 from end to end.

use scotopic_protocol::CiphertextView;
use scotopic_schemes::qf::{Function, Matrix};
use scotopic_schemes::{Curve, oracle, pairs};
use scotopic_testing::rng;

use crate::authority::{Authority, evaluate};
use crate::rig::{Folder, Rig, narrow_curves};

on_both_engines!(
    every_curves_pairings_match_arkworks,
    bls12_381_decrypts_projects_and_refuses_points_outside_its_groups
);

fn every_curves_pairings_match_arkworks(rig: &Rig) {
    let wide = rig.wide();
    for (curve, rig) in narrow_curves().map(|curve| (curve, rig)).into_iter().chain([(Curve::RECOMMENDED, &wide)]) {
        let file = oracle::random_pairs(curve, 3, &mut rng()).unwrap();
        rig.write("pairs", &file);
        let expected: Vec<_> = oracle::pairings(&file).unwrap().iter().map(|element| pairs::gt_hex(element)).collect();
        assert_eq!(Vec::from_iter(rig.ask("pairing pairs").ok().lines()), expected, "{curve}");
    }
    rig.write("wide", wide.read("pairs"));
    rig.ask("pairing wide").refused("needs the 384-bit build");
}

fn bls12_381_decrypts_projects_and_refuses_points_outside_its_groups(rig: &Rig) {
    let (rig, curve) = (rig.wide(), Curve::RECOMMENDED);
    let (mut authority, x, y) = (Authority::new(curve, 3, 1), [3, -40, 7], [11, 2, -5]);
    let functions =
        [Function::diagonal(&[9, -1, 300]), Function::sparse(3, [(0, 2, -7), (1, 0, 1)])].map(Result::unwrap);
    let (keys, ciphertext) =
        (functions.each_ref().map(|function| authority.key(function, 20_000)), authority.encrypt(&x, &y));
    for flags in ["", "--constant-time"] {
        assert_eq!(
            rig.decrypt_with(flags, &keys, &ciphertext).results(),
            functions.each_ref().map(|function| evaluate(function, &x, &y))
        );
    }

    rig.write("whole", authority.diagonal_key(&[1, 1, 0], 20_000));
    rig.write("p", "1,2,0");
    authority.master = authority.master.project(&Matrix::from_rows(&[[1, 2, 0]]).unwrap()).unwrap();
    rig.write("key", authority.diagonal_key(&[1], 20_000));
    rig.ask("set put s key --projection p --reveal scores --variable-time").ok();
    assert_eq!(rig.ask("qf decrypt --set s request.ct").results(), [-77 * 15]);
    let (view, outside) = (
        CiphertextView::parse(&ciphertext).unwrap(),
        [oracle::outside_g1(curve).unwrap(), oracle::outside_subgroup(curve)],
    );
    for (point, name) in outside.iter().zip(["a", "b"]) {
        // Its weight is zero. Only a projection lets it pass.
        let mut coordinates: Vec<_> = view.coordinates().collect();
        (if name == "a" { &mut coordinates[2].a } else { &mut coordinates[2].b })[1] = point;
        rig.write("bad", CiphertextView::write(view.header(), view.g1_gamma(), &coordinates).unwrap());
        assert_eq!(rig.ask("qf decrypt --set s bad").results(), [-77 * 15]);
        rig.ask("qf decrypt --key whole bad").refused(&format!("{name}[2][1] is outside the subgroup"));
    }
}

#[test]
fn bad_pairs_and_parameters_are_refused_with_their_cause() {
    let (folder, curve) = (Folder::new(), "alt-bn128".parse().unwrap());
    // The binary file has each real part first.
    let pair = oracle::random_pairs(curve, 1, &mut scotopic_testing::rng()).unwrap();
    let swapped =
        hex::encode(Vec::from_iter(pair[pair.len() - 192..].chunks(32).flat_map(|part| part.iter().rev().copied())));
    for (text, flags, cause) in [
        ("00ff", "", "name its curve"),
        ("00ff", "--curve alt-bn128", "each pair on alt-bn128 has 192"),
        ("0g", "--curve alt-bn128", "not hex"),
        (r#"{"curve": "alt-bn128", "pairs": [["00", "00"]]}"#, "", "the G1 point of pair 0 has 1 bytes"),
        (r#"{"curve": "alt-bn128", "pairs": []}"#, "--curve gofe-bn256", "its curve is alt-bn128"),
        (r#"{"curve": "alt-bn129", "pairs": []}"#, "", "no curve \"alt-bn129\""),
        ("0x", "--curve bn128", "write alt-bn128"),
        ("00ff", "--curve BLS12381", "write bls12-381"),
        (&swapped, "--curve alt-bn128", "imaginary part of each coordinate swapped"),
        (&"01".repeat(384), "--curve bls12-381", "not below p"),
    ] {
        folder.write("pairs", text);
        folder.run(&format!("pairing pairs {flags}")).refused(cause);
    }
    folder.copy("examples", "");
    folder.write("curve.toml", String::from_utf8(folder.read("bn254-nogami.toml")).unwrap().replace("b = 2", "b = 3"));
    folder.run("pack build --curve curve.toml -o pack").refused("g1 is not on the curve");
}
