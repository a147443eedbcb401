//! `scotopic model`, `scotopic demo` and `scotopic bench`.

use serde_json::Value;

use crate::rig::{Folder, Outcome, Rig};

on_both_engines!(a_benchmark_leaves_an_appliance_as_it_found_it);

/// Exclusive or, 64 times over.
fn folder_with_samples() -> Folder {
    let folder = Folder::new();
    folder.write(
        "data",
        [b"\0\0\x08\x02\0\0\x01\0\0\0\0\x02", &[0, 0, 0, 255, 255, 0, 255, 255].repeat(64)[..]].concat(),
    );
    folder.write("labels", [b"\0\0\x08\x01\0\0\x01\0", &[0, 1, 1, 0].repeat(64)[..]].concat());
    folder
}

const TRAIN: &str = "model train --data data --labels labels --hidden 4 --epochs 200 --dropout 0 -o model.json";

#[test]
fn a_trained_model_evaluates_and_is_not_overwritten() {
    let folder = folder_with_samples();
    let trained = folder.run(&format!("{TRAIN} --learning-rate 0.05 --hold-out 8 --diagonal-bound 77"));
    assert!(trained.ok().is_empty() && trained.stderr.contains("100.00% (8 of 8)"), "{trained:?}");
    let file = folder.read("model.json");
    let model: Value = serde_json::from_slice(&file).unwrap();
    let weights = model["diagonals"].as_array().unwrap().iter().flat_map(|row| row.as_array().unwrap());
    assert!((39..=77).contains(&weights.map(|weight| weight.as_i64().unwrap().abs()).max().unwrap()));

    let evaluated = folder.run("model evaluate model.json --data data --labels labels --json");
    assert_eq!(serde_json::from_str::<Value>(evaluated.ok()).unwrap()["correct"], 256);
    folder.run(TRAIN).refused("--force");
    assert_eq!(folder.read("model.json"), file);
}

#[test]
fn bad_data_is_refused_and_leaves_no_file() {
    let folder = folder_with_samples();
    folder.run("model train --data labels --labels data -o model.json").refused("is it the label file?");
    folder.run(&format!("{TRAIN} --hold-out 256")).refused("none would be left");
    folder.run("model evaluate data --data data --labels labels").refused("not a usable model");
    folder.run("demo --image 10000").refused("10000");
    let mut demo = folder.command("demo");
    demo.env("SCOTOPIC_DATA", folder.path(""));
    Outcome::of(demo).refused("scripts/setup-data.sh mnist");
    assert_eq!(folder.list(), ["data", "labels"]);
}

#[test]
#[ignore = "needs make data"]
fn the_demo_reads_the_chosen_image_and_prints_plain_text_into_a_pipe() {
    let outcome = Folder::new().run("demo --image 2");
    let page = outcome.ok();
    assert!(page.contains("The appliance reads 1; test image 2 is labelled 1."), "{page}");
    assert!(outcome.stderr.contains("785 coordinates"), "{}", outcome.stderr);
    assert!(page.lines().all(|line| line.chars().count() <= 80 && !line.contains('\x1b')), "{page}");
}

fn a_benchmark_leaves_an_appliance_as_it_found_it(rig: &Rig) {
    let table = || rig.client.tables().unwrap().iter().map(|table| table.bits).collect::<Vec<_>>();
    rig.client.build_table("bn254-beuchat", 16, 34).unwrap();
    let general = rig.ask("bench general --json");
    let report: Value = serde_json::from_str(general.ok()).unwrap();
    assert!(report["correct"] == true && report["config"].is_null(), "{report}");
    assert!(general.stderr.contains("2^16 entries"), "{}", general.stderr);
    rig.ask("bench table").refused("would replace");
    assert_eq!((table(), rig.client.keys().unwrap()), (vec![16], vec![]));
}
