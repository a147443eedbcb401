//! Samples and weights as people save them give the clean file's result, or a message with the cause.

use scotopic_learn::{Model, Reading, Samples};
use serde_json::json;

use crate::rig::{Folder, in_repository};
use crate::samples::V1;

/// For the model whose features are width, height and depth.
fn read(bytes: impl AsRef<[u8]>) -> Result<Vec<f32>, String> {
    let model = Model::from_json(&std::fs::read(in_repository(V1).join("model.json")).unwrap()).unwrap();
    let mut reading = Reading::default();
    reading.schema = Some(model.schema());
    Samples::read(bytes.as_ref(), reading)
        .map(|samples| samples.iter().flatten().copied().collect())
        .map_err(|error| error.to_string())
}

fn npy(fields: &str, values: &[u8]) -> Vec<u8> {
    let header = format!("{{{fields}}}\n");
    [b"\x93NUMPY\x01\0", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), values].concat()
}

#[test]
fn every_spelling_of_a_table_gives_the_same_samples() {
    let expected = [8.5, 9.0, 8.0, 24.0, 2.5, -1.0];
    for text in [
        "8.5,9,8\n24,2.5,-1\n",
        "\u{feff}Crockery 2024\r\n\r\nWidth,Height,Depth\r\n8.50,9.0,+8,\r\n\r\n\"24\",2.5,\u{2212}1,\r\n,,,\r\n",
        "width;height;depth\n8,5;9;8\n24;2,5;-1",
        "\"8,5\",9,8\n24,\"2,5\",-1",
        "8.500e+00 9.000e+00 8.000e+00\n2.400e+01 2.500e+00 -1.000e+00\n",
        "# made up\nid\tdepth\twidth\theight\tkind\na1\t8\t8.5\t9\tcup\na2\t-1\t24\t2.5\tplate\n",
        "id,depth,width,height\n\"a; b\",8,8.5,9\nc,-1,24,2.5\n",
        "depth,width,height,kind\n8,8.5,9,\n-1,24,2.5,plate\n",
        "depth,width,height\ncm,cm,cm\n8,8.5,9\n-1,24,2.5\n",
        "[[8.5, 9, 8.0],\r\n [24, 2.5, -1]]",
    ] {
        assert_eq!(read(text), Ok(expected.into()), "{text}");
    }
    let by_columns = [0, 3, 1, 4, 2, 5].map(|i| f64::from(expected[i]).to_be_bytes());
    assert_eq!(
        read(npy("'descr': '>f8', 'fortran_order': True, 'shape': (2, 3)", by_columns.as_flattened())),
        Ok(expected.into())
    );
    assert_eq!(read(npy("'descr': '|u1', 'fortran_order': False, 'shape': (3,)", &[1, 2, 3])), Ok(vec![1.0, 2.0, 3.0]));
}

#[test]
fn what_could_be_misread_is_refused() {
    let array = |kind: &str, shape: &str| {
        npy(&format!("'descr': {kind}, 'fortran_order': False, 'shape': {shape}"), &[0xff; 12])
    };
    for (bytes, cause) in [
        ("8,9,8\n24,,1\n".into(), "line 2, column 2: the value is missing"),
        ("8,nine,8\n24,2,1\n".into(), "line 1, column 2: \"nine\" is not a number"),
        ("8,9,8\n24,NaN,1\n".into(), "\"NaN\" is not a number"),
        ("8,9,8\n24,2\n".into(), "line 2 has 2 values"),
        ("depth,width,height,kind\n8,9,8\n".into(), "line 2 has 3 values"),
        ("width,height,depth\n8,9,\n".into(), "line 2, column 3: the value is missing"),
        ("8;1,234;8\n".into(), "thousands separator"),
        ("8,5;1.234;8\n".into(), "both commas and points"),
        ("0,1,2\n8,9,8\n".into(), "could be a header"),
        ("width,height,mass\n8,9,8\n".into(), "no column \"depth\""),
        ("1,8,9,8\n".into(), "if one is the label"),
        ("8,9\n".into(), "takes 3 features, and the data has 2"),
        ("width,height,depth\n".into(), "no row of numbers"),
        (b"PK\x03\x04".into(), "zip archive"),
        (array("'<f4'", "(3,)"), "not a finite number"),
        (array("'<f8'", "(3,)"), "truncated"),
        (array("'<c8'", "(1,)"), "its type is <c8"),
        (array("[('a', '<f4')]", "(3,)"), "without fields"),
        (array("'|u1'", "(4294967296, 4294967296)"), "limit"),
    ] {
        let message = read(bytes).unwrap_err();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn weights_import_as_integers_or_are_quantised() {
    let folder = Folder::new();
    // Class 1 wins where the two features differ.
    folder.write("p", "bias;a;b\r\n1.0;0;0\r\n0;2;-2\r\n");
    folder.write("d", "[[1, 0], [0, 1]]");
    folder.write("data", ",0,1,label\n0,0,0,0\n1,0,255,1\n2,255,0,1.0\n3,255,255,0\n");
    let import =
        |flags: &str| folder.run(&format!("model import --projection p --diagonals d -o model.json --force {flags}"));
    import("").refused("--input-bound");
    let outcome = import("--input-bound 1 --data data --label-column label");
    assert!(outcome.ok().is_empty() && outcome.stderr.contains("accuracy       100.00% (4 of 4)"), "{outcome:?}");
    let model: serde_json::Value = serde_json::from_slice(&folder.read("model.json")).unwrap();
    assert_eq!(
        [&model["input"], &model["projection"]],
        [&json!({"bound": 1, "bias": 1, "names": ["a", "b"]}), &json!([[1, 0, 0], [0, 2, -2]])]
    );
    folder.write("shares", "0.5,1");
    folder.run("classify --model model.json shares").refused("whole numbers from 0 to 255, and feature 1");

    folder.write("p", "0.5,0,0\n0,1,-1\n");
    folder.write("data", "-1,-1\n-1,0.01\n1,-1\n");
    folder.write("labels", "class\n0\n1\n1\n");
    // Weights of one bit double the bias's share, which loses the second sample and ties the third.
    let outcome = import(
        "--range -1:1 --input-bound 3 --projection-bound 1 --diagonal-bound 40 --allow-loss --data data --labels labels",
    );
    assert!(outcome.stderr.contains("unquantised    100.00% (3 of 3)\naccuracy       33.33% (1 of 3)"), "{outcome:?}");
    folder.write("d", "1,0,0\n0,1,0\n");
    import("").refused("transpose");
}
