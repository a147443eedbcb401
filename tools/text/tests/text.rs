//! Tables as people and their programs save them give the clean file's values, or a refusal with the cause.

use scotopic_text::{Mark, Numeral, Options, Table, positions, read_labels};

fn reals(text: &str, options: Options) -> Result<Table<f64>, String> {
    Table::read(text.as_bytes(), &options, 64, |number| number.to_f64()).map_err(|error| error.to_string())
}

fn read(text: &str) -> Result<Table<f64>, String> {
    reals(text, Options::default())
}

fn integers(bytes: impl AsRef<[u8]>) -> Result<Table<i64>, String> {
    Table::read(bytes.as_ref(), &Options::default(), 64, |number| number.to_i64()).map_err(|error| error.to_string())
}

fn names(list: &str) -> Vec<String> {
    list.split(',').map(String::from).collect()
}

fn labelled() -> Options<'static> {
    Options { label: Some("first"), ..Options::default() }
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(outcome: Result<T, String>, cause: &str, text: &str) {
    assert!(outcome.as_ref().is_err_and(|message| message.contains(cause)), "{text:?}: {outcome:?}");
}

#[test]
fn common_forms_read_alike() {
    let utf16: Vec<u8> = "\u{feff}1\t-2\r\n30\t4\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let forms: [&[u8]; _] = [
        b"1,-2\n30,4",
        b"\xef\xbb\xbf1,-2\r\n30,4\r\n",
        b"1;-2,0\r30;4,0\r",
        b"Weights of the model\n\nfirst,second\n1, -2,\n  \n\"30\",+4,\n,,\n",
        b"# saved by numpy\n1.000000000000000000e+00 -2.000000000000000000e+00\n3.000000000000000000e+01 4.0\n",
        "1|\u{2212}2\n30|4".as_bytes(),
        b" [[1, \"-2\"], [30.0, 4]]",
        b"```csv\n1,-2\n# a remark\n30,4\n```\n",
        b"sep=;\n1;-2\n30;4\n",
        b"Report,\n,\n1,-2\n30,4\n",
        b"My own weights\n  1  -2\n 30   4\n",
        b"Weights in \xb5g\n1,-2\n30,4\n",
        b",0,1\n0,1,-2\n1,30,4\n",
        &utf16,
    ];
    for form in forms {
        let table = integers(form).unwrap_or_else(|error| panic!("{}: {error}", form.escape_ascii()));
        assert_eq!((table.shape, table.values), ([2, 2], vec![1, -2, 30, 4]), "{}", form.escape_ascii());
    }
}

#[test]
fn a_header_is_found_among_titles_units_and_indexes() {
    for text in [
        "mass,length\n1.5,20\n2.5,30\n",
        "Harvest, 2024\nmass,length\n1.5,20\n2.5,30\n",
        "Harvest, by size\nmass,length\n1.5,20\n2.5,30\n",
        "2024 harvest\nmass,length\n1.5,20\n2.5,30\n",
        "Report,\n,\nmass,length\n\n1.5,20\n2.5,30\n",
        "# Source: a, b\nmass,length\n1.5,20\n2.5,30\n",
        "Size,Size\nmass,length\n1.5,20\n2.5,30\n",
        "mass,length\nkg,(cm)\n1.5,20\n2.5,30\n",
        "# mass,length\n1.5,20\n2.5,30\n",
        "# mass,length\n1.5 20\n2.5 30\n",
        "# mass length\n1.5 20\n2.5 30\n",
        "mass length\n1.5 20\n2.5 30\n",
        "\"mass\",\"length\"\n\"1\",1.5,20\n\"2\",2.5,30\n",
        "\"mass\" \"length\"\n\"a\" 1.5 20\n\"b\" 2.5 30\n",
        "mass\tlength\n1\t1.5\t20\n2\t2.5\t30\n",
        ",Unnamed: 0,mass,length\n0,0,1.5,20\n1,1,2.5,30\n",
        "mass,remarks,length\n1.5,\"new, boxed\",20\n2.5,,30\n",
        "| mass | length |\n| 1.5 | 20 |\n| 2.5 | 30 |\n",
        "mass ; length\n1,5;20\n2,5;30\n",
    ] {
        let table = read(text).unwrap_or_else(|error| panic!("{text:?}: {error}"));
        assert_eq!((table.names, table.values), (names("mass,length"), vec![1.5, 20.0, 2.5, 30.0]), "{text:?}");
    }
}

