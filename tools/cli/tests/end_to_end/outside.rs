//! Answers from other people's software that may not be copied here. They are read from the folder that
//! `SCOTOPIC_VECTORS` names, and `make test` skips these tests without it.

use std::path::PathBuf;
use std::{env, fs};

use scotopic_learn::Reference;
use serde_json::{Value, json};

use crate::rig::{Rig, in_repository};

macro_rules! with_outside_vectors {
    ($($name:ident),+) => {$(
        mod $name {
            use scotopic_emulator::Engine;

            #[test]
            #[ignore = "needs SCOTOPIC_VECTORS and make data"]
            fn model() {
                super::$name(&crate::rig::Rig::on(Engine::Model));
            }

            #[test]
            #[ignore = "needs SCOTOPIC_VECTORS; run it with make test-long"]
            fn long_run_rtl() {
                super::$name(&crate::rig::Rig::on(Engine::Rtl));
            }
        }
    )+};
}

with_outside_vectors!(ethereums_pairing_checks, the_published_model);

fn vector(name: &str) -> Vec<u8> {
    fs::read(PathBuf::from(env::var_os("SCOTOPIC_VECTORS").expect("SCOTOPIC_VECTORS is not set")).join(name)).unwrap()
}

fn ethereums_pairing_checks(rig: &Rig) {
    for (file, curve, rig) in [("bn256Pairing", "alt-bn128", rig), ("pairing_check_bls", "bls12-381", &rig.wide())] {
        let cases: Vec<Value> = serde_json::from_slice(&vector(&format!("ethereum/{file}.json"))).unwrap();
        let answers = cases.iter().map(|case| {
            rig.write("input", format!("0x{}", case["Input"].as_str().unwrap()));
            let expected = case["Expected"].as_str().unwrap().ends_with('1');
            assert_eq!(
                rig.ask(&format!("pairing --check --curve {curve} input")).ok(),
                format!("{expected}\n"),
                "{}",
                case["Name"]
            );
            expected
        });
        assert!((5..cases.len()).contains(&answers.filter(|&is_one| is_one).count()));
    }
}

fn the_published_model(rig: &Rig) {
    ["projection.csv", "diagonals.csv"]
        .iter()
        .for_each(|name| rig.write(name, vector(&format!("published-mnist-model/{name}"))));
    let [images, labels] = ["images-idx3", "labels-idx1"].map(|kind| {
        in_repository(&format!(".tools/data/{}/t10k-{kind}-ubyte", Reference::Mnist.name())).display().to_string()
    });
    rig.run("model import --projection projection.csv --diagonals diagonals.csv --input-bound 15 -o model.json").ok();
    assert_eq!(
        rig.run(&format!("model evaluate model.json --data {images} --labels {labels} --json")).json()["correct"],
        9755
    );

    rig.run("model keygen model.json --curve bn254-beuchat --variable-time --public-key public --keys keys").ok();
    rig.run(&format!("encrypt --public-key public {images} --limit 1 -o full.ct")).ok();
    assert_eq!(rig.run("inspect full.ct --json").json()["dimension"], 785);
    rig.client.build_table("bn254-beuchat", 16, 34).unwrap();
    rig.ask("set put published keys --reveal scores").ok();
    let scores =
        [-25181754, -52604721, 17227909, 42124592, -139040449, 6525267, -27566252, 208478138, -26784716, 50151453];
    assert_eq!(rig.ask("classify --set published full.ct --format json").json()[0]["scores"], json!(scores));
}
