//! The JSON form of ciphertexts and function keys.

use std::collections::BTreeMap;

use scotopic_protocol::{CiphertextView, Coordinate, Header, KeyView, Kind, Policy, SetupId};
use scotopic_text::{self as text, Integer};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};

use super::{Function, Matrix};
use crate::hex_points::{self, Group, read_hex};
use crate::json_version::Version1;
use crate::{Curve, Error};

#[derive(Serialize, Deserialize)]
struct CiphertextJson {
    #[serde(default, rename = "version", skip_serializing)]
    _version: Version1,
    curve: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    setup_id: Option<String>,
    g1_gamma: String,
    a: Vec<[String; 2]>,
    b: Vec<[String; 2]>,
}

#[derive(Serialize, Deserialize)]
struct KeyJson {
    #[serde(default, rename = "version", skip_serializing)]
    _version: Version1,
    curve: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    setup_id: Option<String>,
    key: String,
    #[serde(rename = "F", skip_serializing_if = "Option::is_none")]
    matrix: Option<Vec<Vec<Integer>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    diag: Option<Vec<Integer>>,
    #[serde(serialize_with = "Integer::serialize_as_string")]
    result_bound: Integer,
    #[serde(skip_serializing_if = "Option::is_none")]
    weight_bound: Option<Integer>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    constant_time: bool,
}

/// Tells the two kinds apart by a field that only one has.
pub(super) fn kind(bytes: &[u8]) -> Result<Kind, Error> {
    #[derive(Deserialize)]
    struct Fields {
        g1_gamma: Option<IgnoredAny>,
        key: Option<IgnoredAny>,
    }
    match parse(bytes, "ciphertext or function key")? {
        Fields { g1_gamma: Some(_), key: None } => Ok(Kind::Ciphertext),
        Fields { g1_gamma: None, key: Some(_) } => Ok(Kind::FunctionKey),
        _ => {
            Err(Error::Text("expected either a ciphertext, with \"g1_gamma\", or a function key, with \"key\"".into()))
        }
    }
}

pub(super) fn read_ciphertext(bytes: &[u8]) -> Result<Vec<u8>, Error> {
    let json: CiphertextJson = parse(bytes, "ciphertext")?;
    let header = read_header(&json.curve, json.setup_id)?;
    let pairs = |name: &str, pairs: &[[String; 2]], group| {
        let point = |i: usize, k: usize| hex_points::read(&header, group, &format!("{name}[{i}][{k}]"), &pairs[i][k]);
        (0..pairs.len()).map(|i| Ok([point(i, 0)?, point(i, 1)?])).collect::<Result<Vec<_>, Error>>()
    };
    let g1_gamma = hex_points::read(&header, Group::G1, "g1_gamma", &json.g1_gamma)?;
    let (a, b) = (pairs("a", &json.a, Group::G1)?, pairs("b", &json.b, Group::G2)?);
    binary_ciphertext(header, &g1_gamma, &a, &b)
}

/// The binary file, from its points' bytes.
pub(super) fn binary_ciphertext(
    header: Header<'_>,
    g1_gamma: &[u8],
    a: &[[Vec<u8>; 2]],
    b: &[[Vec<u8>; 2]],
) -> Result<Vec<u8>, Error> {
    crate::error::same_dimension("the length of b", a.len(), b.len())?;
    let coordinates = a.iter().zip(b).map(|(a, b)| Coordinate { a: [&a[0], &a[1]], b: [&b[0], &b[1]] });
    let coordinates: Vec<_> = coordinates.collect();
    Ok(CiphertextView::write(header, g1_gamma, &coordinates)?)
}

pub(super) fn write_ciphertext(view: CiphertextView<'_>) -> String {
    let [write_g1, write_g2] =
        [Group::G1, Group::G2].map(|group| move |point| hex_points::write(&view.header(), group, point));
    print(&CiphertextJson {
        _version: Version1,
        curve: view.header().curve.into(),
        setup_id: write_id(view.header()),
        g1_gamma: write_g1(view.g1_gamma()),
        a: view.coordinates().map(|c| c.a.map(write_g1)).collect(),
        b: view.coordinates().map(|c| c.b.map(write_g2)).collect(),
    })
}