#[test]
fn whatever_is_left_out_has_a_note() {
    let notes = read(",mass,remark,length\n,kg,,cm\n7,1.5,new,20\n9,2.5,old,30\n").unwrap().notes;
    assert_eq!(notes, ["line 2 is taken for units, and left out", "left out: the unnamed index, \"remark\""]);
    assert_eq!(read("mass,length\n1.5,20\n").unwrap().notes, [""; 0]);
    assert!(read("0\n5\n7\n").unwrap().notes[0].contains("--header"));
}

#[test]
fn what_is_no_exact_integer_is_refused() {
    for (text, cause) in [
        ("1.234;5", "thousands separator"),
        ("1.000,5", "line 1, column 1: \"1.000\" could have decimals"),
        ("1.23457E+11", "may have been rounded"),
        ("9223372036854775808", "does not fit"),
        ("1e-1", "not an integer"),
        ("[1, null]", "row 1, value 2: \"null\" is not a number"),
        ("[[1, 2], [3]]", "row 2 has 1 values"),
        ("[]", "no row"),
        ("{\"x\": [1]}", "this is an object"),
        ("PK\0\0", "not text"),
    ] {
        assert_refused(integers(text), cause, text);
    }
    assert_eq!(integers("[9007199254740993.0, -0.0, 1.200e3]").unwrap().values, [9007199254740993, 0, 1200]);
    assert!(integers("1,2\n3,4").unwrap().into_vector().unwrap_err().to_string().contains("one row or one column"));
}

#[test]
fn no_row_vanishes() {
    for (text, cause) in [
        ("1,2\n3", "line 2 has 1 values, but the table has 2"),
        ("1,,3", "line 1, column 2: the value is missing"),
        ("1,2O\n3,4", "\"2O\" is not a number"),
        ("a,b\nNA,NA\n3,4", "line 2, column 1"),
        ("NA,NA\n3,4", "line 1, column 1"),
        ("a,b\n,NA\n3,4", "line 2, column 1"),
        ("a,b\n-,-\n3,4", "line 2, column 1"),
        ("mass,length\nlost,broken\n3,4", "line 2, column 1"),
        ("12kg,5kg\n3,4", "line 1, column 1"),
        ("amount\nabout 12\n20", "line 2, column 1"),
        ("amount\nbroken\n20", "line 2, column 1"),
        ("a,b\r\n,\r\n3,4", "line 2 is empty"),
        ("1\t2\r\t\r3\t4", "line 2 is empty"),
        ("\"\"\n1\n2", "line 1 is empty"),
        ("1,2\n\n# 3,4\n5,6", "line 3, column 1"),
        ("# 3,4\n5,6", "line 1, column 1"),
        ("1\n# 2\n3", "line 2, column 1"),
        ("a,b,remark\n1,2,\"new\n3,4,old\n", "line 2 opens a quote"),
        ("a,b\n1.5,2.5\n3.5,\"lost, see log\"\n", "\"lost, see log\" is not a number"),
        ("a,b\n1,oops\n", "\"oops\" is not a number; --ignore-columns"),
        ("a,b\n1,$2\n3,$4\n", "--ignore-columns"),
        ("town,rent\nAlder,5\nBirch,6\nTotal,11\n", "line 4 is called \"Total\""),
        ("id,mass\n7,1.5\n9,2.5\n", "\"id\" looks like an identifier"),
        ("mass,PatientId\n1.5,7\n2.5,9\n", "looks like an identifier"),
        ("No,mass\n1,1.5\n2,2.5\n", "looks like an identifier"),
        (&"1\n".repeat(65), "limit of 64 values"),
    ] {
        assert_refused(read(text), cause, text);
    }
    for text in
        ["town,x,y\nAlder,,\nBirch,1,2\n", "Alder,,\nBirch,1,2\n", "Alder,NA,NA\nBirch,1,2\n", "Alder,1\nBirch,1,2\n"]
    {
        assert_refused(reals(text, labelled()), if text.starts_with("town") { "line 2" } else { "line 1" }, text);
    }
    let table = reals("town,x,y\nAlder; upper,1,2\n# 2,3,4\n\"Two\nlines\",5,6\nVue\u{308},7,8\n", labelled()).unwrap();
    assert_eq!(table.labels, ["Alder; upper", "# 2", "Two\nlines", "Vu\u{eb}"]);
    let other_encoding = Table::read(b"m\xfbre,1\nm\xe8re,2\n", &labelled(), 9, |number| number.to_f64());
    assert!(other_encoding.unwrap_err().to_string().contains("UTF-8"));
}

