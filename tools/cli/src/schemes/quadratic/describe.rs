//! What `inspect` says of this scheme's files, and of the models that run on it.

use std::io::Read;

use anyhow::{Context, Result};
use scotopic_check::{CheckedPack, Pack};
use scotopic_learn::{Encryptor, Model, Schema};
use scotopic_protocol::{Header, KeyView, Kind, PairsView, file};
use scotopic_quadratic::table;
use scotopic_schemes::qf::{self, Ciphertext, KeySet, MasterKey, PublicKey};
use serde_json::{Value, json};

use crate::output::Facts;

fn start(kind: &str, header: Header, more: impl IntoIterator<Item = (&'static str, Value)>) -> Facts {
    let setup = header.setup.is_known().then(|| ("setup_id", json!(header.setup.to_string())));
    [("kind", json!(kind)), ("curve", json!(header.curve))].into_iter().chain(setup).chain(more).collect()
}

pub fn ciphertexts(mut all: impl Iterator<Item = Result<Ciphertext>>) -> Result<Facts> {
    let first = all.next().context("it is empty")??;
    let count = all.try_fold(1, |count, next| next.map(|_| count + 1).with_context(|| format!("at index {count}")))?;
    Ok(start("ciphertext", first.view().header(), [("dimension", json!(first.view().n())), ("count", json!(count))]))
}

fn function_key(key: KeyView) -> Facts {
    let form = if key.diagonal().is_some() { "diagonal" } else { "general" };
    let facts = [
        ("dimension", json!(key.n())),
        ("form", json!(form)),
        ("result_bound", json!(key.result_bound())),
        ("weight_bound", json!(key.weight_bound())),
        ("constant_time", json!(key.constant_time())),
    ];
    start("function key (secret)", key.header(), facts)
}

fn public_key(key: &PublicKey, kind: &str) -> Facts {
    let [x, y] = key.bounds().iter().fold([0; 2], |[x, y], bounds| [bounds.x.max(x), bounds.y.max(y)]);
    start(kind, key.header(), [("dimension", json!(key.n())), ("x_bound", json!(x)), ("y_bound", json!(y))])
}

fn schema(schema: &Schema) -> Facts {
    let input = schema.input();
    let values = if input.ranges.is_empty() { "bytes" } else { "numbers, each in its range" };
    let mut facts =
        vec![("features", json!(schema.features())), ("values", json!(values)), ("input_bound", json!(input.bound))];
    let names = [("columns", &input.names[..]), ("class_names", schema.class_names())];
    facts.extend(names.into_iter().filter(|(_, names)| !names.is_empty()).map(|(name, names)| (name, json!(names))));
    facts
}

pub fn binary(bytes: &[u8]) -> Result<Facts> {
    Ok(match file::split(bytes)? {
        (Kind::FunctionKey, _, []) => function_key(KeyView::parse(bytes)?),
        (Kind::MasterKey, ..) => public_key(&MasterKey::from_bytes(bytes)?.public_key(), "master key (secret)"),
        (Kind::PublicKey, _, []) => public_key(&PublicKey::from_bytes(bytes)?, "public key"),
        (Kind::PublicKey, ..) => {
            let encryptor = Encryptor::from_bytes(bytes)?;
            let projection = vec![("public_projection", json!(encryptor.has_projection()))];
            [public_key(encryptor.key(), "public key of a model"), schema(encryptor.schema()), projection].concat()
        }
        (Kind::Pairs, ..) => {
            PairsView::parse(bytes).map(|pairs| start("pairs", pairs.header(), [("count", json!(pairs.count()))]))?
        }
        _ => {
            let set = KeySet::from_bytes(bytes)?;
            let (shape, keys) =
                (set.projection.as_ref().map(|file| file.view().shape), || set.keys.iter().map(|key| key.view()));
            let facts = [
                ("dimension", json!(shape.map_or(set.keys[0].view().n(), |shape| shape.columns))),
                ("projected_to", json!(shape.map(|shape| shape.rows))),
                ("keys", json!(set.keys.len())),
                ("result_bound", json!(keys().map(|key| key.result_bound()).max())),
                (
                    "constant_time",
                    json!(shape.is_some_and(|shape| shape.constant_time) || keys().any(|key| key.constant_time())),
                ),
            ];
            start("set of keys (secret)", set.header().context("it is empty")?, facts)
        }
    })
}

pub fn json(text: &str, bytes: &[u8]) -> Result<Facts> {
    if text.contains("\"format\"") {
        let model = Model::from_json(bytes)?;
        let sizes = [
            ("hidden_units", json!(model.projection().len())),
            ("classes", json!(model.outputs())),
            ("score_bound", json!(model.score_bound())),
        ];
        return Ok([vec![("kind", json!("model"))], schema(model.schema()), sizes.into()].concat());
    } else if text.contains("\"pairs\"") {
        return binary(&scotopic_schemes::pairs::read(bytes, None)?);
    }
    match qf::File::read(bytes)? {
        qf::File::Ciphertext(ciphertext) => ciphertexts([Ok(ciphertext)].into_iter()),
        qf::File::FunctionKey(key) => Ok(function_key(key.view())),
    }
}

pub fn table(start: &[u8], mut rest: impl Read, mut length: u64) -> Result<Facts> {
    if length == 0 {
        length = start.len() as u64 + std::io::copy(&mut rest, &mut std::io::sink())?;
    }
    let table::Header { curve, bits, fingerprint_bits } = table::Header::parse(start, length)?;
    let sizes = [("bits", bits.into()), ("fingerprint_bits", fingerprint_bits.into()), ("reach", 1u64 << (2 * bits))];
    Ok([("kind", json!("table")), ("curve", json!(curve))]
        .into_iter()
        .chain(sizes.map(|(name, size)| (name, json!(size))))
        .collect())
}

pub fn pack(bytes: &[u8]) -> Result<Facts> {
    let pack = CheckedPack::new(Pack::from_bytes(bytes)?)?;
    let sizes = [("word_bits", pack.width.bits()), ("instructions", pack.program.len())]
        .map(|(name, size)| (name, json!(size)));
    Ok([
        &[("kind", json!("microcode pack")), ("curve", json!(pack.curve)), ("purpose", json!(pack.purpose.name()))],
        &sizes[..],
    ]
    .concat())
}
