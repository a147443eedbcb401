//! `scotopic key`.

use std::path::PathBuf;

use anyhow::Result;
use scotopic_protocol::api::{KeyInfo, check_key_name};
use scotopic_schemes::qf::FunctionKey;

use crate::appliance::ApplianceArgs;
use crate::{files, output};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Store a function key under a name
    Put {
        #[arg(value_parser = name)]
        name: String,
        /// A function key, binary or JSON
        file: PathBuf,
        /// Print the counts as the last line of standard error
        #[arg(long)]
        stats: bool,
        #[command(flatten)]
        appliance: ApplianceArgs,
    },
    /// List the stored keys: name, curve, dimension, form, result bound and set-up
    List(ApplianceArgs),
    /// Delete a stored key
    Delete {
        #[arg(value_parser = name)]
        name: String,
        #[command(flatten)]
        appliance: ApplianceArgs,
    },
}

fn name(text: &str) -> Result<String, scotopic_protocol::Error> {
    check_key_name(text).map(|()| text.into())
}

pub fn run(command: Command) -> Result<()> {
    match command {
        Command::Put { name, file, stats, appliance } => {
            let key = files::parse(&file, |bytes| FunctionKey::from_bytes(bytes.to_vec()))?;
            let session = appliance.connect()?;
            let reply = session.call(|client| client.put_key(&name, key.as_bytes()))?;
            session.note_if_private();
            drop(session);
            if stats { output::print_stats(&reply.stats) } else { Ok(()) }
        }
        Command::List(appliance) => appliance.connect()?.call(|client| client.keys())?.iter().try_for_each(print),
        Command::Delete { name, appliance } => appliance.connect()?.call(|client| client.delete_key(&name)),
    }
}

fn print(key: &KeyInfo) -> Result<()> {
    let form = if key.diagonal { "diagonal" } else { "general" };
    let setup = key.setup_id.as_deref().unwrap_or("-");
    let fields = [&key.name, &key.curve, &key.n.to_string(), form, &key.result_bound, setup];
    output::print(fields.map(|field| field.escape_debug().to_string()).join("\t"))
}