#[test]
fn a_damaged_first_row_is_refused_and_not_taken_for_a_header() {
    let firsts =
        ["1O", "+1O", "\u{2212}1O", ".5x", "O.5", "l2", "lO", "q123", "w1.5", "NaN", "-inf", "None", "#DIV/0!", "n/a"];
    for first in firsts.into_iter().chain(["about 3"]) {
        for (text, place) in [
            (format!("{first}\n1\n2\n"), "line 1"),
            (format!("\"{first}\";\r\n1;\r\n2;\r\n"), "line 1, column 1"),
            (format!("price\n\n{first}\n1\n"), "line 3"),
            (format!("{first},7\n1,2\n"), "line 1, column 1"),
        ] {
            assert_refused(read(&text), place, &text);
        }
        assert_refused(reals(&format!("Alder,{first}\nBirch,2\n"), labelled()), "line 1, column 2", first);
    }
}

#[test]
fn a_name_with_digits_is_still_a_header() {
    for name in ["price", "x", "x1", "V12", "CO2", "PM2.5", "col_100", "#weights", "unit price", "Week 12"] {
        let table = read(&format!("{name}\n1\n2\n")).unwrap();
        assert_eq!((table.names, table.values), (names(name), vec![1.0, 2.0]));
    }
    assert_eq!(read("\"a\n(cm)\",\"b\n(cm)\"\n21,5\n5,21\n").unwrap().shape, [2, 2]);
    assert_eq!(read("RI,Na\n1,2\n").unwrap().names, ["RI", "Na"]);
    assert_eq!(reals("O2\n1\n", Options { names: &names("o2"), ..Options::default() }).unwrap().values, [1.0]);
    for (first, value) in [("+1e2", 100.0), (".5e1", 5.0), ("\u{2212}1E2", -100.0), ("0.0", 0.0)] {
        assert_eq!(read(&format!("{first}\n1.5\n")).unwrap().values, [value, 1.5]);
    }
}

#[test]
fn a_header_of_numbers_is_refused_until_an_option_settles_it() {
    let says = |header| Options { header: Some(header), ..Options::default() };
    for text in
        ["0,1,2\n1,1,5", "0,1\n10,4", "0\n1.5\n2.0", "2021,2022\n1,2", "Rents\n2021,2022,2023\n1,2,3", "1,2\n0.5,1.5"]
    {
        assert_refused(read(text), "--header yes or no", text);
        assert_eq!(reals(text, says(true)).unwrap().shape[0] + 1, reals(text, says(false)).unwrap().shape[0]);
    }
    assert_refused(reals("region,2021,2022\nNorth,1,2\n", labelled()), "--header yes or no", "years");
    assert_eq!(reals("0h,24h\n1,2\n", says(true)).unwrap().names, ["0h", "24h"]);
    assert_eq!(reals("Rents\nflat\n1\n", says(true)).unwrap().names, ["flat"]);
    let by_name = Options { label: Some("region"), ..Options::default() };
    assert_eq!(reals("region,2021,2022\nNorth,1,2\n", by_name).unwrap().names, ["2021", "2022"]);
    for (text, rows) in [("0,1,2", 1), ("Terms\n0,1,2\n1,1,5", 2), ("[[0, 1], [1, 1]]", 2), ("1,2\n3,4", 2)] {
        assert_eq!(read(text).unwrap().shape[0], rows, "{text}");
    }
}

