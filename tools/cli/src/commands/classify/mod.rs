//! `scotopic classify`.

mod input;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use input::Input;
use scotopic_client::Revealed;
use scotopic_learn::{Answer, Encryptor, Keygen, Model};
use scotopic_protocol::Header;
use scotopic_protocol::api::{Output, SetPolicy};
use scotopic_schemes::Curve;
use scotopic_schemes::qf::{Ciphertext, KeySet};

use crate::appliance::{ApplianceArgs, Session};
use crate::predictions::{Format, Prediction, Report};
use crate::samples::{SampleArgs, read_model};
use crate::{arguments, files, output, tables};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("classifier").required(true))]
pub struct Args {
    /// Files from `scotopic encrypt`; or PNG or JPEG pictures, or samples in IDX, CSV, JSON or .npy
    #[arg(required = true)]
    inputs: Vec<PathBuf>,
    /// A set of keys that the appliance stores
    #[arg(long, value_name = "NAME", value_parser = arguments::name, group = "classifier", requires = "appliance")]
    set: Option<String>,
    /// A set's file from `scotopic model keygen`, for a private appliance
    #[arg(long, value_name = "FILE", group = "classifier", conflicts_with = "appliance")]
    keys: Option<PathBuf>,
    /// To try a model out on a private appliance, with keys made for this run: its file, digits, mnist or fashion
    #[arg(long, value_name = "MODEL", group = "classifier", conflicts_with_all = ["appliance", "public_key"])]
    model: Option<PathBuf>,
    /// The curve for --model
    #[arg(long, default_value_t = Keygen::default().curve, value_parser = arguments::curve(), conflicts_with_all = ["set", "keys"])]
    curve: Curve,
    /// Make variable-time keys for --model
    #[arg(long, conflicts_with_all = ["set", "keys", "constant_time"])]
    variable_time: bool,
    /// Encrypts the inputs that are not ciphertexts, names the classes, and gives scores their meaning
    #[arg(long, value_name = "FILE")]
    public_key: Option<PathBuf>,
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Run in constant time, even if the set lacks that policy
    #[arg(long)]
    constant_time: bool,
    /// Print the last sample's counts as the last line of standard error
    #[arg(long)]
    stats: bool,
    #[command(flatten)]
    reading: SampleArgs,
    #[command(flatten)]
    appliance: ApplianceArgs,
}

impl Args {
    fn read_keys(&self) -> Result<(Option<Encryptor>, Option<KeySet>)> {
        if let Some(model) = &self.model {
            let choices = Keygen { curve: self.curve, constant_time: !self.variable_time, ..Keygen::default() };
            let issued = read_model(model)?.issue(choices)?;
            return Ok((Some(issued.encryptor), Some(issued.set)));
        }
        let key = self.public_key.as_ref().map(|path| files::parse(path, Encryptor::from_bytes)).transpose()?;
        Ok((key, self.keys.as_ref().map(|path| files::parse(path, KeySet::from_bytes)).transpose()?))
    }

    fn name(&self) -> &str {
        self.set.as_deref().unwrap_or("model")
    }

    fn ask(&self, session: &Session, ciphertext: &Ciphertext) -> Result<Revealed> {
        session.call(|client| {
            let client = if self.constant_time { client.in_constant_time() } else { client.clone() };
            client.decrypt_set(self.name(), ciphertext.as_bytes())
        })
    }
}

/// Another model's public key would give the classes its own names.
fn check_setup(key: Option<&Encryptor>, other: Header, what: &str) -> Result<()> {
    let conflicts = key.is_some_and(|key| key.key().header().setup.conflicts_with(other.setup));
    ensure!(!conflicts, "the public key is from another set-up than {what}");
    Ok(())
}

pub fn run(args: Args) -> Result<()> {
    let (key, set) = args.read_keys()?;
    set.as_ref().and_then(KeySet::header).map(|header| check_setup(key.as_ref(), header, "the keys")).transpose()?;
    let mut inputs =
        args.inputs.iter().map(|path| Input::open(path, key.as_ref(), &args.reading)).collect::<Result<Vec<_>>>()?;
    let session = args.appliance.connect_for(set.as_ref().and_then(KeySet::header))?;
    if let Some(set) = &set {
        session.call(|client| {
            let policy = SetPolicy { output: Output::Scores, quota: None };
            tables::with_progress(client, || client.put_set(args.name(), &set.files(), policy))
        })?;
    }

    let total = inputs.iter().map(|(_, count)| count).sum::<usize>().min(args.reading.limit());
    let (bar, mut report, mut stats) = (output::progress("classifying", total as u64), Report::new(args.format), None);
    let (schema, of_class) =
        (key.as_ref().map(Encryptor::schema), |class| Answer { class: Some(class), ..Answer::default() });
    let each = args
        .inputs
        .iter()
        .zip(&mut inputs)
        .flat_map(|(path, (input, _))| input.ciphertexts().enumerate().map(move |each| (path, each)));
    let outcome = each.take(args.reading.limit()).try_for_each(|(path, (index, ciphertext))| {
        let classify = || -> Result<_> {
            let ciphertext = ciphertext?;
            check_setup(key.as_ref(), ciphertext.view().header(), "this ciphertext")?;
            let (answer, reply) = match args.ask(&session, &ciphertext)? {
                Revealed::Label(class) => (of_class(class), None),
                Revealed::Scores(reply) => {
                    let reply = reply.complete()?;
                    ensure!(
                        schema.is_some() || !reply.unranked,
                        "the model's scores are values or votes; give --public-key to read them"
                    );
                    let plain = || of_class(Model::prediction(&reply.results));
                    (schema.map_or_else(plain, |schema| schema.answer(&reply.results)), Some(reply))
                }
            };
            let (curve, is_constant) =
                (ciphertext.view().header().curve, reply.as_ref().is_none_or(|reply| reply.hold.is_some()));
            let (scores, own) = reply.map(|reply| (reply.results, reply.stats)).unzip();
            Ok((answer, scores, args.stats.then(|| session.summary(own, Some(curve), is_constant)).transpose()?))
        };
        let (answer, scores);
        (answer, scores, stats) = classify().with_context(|| format!("{}, at index {index}", files::name(path)))?;
        bar.inc(1);
        bar.suspend(|| report.add(&Prediction::new(path, index, answer, schema, scores)))
    });
    drop((bar, session));
    outcome.and(report.finish())?;
    stats.inspect(|summary| output::note(summary));
    Ok(())
}
