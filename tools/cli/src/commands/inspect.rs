//! `scotopic inspect`. It prints no key, weight or token.

use std::fs::{self, File};
use std::io::{Cursor, Read};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use scotopic_check::Pack;
use scotopic_learn::Model;
use scotopic_protocol::admin::Token;
use scotopic_protocol::identity::KeySource;
use scotopic_protocol::{Header, Kind, file, named};
use scotopic_provision::CardFile;
use scotopic_store::{Store, backup};
use scotopic_text as text;
use serde_json::{Value, json};
use zeroize::Zeroizing;

use crate::ciphertexts::Ciphertexts;
use crate::identity::{address_text, mac_text};
use crate::output::{self, Facts};
use crate::schemes::quadratic::describe as quadratic;
use crate::{files, schemes};

#[derive(clap::Args)]
pub struct Args {
    /// A key, a set, ciphertexts, pairs, a model, a table, a pack, a card or a backup
    file: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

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
        return quadratic::ciphertexts(Ciphertexts(Cursor::new(&*bytes).chain(source)));
    } else if bytes.starts_with(b"SCOTABLE") {
        return quadratic::table(&bytes, source, length);
    } else if is_card(path) {
        return card(path);
    }
    source.take(Model::MAX_BYTES).read_to_end(&mut bytes)?;
    if bytes.starts_with(&file::MAGIC) {
        binary(&bytes)
    } else if bytes.starts_with(Pack::MAGIC) {
        quadratic::pack(&bytes)
    } else if bytes.starts_with(backup::MAGIC) {
        let cost = backup::recipe(&bytes)?.cost;
        Ok(vec![
            ("kind", json!("backup")),
            ("bytes", json!(bytes.len())),
            ("argon2id_kib", json!(cost.memory_kib)),
            ("argon2id_passes", json!(cost.passes)),
        ])
    } else {
        schemes::lattice::operands::describe("", &bytes)?.map_or_else(|| written(&bytes), Ok)
    }
}

fn binary(bytes: &[u8]) -> Result<Facts> {
    if let Ok(Some(Header { curve: name, setup, .. })) = named::header(file::split(bytes)?.1) {
        let facts = schemes::DESCRIBERS.iter().find_map(|describe| describe(name, bytes).transpose());
        let mut facts = facts.with_context(|| format!("this version knows no {name:?} file"))??;
        facts.extend(setup.is_known().then(|| ("setup_id", json!(setup.to_string()))));
        return Ok(facts);
    }
    quadratic::binary(bytes)
}

fn written(bytes: &[u8]) -> Result<Facts> {
    let text = text::decode(bytes).unwrap_or_default();
    if text.trim().parse::<Token>().is_ok() {
        return Ok(vec![("kind", json!("token (secret)"))]);
    } else if !text.trim_start().starts_with('{') {
        bail!("it is not one of Scotopic's files");
    } else if let Some(facts) = scotopic_paillier_host::describe(bytes)? {
        return Ok(facts);
    }
    quadratic::json(&text, bytes)
}

/// Whether it has a partition table, as none of the other files can.
fn is_card(path: &Path) -> bool {
    let mut sector = [0; 512];
    let is_read = File::open(path).and_then(|file| file.read_exact_at(&mut sector, 0)).is_ok();
    is_read && sector.ends_with(&[0x55, 0xaa]) && !sector.starts_with(b"SCOT")
}

fn card(path: &Path) -> Result<Facts> {
    let identity = Store::read_identity(Box::new(CardFile::open_to_read(path)?))?;
    let (address, mac) = (address_text(identity.network.address), mac_text(identity.network.mac));
    Ok(vec![
        ("kind", json!("card (secret)")),
        ("mac", json!(mac)),
        ("address", json!(address)),
        ("certificates", json!(identity.certificates.len())),
        ("insecure", json!(identity.insecure)),
        ("device_key", json!(identity.key_source.unwrap_or(KeySource::Declined))),
    ])
}
