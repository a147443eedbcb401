//! `scotopic model keygen`, `encrypt` and `classify`.

use std::os::unix::fs::PermissionsExt;

use scotopic_bench::predict::{self, Mode};
use scotopic_learn::{Reading, Reference, Samples};
use serde_json::json;

use crate::rig::{Folder, in_repository};
use crate::samples::V1;

const TABLE_BITS: u32 = 23;
const PAPER: &str = "bn254-beuchat";

/// Classifies the first test images from their full ciphertexts, and gives the last one's cycles.
fn encrypted_scores_equal_the_plaintext(reference: Reference, count: usize, flags: &str) -> f64 {
    let (name, model, images, folder) =
        (reference.name(), reference.model(), reference.test_set().unwrap(), Folder::new());
    if flags.contains("--table") {
        folder.run(&format!("table build --curve {PAPER} --bits {TABLE_BITS} -o table")).ok();
    }
    let file = in_repository(&format!(".tools/data/{}/t10k-images-idx3-ubyte", reference.data_set()));
    let outcome = folder
        .run(&format!("classify --model {name} {} --limit {count} --format json --stats {flags}", file.display()));
    let found: Vec<_> =
        outcome.json().as_array().unwrap().iter().map(|prediction| prediction["scores"].clone()).collect();
    assert_eq!(
        found,
        Vec::from_iter(images.samples().take(count).map(|(image, _)| json!(model.scores(image).unwrap())))
    );
    outcome.stats()["fabric_cycles"].as_f64().unwrap()
}

fn as_in_the_paper(timing: &str) -> String {
    format!("--curve {PAPER} --table table {timing}")
}

#[test]
#[ignore = "needs make data"]
fn both_models_give_the_plaintexts_scores_in_about_the_predicted_cycles() {
    for (reference, mode, flags) in [
        (Reference::Mnist, Mode::Variable(2e9), "--variable-time"),
        (Reference::Mnist, Mode::Constant, "--constant-time"),
        (Reference::Fashion, Mode::Variable(2e11), "--variable-time"),
    ] {
        let cycles = encrypted_scores_equal_the_plaintext(reference, 1, &as_in_the_paper(flags));
        let predicted = predict::counts(&reference.model(), PAPER.parse().unwrap(), mode, TABLE_BITS).unwrap();
        let ratio = predicted.fabric_cycles as f64 / cycles;
        assert!((0.8..1.25).contains(&ratio), "{reference:?}, {mode:?}: {ratio}");
    }
}

#[test]
#[ignore = "run it with make test-long"]
fn long_run_200_mnist_images_give_the_plaintexts_scores() {
    encrypted_scores_equal_the_plaintext(Reference::Mnist, 200, &as_in_the_paper("--variable-time"));
}

#[test]
#[ignore = "run it with make test-long"]
fn long_run_200_fashion_images_give_the_plaintexts_scores() {
    encrypted_scores_equal_the_plaintext(Reference::Fashion, 200, &as_in_the_paper("--variable-time"));
}

#[test]
#[ignore = "run it with make test-long"]
fn long_run_200_digits_give_the_plaintexts_scores_with_every_default() {
    encrypted_scores_equal_the_plaintext(Reference::Digits, 200, "");
}

#[test]
fn keys_are_on_bls12_381_and_constant_time_unless_asked_otherwise() {
    let folder = Folder::new();
    folder.copy(V1, "");
    let keygen = |flags: &str| folder.run(&format!("model keygen model.json --public-key p --keys k --force {flags}"));
    for (flags, curve, is_constant) in [
        ("", "bls12-381", true),
        ("--constant-time", "bls12-381", true),
        ("--variable-time", "bls12-381", false),
        ("--curve bn254-beuchat --master-key kept", PAPER, true),
        ("--master-key kept", PAPER, true),
    ] {
        let outcome = keygen(flags);
        assert!(outcome.ok().is_empty() && outcome.stderr.contains("100 bits") == (curve == PAPER), "{outcome:?}");
        let set = folder.run("inspect k --json").json();
        assert!(set["curve"] == curve && set["constant_time"] == is_constant, "{flags}: {set}");
        let proven = folder.run("inspect model.json --json").json()["score_bound"].as_u64().unwrap();
        assert_eq!(set["result_bound"], proven.next_power_of_two());
    }
    keygen("--constant-time --variable-time").refused("cannot be used with");
    folder.run("classify --keys k model.ct --variable-time").refused("cannot be used with");
}

