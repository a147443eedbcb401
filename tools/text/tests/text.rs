//! Numbers as people and their programs save them.

use scotopic_text::{Columns, Table, number, read_rows, read_square, read_table, read_triples, read_vector};

fn table(text: &str, columns: Columns) -> Result<Table<f64>, String> {
    read_table(text, columns, 64, |cell| number(cell).filter(|value| value.is_finite())).map_err(|e| e.to_string())
}

#[test]
fn common_forms_read_alike() {
    let utf16: Vec<u8> = "\u{feff}1\t-2\r\n30\t4\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let forms: [&[u8]; _] = [
        b"1,-2\n30,4",
        b"\xef\xbb\xbf1,-2\r\n30,4\r\n",
        b"1;-2,0\r30;4,0\r",
        b"Weights of the model\n\nfirst,second\n1, -2,\n,,\n\"30\",+4,\n",
        b"# saved by numpy\n1.000000000000000000e+00 -2.000000000000000000e+00\n3.000000000000000000e+01 4.0\n",
        "1|\u{2212}2\n30|4".as_bytes(),
        b" [[1, \"-2\"], [30.0, 4]]",
        &utf16,
    ];
    for form in forms {
        assert_eq!(read_rows(form).unwrap(), [[1, -2], [30, 4]], "{}", form.escape_ascii());
    }
}

#[test]
fn what_could_be_misread_is_refused() {
    for (text, cause) in [
        ("1,2\n3", "line 2 has 1 values, but line 1 has 2"),
        ("1,,3", "line 1, column 2: the value is missing"),
        ("1.234;5", "thousands separator"),
        ("1.23457E+11", "may have been rounded"),
        ("[9007199254740993.0]", "may have been rounded"),
        ("9223372036854775808", "does not fit"),
        ("1,2O\n3,4", "\"2O\" is not an integer"),
        ("NaN\n3", "\"NaN\" is not an integer"),
        ("1e-1", "not an integer"),
        ("[1, null]", "expected an integer"),
        ("[]", "no row"),
        ("{\"x\": [1]}", "this is an object"),
        ("1,2\n3,4", "one row or one column"),
        ("PK\0\0", "not text"),
    ] {
        let refusal = read_vector(text.as_bytes()).unwrap_err().to_string();
        assert!(refusal.contains(cause), "{text:?}: {refusal}");
    }
}

#[test]
fn a_header_of_numbers_is_not_taken_for_data() {
    let refusal = read_triples(b"0,1,2\n1,1,5").unwrap_err().to_string();
    assert!(refusal.contains("could be a header"), "{refusal}");
    for text in ["i,j,weight\n0,1,2\n1,1,5", "[[0, 1, 2], [1, 1, 5]]"] {
        assert_eq!(read_triples(text.as_bytes()).unwrap(), [[0, 1, 2], [1, 1, 5]]);
    }
    assert_eq!(read_vector(b"0,1,2").unwrap(), [0, 1, 2]);
    assert_eq!(read_square(b"0,1,2\n0,0,0\n0,0,0").unwrap()[0], [0, 1, 2]);
}

#[test]
fn a_header_gives_the_order_of_a_triple() {
    for text in ["1 0 2", "a,b,c\n1,0,2", "Terms\nweight,j,i\n2,0,1", "\"Col\";\"Value\";\"Row\"\n0;2;1"] {
        assert_eq!(read_triples(text.as_bytes()).unwrap(), [[1, 0, 2]], "{text}");
    }
}

#[test]
fn a_damaged_first_row_is_refused_and_not_taken_for_a_header() {
    let firsts =
        ["1O", "+1O", "\u{2212}1O", ".5x", "O.5", "l2", "lO", "q123", "w1.5", "NaN", "-inf", "None", "#DIV/0!"];
    for first in firsts {
        for (text, place) in [
            (format!("{first}\n1\n2\n"), "line 1, column 1"),
            (format!("\"{first}\";\r\n1;\r\n2;\r\n"), "line 1, column 1"),
            (format!("price\n\n{first}\n1\n"), "line 3, column 1"),
            (format!("{first} 7\n1 2\n"), "line 1, column 1"),
        ] {
            let as_integers = read_rows(text.as_bytes()).expect_err(&text).to_string();
            let as_reals = table(&text, Columns::default()).err().expect(&text);
            assert!(as_integers.contains(place) && as_reals.contains(place), "{text:?}: {as_integers}; {as_reals}");
        }
        let labelled = table(&format!("Alder,{first}\nBirch,2\n"), Columns { label: Some("1"), ..Columns::default() });
        assert!(labelled.err().expect(first).contains("line 1, column 2"), "{first}");
    }
}

#[test]
fn a_first_number_with_an_exponent_is_a_row() {
    for (first, value) in [("+1e2", 100.0), (".5e1", 5.0), ("\u{2212}1E2", -100.0)] {
        assert_eq!(table(&format!("{first}\n1\n"), Columns::default()).unwrap().values, [value, 1.0]);
    }
}

#[test]
fn a_name_with_digits_is_still_a_header() {
    for name in ["price", "x", "x1", "V12", "CO2", "PM2.5", "col_100", "#weights"] {
        let text = format!("{name}\n1\n2\n");
        assert_eq!(read_vector(text.as_bytes()).unwrap(), [1, 2], "{name}");
        assert_eq!(table(&text, Columns::default()).unwrap().names, [name]);
    }
    assert_eq!(table("0h,24h\n1,2\n", Columns::default()).unwrap().names, ["0h", "24h"]);
    assert_eq!(table("O2\n1\n", Columns { names: &["o2".into()], ..Columns::default() }).unwrap().values, [1.0]);
}
