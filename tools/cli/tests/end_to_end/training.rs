//! A model keeps its data's labels and its accuracy, or is not written.

use scotopic_learn::Model;

use crate::rig::{Folder, Outcome};

const TRAIN: &str = "model train --data data --label-column last -o model.json --force";

fn table(header: &str, rows: impl Iterator<Item = String>) -> Folder {
    let folder = Folder::new();
    folder.write("data", rows.fold(format!("{header}\n"), |table, row| table + &row + "\n"));
    folder
}

/// The percentage on one line of a report.
fn percent(outcome: &Outcome, line: &str) -> f64 {
    let rest = outcome.stderr.lines().find_map(|text| text.strip_prefix(line)).unwrap();
    rest.trim().split('%').next().unwrap().parse().unwrap()
}

fn classify(folder: &Folder, rows: &str) -> String {
    folder.write("rows", rows);
    folder.run("classify --model model.json rows").ok().trim().replace('\n', " ")
}

#[test]
fn labels_are_printed_as_they_were_written() {
    for labels in [["007", "012", "350"], ["10", "100", "200"], ["-1", "0", "1"], ["mûre", "mère", "poire"]] {
        let row = |n: usize| format!("{},{},{}", [4, 20, 20][n % 3] + n % 4, [20, 4, 20][n % 3] + n % 5, labels[n % 3]);
        let folder = table("width,height,kind", (0..36).map(row));
        folder.run(&format!("{TRAIN} --hidden 4 --projection-bound 15 --diagonal-bound 7")).ok();
        assert_eq!(folder.run("inspect model.json --json").json()["classes"], 3);
        assert_eq!(classify(&folder, "height,width\n21,5\n5,21\n21,21\n"), labels.join(" "));
    }
}

#[test]
fn measurements_are_no_labels_and_counters_no_features() {
    table("a,b,price", (0..60).map(|n| format!("{},{},{n}.5", n % 7, n % 5))).run(TRAIN).refused("measurements");
    let folder = table("row,a,b,kind", (0..60).map(|n| format!("{n},{},{},{}", n / 30 * 9 + n % 3, n % 5, n / 30)));
    folder.run(TRAIN).refused("--ignore-columns");
    assert_eq!(percent(&folder.run(&format!("{TRAIN} --ignore-columns row")), "accuracy"), 100.0);
}

#[test]
fn a_table_with_a_255_is_no_picture() {
    let folder =
        table("visits,level,group", (0..90).map(|n| format!("{},{},{}", n % 3 * 6 + n % 4, 255 - n * 7 % 80, n % 3)));
    assert_eq!(percent(&folder.run(TRAIN), "accuracy"), 100.0);
}

#[test]
fn weights_are_within_8_unless_the_accuracy_needs_more() {
    let heaviest = |folder: Folder, flags: &str| {
        let outcome = folder.run(&format!("{TRAIN} {flags}"));
        assert!(percent(&outcome, "accuracy") >= 98.0, "{outcome:?}");
        let model = Model::from_json(&folder.read("model.json")).unwrap();
        model.projection().iter().chain(model.diagonals()).flatten().map(|weight| weight.abs()).max().unwrap()
    };
    let bands = |count: usize| table("x,kind", (0..360).map(|n| format!("{},{}", n % count * 10 + n % 5, n % count)));
    assert!(heaviest(bands(3), "") <= 8);
    assert!(heaviest(bands(12), "--hidden 2") > 8);
}

#[test]
fn a_long_tail_keeps_its_accuracy_or_the_model_is_not_written() {
    let income =
        |n: i32| [900.0 + f64::from(n) * 9.0, 6000.0 + f64::from(n) * 30.0, 6e4 * 1.06f64.powi(n)][n as usize % 3];
    let folder = table("income,age,band", (0..90).map(|n| format!("{:.0},{},{}", income(n), 20 + n % 7, n % 3)));
    let coarse = format!("{TRAIN} --input-bound 1");
    folder.run(&coarse).refused("no model was written");
    assert!(!folder.path("model.json").exists());
    let accepted = folder.run(&format!("{coarse} --allow-loss"));
    assert!(percent(&accepted, "unquantised") > 95.0 && percent(&accepted, "accuracy") < 80.0, "{accepted:?}");
    assert!(percent(&folder.run(TRAIN), "accuracy") > 95.0);
}

#[test]
fn importing_chooses_bounds_that_tell_narrow_classes_apart() {
    let centres = [0.48, 0.5, 0.52];
    let folder =
        table("x,kind", (0..60).map(|n| format!("{},{}", centres[n % 3] + (n % 5) as f64 / 1e3 - 0.002, n % 3)));
    folder.write("p", centres.map(|centre| format!("{},1\n", -centre)).concat());
    folder.write("d", "-1,0,0\n0,-1,0\n0,0,-1\n");
    let import = "model import --projection p --diagonals d --range 0:1 --data data --label-column last -o model.json";
    folder.run(&format!("{import} --input-bound 15")).refused("no model was written");
    assert_eq!(percent(&folder.run(import), "accuracy"), 100.0);
}

#[test]
fn a_single_score_decides_by_its_sign() {
    let folder = Folder::new();
    folder.write("p", "bias,a,b\n0,1,0\n0,0,1\n");
    folder.write("d", "[[1, -1]]");
    folder.run("model import --projection p --diagonals d --input-bound 7 --range 0:7 -o model.json").ok();
    assert_eq!(classify(&folder, "b,a\n6,1\n1,6\n"), "0 1");
}

#[test]
fn another_models_public_key_names_no_class() {
    let folder = Folder::new();
    folder.copy(crate::samples::V1, "");
    folder.run("model keygen model.json --curve bn254-beuchat --public-key other --keys other.keys").ok();
    folder.run("classify --keys model.keys --public-key other model.ct").refused("another set-up");
    let (_server, url) = folder.serve("--config small");
    folder.run(&format!("set put s model.keys --reveal scores --appliance {url}")).ok();
    folder.run(&format!("classify --set s --public-key other model.ct --appliance {url}")).refused("another set-up");
}

#[test]
fn a_digit_is_read_in_any_ink_on_any_paper() {
    let folder = Folder::new();
    let is_seven = |x: u32, y: u32| {
        (6..9).contains(&y) && (7..21).contains(&x) || (8..24).contains(&y) && (x + y / 2).abs_diff(23) < 2
    };
    let (black, white, clear) = ([0, 0, 0, 255], [255; 4], [0; 4]);
    let pairs =
        [(white, black), (black, white), (black, clear), (white, clear), ([20, 40, 160, 255], [220, 215, 200, 255])];
    for (index, (ink, paper)) in pairs.into_iter().enumerate() {
        let picture = image::RgbaImage::from_fn(28, 28, |x, y| image::Rgba(if is_seven(x, y) { ink } else { paper }));
        picture.save(folder.path(&format!("{index}.png"))).unwrap();
    }
    folder.run("model keygen digits --public-projection --public-key public --keys keys").ok();
    assert_eq!(folder.run("classify --keys keys --public-key public 0.png 1.png 2.png 3.png 4.png").results(), [7; 5]);
}