pub(super) fn read_key(bytes: &[u8]) -> Result<Vec<u8>, Error> {
    let json: KeyJson = parse(bytes, "function key")?;
    refuse_misspelt_policy(bytes)?;
    let header = read_header(&json.curve, json.setup_id)?;
    let function = match (json.matrix, json.diag) {
        (Some(rows), None) => Function::dense(&Matrix::from_rows(&rows)?)?,
        (None, Some(weights)) => Function::diagonal(&weights)?,
        _ => return Err(Error::Text("a key needs either \"F\" or \"diag\"".into())),
    };
    let bound = u64::try_from(json.result_bound.0).map_err(|_| Error::Text("result_bound is negative".into()))?;
    let point = hex_points::read(&header, Group::G2, "key", &json.key)?;
    let weight_bound = json.weight_bound.map(|bound| u32::try_from(bound.0)).transpose();
    let weight_bound = weight_bound.map_err(|_| Error::Text("weight_bound must be 1 to 2^32 - 1".into()))?;
    function.write_key(header, Policy { result_bound: bound, weight_bound, constant_time: json.constant_time }, &point)
}

/// Other fields are ignored, but to ignore `constant-time` would drop the policy in silence.
fn refuse_misspelt_policy(bytes: &[u8]) -> Result<(), Error> {
    let letters = |name: &str| name.to_lowercase().replace(['_', '-', ' '], "");
    let fields: BTreeMap<String, IgnoredAny> = parse(bytes, "function key")?;
    for right in ["constant_time", "weight_bound"] {
        if let Some(wrong) = fields.keys().find(|&name| name != right && letters(name) == letters(right)) {
            return Err(Error::Text(format!("the field {} must be spelt {right:?}", text::excerpt(wrong))));
        }
    }
    Ok(())
}

pub(super) fn write_key(view: KeyView<'_>) -> String {
    let integer = |weight: i32| Integer(weight.into());
    let diag = view.diagonal();
    let matrix = diag.is_none().then(|| {
        let mut rows = vec![vec![Integer(0); view.n()]; view.n()];
        for entry in view.entries() {
            rows[usize::from(entry.row)][usize::from(entry.column)] = integer(entry.weight);
        }
        rows
    });
    print(&KeyJson {
        _version: Version1,
        curve: view.header().curve.into(),
        setup_id: write_id(view.header()),
        key: hex_points::write(&view.header(), Group::G2, view.point()),
        matrix,
        diag: diag.map(|weights| weights.iter().map(integer).collect()),
        result_bound: Integer(view.result_bound() as i64),
        weight_bound: view.weight_bound().map(|bound| Integer(bound.into())),
        constant_time: view.constant_time(),
    })
}

fn parse<T: DeserializeOwned>(bytes: &[u8], what: &str) -> Result<T, Error> {
    match text::decode(bytes) {
        Ok(text) if text.trim_start().starts_with('{') => {
            serde_json::from_str(&text).map_err(|error| Error::Text(format!("not a valid {what} in JSON: {error}")))
        }
        _ => Err(Error::Text(format!("not a {what}: it is neither a Scotopic binary file nor a JSON object"))),
    }
}

fn print(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("strings and integers serialise") + "\n"
}

fn read_header(curve: &str, id: Option<String>) -> Result<Header<'static>, Error> {
    let id = match id {
        Some(id) => SetupId(
            (read_hex("setup_id", &id)?.try_into())
                .map_err(|_| Error::Text("setup_id must have 32 hex digits".into()))?,
        ),
        None => SetupId::UNKNOWN,
    };
    Ok(curve.trim().to_lowercase().parse::<Curve>()?.header(id))
}

fn write_id(header: Header<'_>) -> Option<String> {
    header.setup.is_known().then(|| header.setup.to_string())
}
