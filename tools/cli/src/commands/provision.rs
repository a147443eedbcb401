//! `scotopic provision`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use scotopic_protocol::identity::KeySource;
use scotopic_provision::{CardFile, Certificate, Contents, IMAGE_SECTORS, Plan};
use scotopic_store::{Card, Cost, Passphrase, Store};
use zeroize::Zeroizing;

use crate::files::{self, Output};
use crate::identity::{self, NetworkArgs};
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
    #[command(flatten)]
    network: NetworkArgs,
    /// The key of the board that the card is sealed to; a real card needs a choice [default: an emulator's eFUSEs]
    #[arg(long, value_name = "SOURCE", value_parser = arguments::one_of(&KeySource::ALL, KeySource::name))]
    device_key: Option<KeySource>,
    /// What the user eFUSEs hold, or will; the file is made if it does not exist
    #[arg(long, value_name = "FILE")]
    efuses: Option<PathBuf>,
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
    let (key_source, efuses_path) = device_key(&args)?;
    let certificate = match args.certificate.as_ref().zip(args.private_key.as_ref()) {
        Some((chain, key)) => {
            Certificate::from_pem(&files::read(chain, 1 << 20)?, &Zeroizing::new(files::read(key, 1 << 20)?))?
        }
        None => Certificate::self_signed(&args.names)?,
    };
    args.ca.as_deref().map(identity::check_bundle).transpose()?;
    let passphrase = args.passphrase.choose()?;
    let plan = Plan {
        certificate: &certificate,
        mac: args.network.mac,
        address: args.network.address(),
        key_source,
        efuses: None,
        passphrase: Passphrase::new(&passphrase)?,
        cost: Cost::DEFAULT,
        administrator: &args.administrator,
        token: &scotopic_provision::new_token(),
        insecure: args.consent.insecure,
    };
    plan.check(existing.as_ref().map_or(IMAGE_SECTORS, Card::sectors))?;

    let token = secrets::read_or_make_token(&args.token_file)?;
    let read = |path| scotopic_provision::efuses_in(path).with_context(|| files::name(path));
    let efuses = efuses_path.as_deref().map(read).transpose()?;
    Plan { efuses: efuses.as_ref(), ..plan }.check(IMAGE_SECTORS)?;
    args.ca.as_deref().map(|path| identity::add_to_bundle(path, &certificate.chain_pem())).transpose()?;
    let card = existing.map_or_else(|| CardFile::create(&args.card), Ok).context(name.clone())?;
    Plan { token: &token, efuses: efuses.as_ref(), ..plan }.write(&card).context(name.clone())?;
    let mac = identity::mac_text(Store::read_identity(Box::new(card)).context(name.clone())?.network.mac);
    output::note(format_args!("{name} is provisioned, with the Ethernet address {mac}"));
    match (efuses_path, key_source) {
        (Some(path), _) => output::note(format_args!("It opens only with the eFUSEs in {}", files::name(&path))),
        (_, KeySource::Declined) => output::note("warning: whoever reads this card can pose as the appliance"),
        _ => output::note("Its TLS key is in the clear until its first boot, so renew its certificate after that"),
    }
    Ok(())
}

/// With the file of the eFUSEs, if this host is to know them.
fn device_key(args: &Args) -> Result<(KeySource, Option<PathBuf>)> {
    let is_image = fs::metadata(&args.card).map_or(true, |card| card.is_file());
    match (args.device_key, &args.efuses) {
        (None | Some(KeySource::Efuses), Some(path)) => Ok((KeySource::Efuses, Some(path.clone()))),
        (Some(source), None) => Ok((source, None)),
        (Some(_), Some(_)) => bail!("--efuses goes only with --device-key efuses"),
        (None, None) if is_image => Ok((KeySource::Efuses, Some(scotopic_emulator::default_efuses()?))),
        (None, None) => bail!(
            "choose the board's key that the card is sealed to: --device-key efuses, which cannot be undone once you \
             have programmed them, or tpm on a KV260. With none, whoever reads the card can pose as the appliance"
        ),
    }
}

fn open(path: &Path, force: bool) -> Result<CardFile> {
    let card = CardFile::open(path)?;
    let contents = scotopic_provision::contents(&card)?;
    ensure!(force || contents != Contents::Store, "it is provisioned already; --force destroys its keys");
    ensure!(force || contents != Contents::Other, "it is not blank; --force replaces its partition table");
    Ok(card)
}
