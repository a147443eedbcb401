//! `scotopic qf decrypt`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use scotopic_client::{Decryption, Key};
use scotopic_protocol::api::check_key_name;
use scotopic_schemes::qf::FunctionKey;

use crate::appliance::ApplianceArgs;
use crate::{files, output};

#[derive(clap::Args)]
pub struct Args {
    /// A function key's file, which lasts for this request, or else the name of a stored key
    #[arg(long = "key", value_name = "KEY", required = true)]
    keys: Vec<PathBuf>,
    /// A ciphertext, binary or JSON; - for standard input
    ciphertext: PathBuf,
    /// Print the counts as the last line of standard error
    #[arg(long)]
    stats: bool,
    #[command(flatten)]
    appliance: ApplianceArgs,
}

enum Source<'a> {
    Stored(&'a str),
    File(FunctionKey),
}

impl Source<'_> {
    /// A private appliance has no stored keys, so there every argument is a file.
    fn of(argument: &Path, remote: bool) -> Result<Source<'_>> {
        let name = argument.to_str().filter(|name| check_key_name(name).is_ok());
        match name.filter(|_| remote && (!argument.exists() || argument.is_dir())) {
            Some(name) => Ok(Source::Stored(name)),
            None => files::parse(argument, |bytes| FunctionKey::from_bytes(bytes.to_vec())).map(Source::File),
        }
    }

    fn key(&self) -> Key<'_> {
        match self {
            Source::Stored(name) => Key::Stored(name),
            Source::File(key) => Key::File(key.as_bytes()),
        }
    }
}

pub fn run(args: Args) -> Result<()> {
    let remote = args.appliance.appliance.is_some();
    let sources = args.keys.iter().map(|key| Source::of(key, remote)).collect::<Result<Vec<_>>>()?;
    let keys: Vec<_> = sources.iter().map(Source::key).collect();
    let ciphertext = super::read_ciphertext(&args.ciphertext)?;
    let session = args.appliance.connect_for(Some(ciphertext.view().header().curve))?;
    let reply = session.call(|client| client.decrypt(&keys, ciphertext.as_bytes()))?;
    // Its log ends here, so that the counts come last.
    drop(session);
    reply.results.iter().try_for_each(output::print)?;
    if args.stats { print_stats(&reply) } else { Ok(()) }
}

fn print_stats(reply: &Decryption) -> Result<()> {
    output::note(format_args!("counted apart, key files and table: {}", serde_json::to_string(&reply.setup)?));
    if let Some(instructions) = reply.network_instructions {
        output::note(format_args!("counted apart, TCP: {instructions} instructions"));
    }
    output::print_stats(&reply.stats)
}
