//! `scotopic provision`.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use scotopic_provision::{CardFile, Certificate, Contents, IMAGE_SECTORS, Plan};
use scotopic_store::{Card, Cost, Passphrase, StaticAddress};
use zeroize::Zeroizing;

use crate::files::{self, Output};
use crate::secrets::{self, UnlockArgs};
use crate::{arguments, output};

#[derive(clap::Args)]
pub struct Args {
    /// The card's device, or an image; an image that does not exist is made, with 256 MiB
    card: PathBuf,
    /// A host name or IP address by which clients reach the appliance, for a self-signed certificate
    #[arg(long = "name", value_name = "NAME", required_unless_present = "certificate", requires = "ca")]
    names: Vec<String>,
    /// The file to add that certificate to, for clients to trust
    #[arg(long, value_name = "FILE", requires = "names")]
    ca: Option<PathBuf>,
    /// In place of --name: a certificate and its issuers, in PEM
    #[arg(long, value_name = "FILE", requires = "private_key", conflicts_with = "names")]
    certificate: Option<PathBuf>,
    /// That certificate's key, in PEM
    #[arg(long, value_name = "FILE", requires = "certificate")]
    private_key: Option<PathBuf>,
    /// A static address, such as 192.0.2.10/24 [default: DHCP]
    #[arg(long, value_name = "ADDRESS/BITS", value_parser = address)]
    address: Option<(Ipv4Addr, u8)>,
    /// The router for that address
    #[arg(long, value_name = "ADDRESS", requires = "address")]
    gateway: Option<Ipv4Addr>,
    /// The Ethernet address, such as 02:00:5e:00:53:01 [default: a random local one]
    #[arg(long, value_name = "MAC", value_parser = mac)]
    mac: Option<[u8; 6]>,
    /// The first administrator's name
    #[arg(long, value_name = "NAME", default_value = "admin", value_parser = arguments::name)]
    administrator: String,
    /// That administrator's token; the file is made if it does not exist
    #[arg(long, value_name = "FILE")]
    token_file: PathBuf,
    #[command(flatten)]
    passphrase: UnlockArgs,
    #[command(flatten)]
    consent: arguments::InsecureArgs,
    /// Destroy what the card holds
    #[arg(long)]
    force: bool,
}

fn address(text: &str) -> Result<(Ipv4Addr, u8), &'static str> {
    let parts = text.split_once('/').and_then(|(address, bits)| address.parse().ok().zip(bits.parse().ok()));
    parts.ok_or("expected an IPv4 address and its prefix, such as 192.0.2.10/24")
}

fn mac(text: &str) -> Result<[u8; 6], &'static str> {
    let byte = |pair: &str| u8::from_str_radix(pair, 16).ok().filter(|_| pair.len() == 2 && !pair.starts_with('+'));
    let bytes: Option<Vec<_>> = text.split([':', '-']).map(byte).collect();
    bytes.and_then(|bytes| bytes.try_into().ok()).ok_or("expected six pairs of hex digits, parted by colons")
}

/// Nothing is written until all has been checked, and the card comes last.
pub fn run(args: Args) -> Result<()> {
    let name = files::name(&args.card);
    let existing = args.card.exists().then(|| open(&args.card, args.force)).transpose().context(name.clone())?;
    if existing.is_some() {
        files::claim_output(&args.card)?;
    } else {
        ensure!(args.card.parent() != Some(Path::new("/dev")), "there is no device {name}");
        Output::new(&args.card, false)?;
    }
    let certificate = match args.certificate.as_ref().zip(args.private_key.as_ref()) {
        Some((chain, key)) => {
            Certificate::from_pem(&files::read(chain, 1 << 20)?, &Zeroizing::new(files::read(key, 1 << 20)?))?
        }
        None => Certificate::self_signed(&args.names)?,
    };
    args.ca.as_deref().map(check_bundle).transpose()?;
    let passphrase = args.passphrase.choose()?;
    let plan = Plan {
        certificate: &certificate,
        mac: args.mac,
        address: args.address.map(|(address, prefix_bits)| StaticAddress {
            address,
            prefix_bits,
            gateway: args.gateway,
        }),
        passphrase: Passphrase::new(&passphrase)?,
        cost: Cost::DEFAULT,
        administrator: &args.administrator,
        token: &scotopic_provision::new_token(),
        insecure: args.consent.insecure,
    };
    plan.check(existing.as_ref().map_or(IMAGE_SECTORS, Card::sectors))?;

    let token = secrets::read_or_make_token(&args.token_file)?;
    if let Some(path) = &args.ca {
        let file = File::options().append(true).create(true).open(path);
        let added = file.and_then(|mut file| writeln!(file, "\n{}", certificate.chain_pem().trim_end()));
        added.with_context(|| format!("cannot write {}", files::name(path)))?;
    }
    let card = existing.map_or_else(|| CardFile::create(&args.card), Ok).context(name.clone())?;
    Plan { token: &token, ..plan }.write(&card).context(name.clone())?;
    let [a, b, c, d, e, f] = scotopic_store::Store::identity(Box::new(card)).context(name.clone())?.mac;
    output::note(format_args!(
        "{name} is provisioned, with the Ethernet address {a:02x}:{b:02x}:{c:02x}:{d:02x}:{e:02x}:{f:02x}"
    ));
    Ok(())
}

fn open(path: &Path, force: bool) -> Result<CardFile> {
    let card = CardFile::open(path)?;
    let contents = scotopic_provision::contents(&card)?;
    ensure!(force || contents != Contents::Store, "it is provisioned already; --force destroys its keys");
    ensure!(force || contents != Contents::Other, "it is not blank; --force replaces its partition table");
    Ok(card)
}

/// Refuses to add a certificate to a file that holds something else.
fn check_bundle(path: &Path) -> Result<()> {
    ensure!(!files::is_standard_stream(path), "--ca needs a file");
    if fs::metadata(path).is_ok_and(|file| file.len() > 0) {
        // It is read as an output that grows, not as an input.
        let mut text = Vec::new();
        File::open(path)?.take(16 << 20).read_to_end(&mut text)?;
        let is_bundle = String::from_utf8_lossy(&text).contains("-----BEGIN CERTIFICATE-----");
        ensure!(is_bundle, "{} exists, and holds no certificates", files::name(path));
    }
    Output::new(path, true).map(drop)
}
