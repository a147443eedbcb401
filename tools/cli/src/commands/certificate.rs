//! `scotopic certificate`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use scotopic_client::Client;
use scotopic_protocol::identity::KeySource;
use scotopic_provision::RemoteKey;

use crate::files::{self, Output};
use crate::fleet::One;
use crate::{identity, output};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print the certificate's names, its expiry, the device's key that guards it, and whether its key was exposed
    Show(One),
    /// Have the appliance make a new key, install a self-signed certificate for it, and add that to the file of --ca
    Renew(Subject),
    /// Have the appliance make a new key, and write a signing request for your issuer
    Request {
        #[arg(short, long, value_name = "FILE")]
        output: PathBuf,
        /// Replace the output if it exists
        #[arg(long)]
        force: bool,
        #[command(flatten)]
        subject: Subject,
    },
    /// Install what your issuer made of that request
    Install {
        /// The certificate and then its issuers, in PEM
        chain: PathBuf,
        #[command(flatten)]
        appliance: One,
    },
}

#[derive(clap::Args)]
pub struct Subject {
    /// A host name or IP address by which clients reach the appliance [default: those of its certificate]
    #[arg(long = "name", value_name = "NAME")]
    names: Vec<String>,
    #[command(flatten)]
    appliance: One,
}

fn names_in(hex: &str) -> Vec<String> {
    let byte = |pair: &[u8]| u8::from_str_radix(str::from_utf8(pair).ok()?, 16).ok();
    scotopic_provision::names(&Vec::from_iter(hex.as_bytes().chunks(2).filter_map(byte)))
}

impl Subject {
    fn names(&self, client: &Client) -> Result<Vec<String>> {
        Ok(if self.names.is_empty() { names_in(&client.certificate()?.certificate) } else { self.names.clone() })
    }
}

fn remote(client: &Client, point: Vec<u8>) -> RemoteKey<impl Fn(&[u8]) -> Option<Vec<u8>>> {
    RemoteKey(point, |der: &[u8]| client.sign_with_next_key(der).ok())
}

pub fn run(command: Command) -> Result<()> {
    match command {
        Command::Show(appliance) => {
            let info = appliance.client()?.certificate()?;
            let (names, source) =
                (names_in(&info.certificate).join(","), info.device_key.unwrap_or(KeySource::Declined));
            let state = if info.key_exposed || source == KeySource::Declined { "exposed" } else { "sealed" };
            output::row(&[&names, &scotopic_provision::date(info.expires), source.name(), state])
        }
        Command::Renew(subject) => {
            let bundle = subject.appliance.access.ca().context("give --ca, the file to add the new certificate to")?;
            let client = subject.appliance.client()?;
            let certificate = remote(&client, client.next_key()?).self_signed(&subject.names(&client)?)?;
            // First, or a failure would leave nobody able to reach the appliance.
            identity::add_to_bundle(bundle, &certificate)?;
            client.put_certificate(&certificate)?;
            let name = files::name(bundle);
            output::note(format_args!("Take the old certificate out of {name}, and hand that file to every client"));
            Ok(())
        }
        Command::Request { output, force, subject } => {
            let (output, client) = (Output::new(&output, force)?, subject.appliance.client()?);
            output.write(remote(&client, client.next_key()?).signing_request(&subject.names(&client)?)?.as_bytes())
        }
        Command::Install { chain, appliance } => {
            let chain = files::parse(&chain, scotopic_provision::usable_chain)?;
            Ok(appliance.client()?.put_certificate(&chain).map(drop)?)
        }
    }
}
