//! `scotopic set`.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use scotopic_protocol::SetupId;
use scotopic_protocol::api::{Output, SetInfo, SetPolicy};
use scotopic_schemes::Curve;
use scotopic_schemes::qf::{KeySet, Projection};

use crate::arguments::{self, name, one_of};
use crate::csv::CsvArgs;
use crate::fleet::{Fleet, Named, One};
use crate::schemes::quadratic::operands::{note_variable_time, read_matrix};
use crate::{files, output, tables};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Store function keys as a set on one appliance or several, with its whole quota unspent
    Put {
        #[arg(value_parser = name)]
        name: String,
        /// A file from `model keygen`; or function keys, binary or JSON, in the order of their results
        #[arg(required = true)]
        files: Vec<PathBuf>,
        /// Have the appliance project each ciphertext by this matrix, in CSV or JSON, before the keys
        #[arg(long, value_name = "FILE")]
        projection: Option<PathBuf>,
        /// scores: each key's result. label: only which key has the largest, in constant time
        #[arg(long, value_name = "OUTPUT", value_parser = one_of(&[Output::Scores, Output::Label], Output::name))]
        reveal: Output,
        /// How many requests the set answers on each appliance
        #[arg(long, value_name = "REQUESTS", required_if_eq("reveal", "label"))]
        quota: Option<u32>,
        /// Give scores in constant time, even if a key lacks that policy
        #[arg(long)]
        constant_time: bool,
        /// Give --projection no policy, so that variable-time keys stay so
        #[arg(long, requires = "projection", conflicts_with = "constant_time")]
        variable_time: bool,
        /// The result bound to show in constant time; a variable-time key that was made with neither bound needs it
        #[arg(long, value_name = "BOUND", value_parser = arguments::bound)]
        result_bound: Option<u64>,
        #[command(flatten)]
        csv: CsvArgs,
        #[command(flatten)]
        fleet: Fleet,
    },
    /// List the sets: name, keys, curve, dimension, output, timing, requests spent and quota
    List(One),
    /// Delete a set
    Delete(Named),
}

pub fn run(command: Command) -> Result<()> {
    match command {
        Command::Put {
            name,
            files: paths,
            projection,
            reveal,
            quota,
            constant_time,
            variable_time,
            result_bound,
            csv,
            fleet,
        } => {
            ensure!(!variable_time || reveal == Output::Scores, "a set that gives a label runs in constant time");
            let mut set = KeySet::default();
            paths.iter().try_for_each(|path| files::parse(path, |bytes| set.add(bytes)))?;
            if let Some(path) = projection {
                ensure!(set.projection.is_none(), "the set has a projection already");
                let curve = Curve::of(set.header().context("a set needs a key")?)?;
                set.projection = Some(Projection::new(
                    curve,
                    SetupId::UNKNOWN,
                    &read_matrix(&path, &csv, set.keys.first().map(|key| key.view().n()))?,
                    !variable_time,
                )?);
            }
            match reveal {
                Output::Label => set = set.for_label(result_bound)?,
                _ if constant_time => set = set.to_constant_time_within(result_bound)?,
                _ => ensure!(result_bound.is_none(), "--result-bound is for --constant-time or --reveal label"),
            }
            if !variable_time && set.keys.iter().any(|key| !key.view().constant_time()) {
                note_variable_time();
            }
            set.exposure().filter(|_| reveal == Output::Scores).inspect(output::warn);
            fleet.clients()?.each(|client| {
                tables::with_progress(client, || {
                    client.put_set(&name, &set.files(), SetPolicy { output: reveal, quota })
                })
            })
        }
        Command::List(appliance) => appliance.client()?.sets()?.iter().try_for_each(print),
        Command::Delete(named) => named.each(|client, name| client.delete_set(name)),
    }
}

fn print(set: &SetInfo) -> Result<()> {
    let timing = if set.constant_time { "constant-time" } else { "variable-time" };
    let quota = set.quota.map_or("-".into(), |quota| quota.to_string());
    let [keys, n, spent] = [set.keys, set.n, set.spent as usize].map(|number| number.to_string());
    output::row(&[&set.name, &keys, &set.curve, &n, set.output.name(), timing, &spent, &quota])
}