#[test]
fn a_mark_that_could_part_thousands_is_refused_until_an_option_settles_it() {
    for (text, mark, values) in [
        ("a;b\n950;1.900\n", Mark::Comma, [950.0, 1900.0]),
        ("rent\n950\n1.200\n", Mark::Comma, [950.0, 1200.0]),
        ("a;b\n1,5;1.200\n", Mark::Comma, [1.5, 1200.0]),
        ("1.5,\"1,200\"\n", Mark::Point, [1.5, 1200.0]),
        ("8;1,234\n", Mark::Comma, [8.0, 1.234]),
        ("price\n1,5\n2,25\n", Mark::Comma, [1.5, 2.25]),
        ("salary\n41,200\n950\n", Mark::Point, [41200.0, 950.0]),
        ("rent\n1 200\n3 400\n", Mark::Point, [1200.0, 3400.0]),
    ] {
        assert_refused(read(text), "--decimal-mark", text);
        assert_eq!(reals(text, Options { decimal_mark: Some(mark), ..Options::default() }).unwrap().values, values);
    }
    assert_eq!(reals("Title\n1,5\n", Options { separator: Some(b','), ..Options::default() }).unwrap().shape, [1, 2]);
    for (text, values) in
        [("0.125;1.900", [0.125, 1.9]), ("950,1.200", [950.0, 1.2]), ("1\u{a0}200;1.234,5", [1200.0, 1234.5])]
    {
        assert_eq!(read(text).unwrap().values, values);
    }
    for text in ["", "-", ".", "1e", "nan", "inf", "1_000", "--1", "0x10", "1,2,3", "12 34", "(4)", "4-", "\u{ff13}"] {
        assert!(Numeral::parse(text).is_err(), "{text}");
    }
}

#[test]
fn names_pick_the_columns() {
    let wanted = names("width,height");
    let by_name = Options { names: &wanted, names_from: "is wanted", ..Options::default() };
    for text in [
        "HEIGHT ,id,Width\n2,7,1\n",
        "# height,width\n2,1\n",
        "height,width\ncm,cm\n2,1\n",
        ",0\nheight,2\nwidth,1\n",
        "feature,value\nheight,2\nwidth,1\n",
        "query\n1\n2\n",
        ",0,1\n0,1,2\n",
        "1,2\n",
    ] {
        assert_eq!(reals(text, by_name).map(|table| table.values), Ok(vec![1.0, 2.0]), "{text:?}");
    }
    assert_refused(reals("w,h\n1,2\n", by_name), "no column \"width\", which is wanted; --columns", "others");
    assert_eq!(reals("h,w\n2,1\n", Options { columns: &names("w,1"), ..by_name }).unwrap().values, [1.0, 2.0]);
    assert_eq!(
        reals("id,w\n7,1\n9,2\n", Options { ignored: &names("ID"), ..Options::default() }).unwrap().names,
        ["w"]
    );

    let places = |wanted, found| positions(&names(wanted), &names(found), "").ok();
    assert_eq!(places("d,D", "D,d"), Some(vec![1, 0]));
    assert_eq!(places("a\n(cm),\u{e9}", "E\u{301},a (cm)"), Some(vec![1, 0]));
    assert_eq!([places("x,x", "x,x"), places("x,x,y", "y,x,x"), places("d,D", "d,e")], [Some(vec![0, 1]), None, None]);
}

#[test]
fn labels_are_one_column_or_one_row() {
    let labels = |text: &str| read_labels(text.as_bytes(), &Options::default(), 3).map_err(|error| error.to_string());
    for text in [
        "cup,007,cup",
        "cup 007 cup",
        "cup\r\n007\r\ncup\r\n\r\n",
        "Crockery\n\"\"\nkind\ncup,\n007,\n\"cup\",\n,\n",
        ",kind\n0,cup\n1,007\n2,cup\n",
        "[\"cup\", \"007\", \"cup\"]",
    ] {
        assert_eq!(labels(text), Ok(names("cup,007,cup")), "{text:?}");
    }
    assert_eq!(labels("Class 1\nClass 2\nClass 1\n"), Ok(names("Class 1,Class 2,Class 1")));
    for (text, cause) in
        [("0\n1\n0\n1\n", "but 4 labels"), ("a\nb\na\nb\n", "but 4"), ("a,1\nb,2\nc,3\n", "one column")]
    {
        assert_refused(labels(text), cause, text);
    }
}