#[test]
fn a_public_projection_gives_the_same_scores_from_a_value_for_each_hidden_unit() {
    let folder = Folder::new();
    folder.copy("tools/cli/tests/pictures", "");
    folder.run("model keygen digits --public-projection --public-key public --keys keys").ok();
    folder.run("encrypt --public-key public one.png -o one.ct").ok();
    let [public, keys, ciphertext] =
        ["public", "keys", "one.ct"].map(|file| folder.run(&format!("inspect {file} --json")).json());
    assert!(public["public_projection"] == true && public["features"] == 784, "{public}");
    assert!(keys["projected_to"].is_null() && ciphertext["dimension"] == 40, "{keys} {ciphertext}");
    assert!(folder.read("one.ct").len() < 24_000);

    let model = Reference::Digits.model();
    let mut reading = Reading::default();
    reading.schema = Some(model.schema());
    let picture = Samples::read(&folder.read("one.png"), reading).unwrap();
    let scores = json!(model.scores(picture.iter().next().unwrap()).unwrap());
    let found = folder.run("classify --keys keys --public-key public one.ct one.png --format json").json();
    assert!(found[0]["class"] == 1 && found[0]["scores"] == scores && found[1]["scores"] == scores, "{found}");
}

#[test]
fn a_stored_public_projection_still_works() {
    let folder = Folder::new();
    folder.copy("tools/cli/tests/samples/v2/model", "");
    let picture = |mark: usize| Vec::from_iter((0..64).map(|place| if place == mark { "255" } else { "0" })).join(",");
    folder.write("pictures", format!("{}\n{}\n", picture(27), picture(28)));
    assert_eq!(folder.run("classify --keys open.keys --public-key open.public pictures").results(), [0, 1]);
    folder.run("classify --keys open.keys --public-key model.public pictures").refused("another set-up");
}

#[test]
fn pictures_are_read_at_any_size_and_either_way_round() {
    let folder = Folder::new();
    folder.copy("tools/cli/tests/pictures", "");
    folder.run("model keygen digits --public-projection --public-key public --keys keys").ok();
    folder.run("encrypt --public-key public one.png -o png.ct").ok();
    let outcome = folder.run("classify --keys keys --public-key public png.ct one.jpg --invert");
    assert!(
        outcome.ok() == "1\n1\n" && outcome.stderr.contains("one.jpg: scaled from 56 x 56 to 28 x 28"),
        "{outcome:?}"
    );
    folder.write("cut.png", &folder.read("one.png")[..70]);
    folder.run("encrypt --public-key public one.png cut.png -o both.ct").refused("cut.png: not a usable picture");
    assert!(!folder.path("both.ct").exists());
}

#[test]
fn keys_are_private_whole_and_never_replaced_unasked() {
    let folder = Folder::new();
    folder.copy(V1, "v1");
    let keygen = "model keygen v1/model.json --public-key public --keys keys --master-key master --curve bn254-beuchat";
    let outcome = folder.run(keygen);
    assert!(outcome.ok().is_empty() && outcome.stderr.contains("reveal much of the input"), "{outcome:?}");
    let mode = |name| folder.path(name).metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!(["keys", "master"].map(mode), [0o600; 2]);
    let keys = folder.read("keys");
    folder.run(keygen).refused("--force");
    folder.run("model keygen v1/model.json --public-key same --keys same").refused("named twice");
    assert!(folder.read("keys") == keys && folder.list() == ["keys", "master", "public", "v1"]);
    folder.run("classify --keys keys v1/model.ct").refused("different set-ups");
    folder.run("encrypt --public-key v1/public.key v1/model.json -o out").refused("does not say how to encode");
}

#[test]
fn a_failure_in_a_batch_keeps_the_earlier_rows_and_users_text_stays_text() {
    let folder = Folder::new();
    folder.copy(V1, "");
    folder.write(
        "model.json",
        String::from_utf8(folder.read("model.json")).unwrap().replace("\"cup\"", r#""=cup,\"\u001b""#),
    );
    folder.write("@rows", "8,9,8\n24,2.5,1.8\n");
    let table = folder.run("classify --model model.json @rows --format csv").ok().to_owned();
    let starts = ["file,index,class,score_0,score_1,", r#"'@rows,0,"'=cup,""\u{1b}","#, "'@rows,1,plate,"];
    assert!(
        table.lines().count() == 3 && table.lines().zip(starts).all(|(line, start)| line.starts_with(start)),
        "{table}"
    );

    folder.write("batch", &folder.read("model.ct").repeat(3)[..2 * folder.read("model.ct").len() + 99]);
    let outcome = folder.run("classify --keys model.keys batch --format json");
    assert!(outcome.stderr.contains("batch, at index 2: the file is truncated"), "{outcome:?}");
    assert_eq!(serde_json::from_str::<Vec<serde_json::Value>>(&outcome.stdout).unwrap().len(), 2);
    folder.run("classify --keys model.keys @rows").refused("give --public-key");
}
