//! `scotopic qf decrypt`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use scotopic_client::{Decryption, Revealed};
use scotopic_schemes::qf::FunctionKey;

use crate::appliance::ApplianceArgs;
use crate::compute::KeySource;
use crate::costs::Summary;
use crate::schemes::quadratic::operands::read_ciphertext;
use crate::{arguments, output};

#[derive(clap::Args)]
pub struct Args {
    /// A function key's file, which lasts for this request, or else the name of a stored key
    #[arg(long = "key", value_name = "KEY", required_unless_present = "set")]
    keys: Vec<PathBuf>,
    /// A stored set of keys, which gives its scores or only the best key's position, from zero
    #[arg(long, value_name = "NAME", value_parser = arguments::name, conflicts_with = "keys", requires = "appliance")]
    set: Option<String>,
    /// A ciphertext, binary or JSON; - for standard input
    ciphertext: PathBuf,
    /// Run in constant time, even if no key has that policy
    #[arg(long)]
    constant_time: bool,
    /// Print the counts as the last line of standard error
    #[arg(long)]
    stats: bool,
    #[command(flatten)]
    appliance: ApplianceArgs,
}

/// The binary file of a key in either form. In constant time the search runs to the result bound, so one that may come
/// from F is rounded up. That gives nothing away to the caller, who has the key.
fn key_file(bytes: &[u8], constant_time: bool) -> Result<Vec<u8>> {
    let key = FunctionKey::from_bytes(bytes.to_vec())?;
    let rounded = key.bound_shows_weights().then(|| key.view().result_bound().next_power_of_two());
    Ok(if constant_time { key.to_constant_time_within(rounded)? } else { key }.as_bytes().to_vec())
}

pub fn run(args: Args) -> Result<()> {
    let source = |key: &PathBuf| KeySource::read(&args.appliance, key, |bytes| key_file(bytes, args.constant_time));
    let sources = args.keys.iter().map(source).collect::<Result<Vec<_>>>()?;
    let keys: Vec<_> = sources.iter().map(KeySource::key).collect();
    let ciphertext = read_ciphertext(&args.ciphertext)?;
    let session = args.appliance.connect_for(Some(ciphertext.view().header()))?;
    let revealed = session.call(|client| {
        let client = if args.constant_time { client.in_constant_time() } else { client.clone() };
        match &args.set {
            Some(set) => client.decrypt_set(set, ciphertext.as_bytes()),
            None => client.try_decrypt(&keys, ciphertext.as_bytes()).map(|reply| Revealed::Scores(reply.into())),
        }
    })?;
    let (own, is_constant) = match &revealed {
        Revealed::Scores(reply) => (Some(reply.stats.clone()), reply.hold.is_some()),
        Revealed::Label(_) => (None, true),
    };
    let summary =
        args.stats.then(|| session.summary(own, Some(ciphertext.view().header().curve), is_constant)).transpose()?;
    // Its log ends here, so that the counts come last.
    drop(session);
    let reply = match revealed {
        Revealed::Scores(reply) => *reply,
        Revealed::Label(label) => {
            summary.inspect(|summary| output::note(summary));
            return output::print(label);
        }
    };
    let stats = summary.map(|summary| stats_lines(&reply, &summary)).transpose()?;
    match (reply.complete(), stats) {
        (Ok(reply), stats) => {
            reply.results.iter().try_for_each(output::print)?;
            stats.inspect(|stats| output::note(stats));
            Ok(())
        }
        // A constant-time request has its counts even without a result.
        (Err(error), Some(stats)) => bail!("{error}\n{stats}"),
        (Err(error), None) => Err(error.into()),
    }
}

fn stats_lines<T>(reply: &Decryption<T>, summary: &Summary) -> Result<String> {
    let mut lines = vec![format!("counted apart, key files and table: {}", serde_json::to_string(&reply.setup)?)];
    lines.extend(reply.network_instructions.map(|count| format!("counted apart, TCP and TLS: {count} instructions")));
    lines.extend(reply.hold.map(|hold| {
        format!(
            "counted apart, constant time: a wait of {:.3} ms, for a deadline of {:.3} ms",
            hold.wait_ms, hold.deadline_ms
        )
    }));
    lines.push(summary.to_string());
    Ok(lines.join("\n"))
}
