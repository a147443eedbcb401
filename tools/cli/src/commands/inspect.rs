//! `scotopic inspect`. It prints no key, weight or token.

use std::fs::{self, File};
use std::io::{Cursor, Read};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use scotopic_appliance::table;
use scotopic_check::{CheckedPack, Pack};
use scotopic_learn::{Encryptor, Model, Schema};
use scotopic_protocol::admin::Token;
use scotopic_protocol::{Header, KeyView, Kind, PairsView, file, named};
use scotopic_provision::CardFile;
use scotopic_schemes::qf::{self, Ciphertext, KeySet, MasterKey, PublicKey};
use scotopic_store::{Store, backup};
use scotopic_text as text;
use serde_json::{Value, json};
use zeroize::Zeroizing;

use crate::ciphertexts::Ciphertexts;
use crate::schemes::{self, Facts};
use crate::{files, output};

#[derive(clap::Args)]
pub struct Args {
    /// A key, a set, ciphertexts, pairs, a model, a table, a pack, a card or a backup
    file: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

/// Describes a file whose header has this name, if the name is one of its scheme's.
type Describe = fn(&str, &[u8]) -> Result<Option<Facts>>;

const SCHEMES: &[Describe] =
    &[|_, bytes| Ok(scotopic_paillier_host::describe(bytes)?), schemes::integers::describe, schemes::lattice::describe];

pub fn run(Args { file, json }: Args) -> Result<()> {
    let facts = describe(files::open(&file)?, &file).context(files::name(&file))?;
    if json {
        return output::print(Value::from_iter(facts));
    }
    facts.iter().try_for_each(|(name, value)| {
        let value = value.as_str().map_or_else(|| value.to_string(), String::from);
        output::print(format_args!("{:<18}{}", name.replace('_', " "), output::printable(&value)))
    })
}

fn describe(mut source: Box<dyn Read>, path: &Path) -> Result<Facts> {
    let length = fs::metadata(path).map_or(0, |file| file.len());
    // A buffer that grew would leave copies of a secret behind.
    let mut bytes = Zeroizing::new(Vec::with_capacity(length.clamp(1 << 16, 64 << 20) as usize + 1));
    source.by_ref().take(file::HEADER_BYTES as u64).read_to_end(&mut bytes)?;
    ensure!(!bytes.is_empty(), "it is empty");
    if file::peek(&bytes).is_ok_and(|(kind, _)| kind == Kind::Ciphertext) {
        return ciphertexts(Ciphertexts(Cursor::new(&*bytes).chain(source)));
    } else if bytes.starts_with(b"SCOTABLE") {
        return table(&bytes, source, length);
    } else if is_card(path) {
        return card(path);
    }
    source.take(Model::MAX_BYTES).read_to_end(&mut bytes)?;
    if bytes.starts_with(&file::MAGIC) {
        binary(&bytes)
    } else if bytes.starts_with(Pack::MAGIC) {
        let pack = CheckedPack::new(Pack::from_bytes(&bytes)?)?;
        let sizes = [("word_bits", pack.width.bits()), ("instructions", pack.program.len())]
            .map(|(name, size)| (name, json!(size)));
        Ok([
            &[("kind", json!("microcode pack")), ("curve", json!(pack.curve)), ("purpose", json!(pack.purpose.name()))],
            &sizes[..],
        ]
        .concat())
    } else if bytes.starts_with(backup::MAGIC) {
        let cost = backup::cost(&bytes)?;
        Ok(vec![
            ("kind", json!("backup")),
            ("bytes", json!(bytes.len())),
            ("argon2id_kib", json!(cost.memory_kib)),
            ("argon2id_passes", json!(cost.passes)),
        ])
    } else {
        schemes::lattice::describe("", &bytes)?.map_or_else(|| written(&bytes), Ok)
    }
}

fn start(kind: &str, header: Header, more: impl IntoIterator<Item = (&'static str, Value)>) -> Facts {
    let setup = header.setup.is_known().then(|| ("setup_id", json!(header.setup.to_string())));
    [("kind", json!(kind)), ("curve", json!(header.curve))].into_iter().chain(setup).chain(more).collect()
}

fn ciphertexts(mut all: impl Iterator<Item = Result<Ciphertext>>) -> Result<Facts> {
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

fn binary(bytes: &[u8]) -> Result<Facts> {
    if let Ok(Some(Header { curve: name, setup, .. })) = named::header(file::split(bytes)?.1) {
        let facts = SCHEMES.iter().find_map(|describe| describe(name, bytes).transpose());
        let mut facts = facts.with_context(|| format!("this version knows no {name:?} file"))??;
        facts.extend(setup.is_known().then(|| ("setup_id", json!(setup.to_string()))));
        return Ok(facts);
    }
    Ok(match file::split(bytes)? {
        (Kind::FunctionKey, _, []) => function_key(KeyView::parse(bytes)?),
        (Kind::MasterKey, ..) => public_key(&MasterKey::from_bytes(bytes)?.public_key(), "master key (secret)"),
        (Kind::PublicKey, _, []) => public_key(&PublicKey::from_bytes(bytes)?, "public key"),
        (Kind::PublicKey, ..) => {
            let encryptor = Encryptor::from_bytes(bytes)?;
            [public_key(encryptor.key(), "public key of a model"), schema(encryptor.schema())].concat()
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

fn written(bytes: &[u8]) -> Result<Facts> {
    let text = text::decode(bytes).unwrap_or_default();
    if text.trim().parse::<Token>().is_ok() {
        return Ok(vec![("kind", json!("token (secret)"))]);
    } else if !text.trim_start().starts_with('{') {
        bail!("it is not one of Scotopic's files");
    } else if let Some(facts) = scotopic_paillier_host::describe(bytes)? {
        return Ok(facts);
    } else if text.contains("\"format\"") {
        let model = Model::from_json(bytes)?;
        let sizes = [
            ("hidden_units", json!(model.projection().len())),
            ("classes", json!(model.diagonals().len())),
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

fn table(start: &[u8], mut rest: impl Read, mut length: u64) -> Result<Facts> {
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

/// Whether it has a partition table, as none of the other files can.
fn is_card(path: &Path) -> bool {
    let mut sector = [0; 512];
    let is_read = File::open(path).and_then(|file| file.read_exact_at(&mut sector, 0)).is_ok();
    is_read && sector.ends_with(&[0x55, 0xaa]) && !sector.starts_with(b"SCOT")
}

fn card(path: &Path) -> Result<Facts> {
    let identity = Store::identity(Box::new(CardFile::open_to_read(path)?))?;
    let address = identity.address.map_or("DHCP".into(), |own| format!("{}/{}", own.address, own.prefix_bits));
    let mac = identity.mac.map(|byte| format!("{byte:02x}")).join(":");
    Ok(vec![
        ("kind", json!("card (secret)")),
        ("mac", json!(mac)),
        ("address", json!(address)),
        ("certificates", json!(identity.certificates.len())),
        ("insecure", json!(identity.insecure)),
    ])
}
