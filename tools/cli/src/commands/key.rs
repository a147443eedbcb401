//! `scotopic key`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use scotopic_appliance::schemes::key_kind;
use scotopic_paillier_host::PrivateKey;
use scotopic_protocol::api::KeyInfo;
use scotopic_protocol::{KeyView, named};
use scotopic_schemes::qf::FunctionKey;
use zeroize::Zeroizing;

use crate::appliance::ApplianceArgs;
use crate::arguments::{self, name};
use crate::schemes::paillier::operands;
use crate::schemes::quadratic::operands::note_variable_time;
use crate::{files, output, tables};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Store a key under a name
    Put {
        #[arg(value_parser = name)]
        name: String,
        /// A key of any scheme, binary or JSON
        file: PathBuf,
        /// Store a function key with the constant-time policy, even if its file lacks it
        #[arg(long)]
        constant_time: bool,
        /// The result bound to show in constant time; a variable-time key that was made with neither bound needs it
        #[arg(long, value_name = "BOUND", value_parser = arguments::bound, requires = "constant_time")]
        result_bound: Option<u64>,
        /// Print the counts as the last line of standard error
        #[arg(long)]
        stats: bool,
        #[command(flatten)]
        appliance: ApplianceArgs,
    },
    /// List the stored keys: name, curve, dimension, form, result bound, weight bound, timing and set-up; or for
    /// other schemes name, kind, details and set-up
    List(ApplianceArgs),
    /// Delete a stored key
    Delete {
        #[arg(value_parser = name)]
        name: String,
        #[command(flatten)]
        appliance: ApplianceArgs,
    },
}

pub fn run(command: Command) -> Result<()> {
    match command {
        Command::Put { name, file, constant_time, result_bound, stats, appliance } => {
            let key = files::parse(&file, |bytes| to_binary(bytes, constant_time, result_bound))?;
            let session = appliance.connect_for(KeyView::parse(&key).ok().map(|key| key.header()))?;
            let reply = session.call(|client| tables::with_progress(client, || client.put_key(&name, &key)))?;
            let (curve, is_constant) = reply.key.function.map(|key| (key.curve, key.constant_time)).unzip();
            let summary = stats
                .then(|| session.summary(Some(reply.stats), curve.as_deref(), is_constant == Some(true)))
                .transpose()?;
            session.note_if_private();
            if KeyView::parse(&key).is_ok_and(|key| !key.constant_time()) {
                note_variable_time();
            }
            drop(session);
            summary.inspect(|summary| output::note(summary));
            Ok(())
        }
        Command::List(appliance) => appliance.connect()?.call(|client| client.keys())?.iter().try_for_each(print),
        Command::Delete { name, appliance } => appliance.connect()?.call(|client| client.delete_key(&name)),
    }
}

/// The file that the appliance takes. Any other may be a secret that it must never see, such as a master key.
/// It checks the contents of the keys of schemes without a curve itself.
fn to_binary(bytes: &[u8], constant_time: bool, result_bound: Option<u64>) -> Result<Zeroizing<Vec<u8>>> {
    if let Ok(Some(header)) = named::header(bytes) {
        ensure!(key_kind(header.curve).is_some(), "an appliance stores no {} file, so it was not sent", header.curve);
        ensure!(!constant_time, "--constant-time is for function keys, and this is a {} file", header.curve);
        return Ok(bytes.to_vec().into());
    }
    if scotopic_text::decode(bytes).is_ok_and(|text| text.contains("\"kty\"")) {
        let key = PrivateKey::from_bytes(bytes)?;
        operands::warn_if_weak(key.public());
        return to_binary(&key.to_binary()?, constant_time, result_bound);
    }
    let key = FunctionKey::from_bytes(bytes.to_vec())?;
    Ok(if constant_time { key.to_constant_time_within(result_bound)? } else { key }.as_bytes().to_vec().into())
}

fn print(info: &KeyInfo) -> Result<()> {
    let setup = info.setup_id.as_deref().unwrap_or("-");
    let Some(key) = &info.function else {
        let details: Vec<_> = info.details.iter().map(|(name, value)| format!("{name}={value}")).collect();
        return output::row(&[&info.name, &info.kind, &details.join(" "), setup]);
    };
    let form = if key.diagonal { "diagonal" } else { "general" };
    let weight_bound = key.weight_bound.map_or("-".into(), |bound| bound.to_string());
    let timing = if key.constant_time { "constant-time" } else { "variable-time" };
    output::row(&[&info.name, &key.curve, &key.n.to_string(), form, &key.result_bound, &weight_bound, timing, setup])
}
