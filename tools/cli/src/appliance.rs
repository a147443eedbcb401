//! Reaching an appliance, or starting a private one.

use std::fs::File;
use std::io::{Read, Seek};
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use scotopic_client::Client;
use scotopic_emulator::{Appliance, Engine, LogDestination, Options};
use scotopic_protocol::api::{TableReply, check_name};
use scotopic_protocol::{Header, Stats};
use scotopic_quadratic::table;

use crate::access::AccessArgs;
use crate::arguments::{self, InsecureArgs};
use crate::costs::Summary;
use crate::files::{self, Output};
use crate::output;

/// The command's `--force`, which most commands declare for their own output.
static REPLACES_LOGS: AtomicBool = AtomicBool::new(false);

/// Gives every command that can write a log or a waveform a `--force`, unless it has one.
pub fn with_force_for_logs(command: clap::Command) -> clap::Command {
    let has = |id: &str| command.get_arguments().any(|argument| argument.get_id() == id);
    let force = clap::Arg::new("force").long("force").action(clap::ArgAction::SetTrue);
    let force = force.help("Replace the log or the waveform if it exists").help_heading("Emulated appliance");
    let is_due = has("firmware_log") && !has("force");
    command.args(is_due.then_some(force)).mut_subcommands(with_force_for_logs)
}

pub fn note_force_for_logs(matches: &clap::ArgMatches) {
    match matches.subcommand() {
        Some((_, matches)) => note_force_for_logs(matches),
        None => REPLACES_LOGS.store(matches!(matches.try_get_one("force"), Ok(Some(true))), Ordering::Relaxed),
    }
}

/// How to start an appliance.
#[derive(clap::Args)]
#[command(next_help_heading = "Emulated appliance")]
#[group(id = "emulator")]
pub struct EmulatorArgs {
    /// model: the simulator, in this process. rtl: the firmware in QEMU and the RTL in Verilator
    #[arg(long, default_value = "model", value_parser = arguments::engine())]
    pub engine: Engine,
    /// The hardware configuration [default: zcu102-384, or zcu102 for a benchmark of the papers]
    #[arg(long, value_name = "NAME")]
    config: Option<String>,
    /// Load a file from `scotopic table build`; one for each curve
    #[arg(long, value_name = "FILE")]
    pub table: Vec<PathBuf>,
    /// Write the firmware's decoded log to a file, or - for standard error (rtl engine)
    #[arg(long, value_name = "FILE")]
    pub firmware_log: Option<PathBuf>,
    /// Write the fabric's waveform to an FST file (rtl engine)
    #[arg(long, value_name = "FILE")]
    pub waveform: Option<PathBuf>,
    /// Stop if the firmware hands a DMA buffer over without its cache maintenance (rtl engine)
    #[arg(long)]
    check_caches: bool,
    /// The fabric's clock, for deadlines and request_ms (rtl engine) [default: 210, or 100 on a Zynq-7020]
    #[arg(long, value_name = "N")]
    mhz: Option<u32>,
}

impl EmulatorArgs {
    pub fn config(&self) -> String {
        self.config.clone().unwrap_or_else(|| Options::default().config)
    }

    /// Takes this configuration, unless one was asked for.
    pub fn prefer(&mut self, config: &str) {
        self.config.get_or_insert_with(|| config.into());
    }

    /// Starts the appliance and loads its tables, which must be for the curve of `work` if that is given.
    pub fn start(&self, timeout: Option<Duration>, work: Option<Header>) -> Result<Session> {
        self.start_with(Options::default(), timeout, work)
    }

    /// As [`Self::start`], where `options` gives the address and the card.
    pub fn start_with(&self, mut options: Options, timeout: Option<Duration>, work: Option<Header>) -> Result<Session> {
        let traced = self.firmware_log.is_some() || self.waveform.is_some();
        ensure!(!traced || self.engine == Engine::Rtl, "--firmware-log and --waveform need --engine rtl");
        options.card.as_deref().map(files::claim_input).transpose()?;
        let tables = self.table.iter().map(|path| TableFile::open(path)).collect::<Result<Vec<_>>>()?;
        let check = |path: &PathBuf| Output::new(path, REPLACES_LOGS.load(Ordering::Relaxed));
        let log = self.firmware_log.as_ref().filter(|path| !files::is_standard_stream(path)).map(check).transpose()?;
        options.waveform = self.waveform.as_ref().map(check).transpose()?.map(Output::into_log).transpose()?;
        let log = log.map(Output::into_log).transpose()?.map_or(LogDestination::Stderr, LogDestination::File);
        options.firmware_log = self.firmware_log.is_some().then_some(log);
        options.engine = self.engine;
        options.config = self.config();
        options.check_caches = self.check_caches;
        options.megahertz = self.mhz;
        let appliance =
            Appliance::start(options).with_context(|| format!("cannot start the {} engine", self.engine))?;
        let client = Client::with_timeout(&appliance.url(), appliance.access(), timeout)?;
        let session = Session { client, private: Some(appliance) };
        let wanted = work.map(|header| header.curve).filter(|&curve| tables.iter().all(|table| table.curve != curve));
        for table in tables {
            session.upload(table, wanted)?;
        }
        Ok(session)
    }
}

/// Which appliance to use.
#[derive(clap::Args)]
#[command(next_help_heading = "Appliance")]
pub struct ApplianceArgs {
    /// The appliance's address; without it, a private one runs for this command
    #[arg(long, value_name = "URL", conflicts_with = "emulator")]
    pub appliance: Option<String>,
    #[command(flatten)]
    access: AccessArgs,
    #[command(flatten)]
    pub consent: InsecureArgs,
    #[command(flatten)]
    pub emulator: EmulatorArgs,
}

impl ApplianceArgs {
    pub fn connect(&self) -> Result<Session> {
        self.connect_for(None)
    }

    /// The name that `--key` gives, unless it is a file. It may not be both. A private appliance has no stored keys.
    pub fn stored_key<'a>(&self, argument: &'a Path) -> Result<Option<&'a str>> {
        let name = argument.to_str().filter(|name| check_name(name).is_ok() && self.appliance.is_some());
        let Some(name) = name else { return Ok(None) };
        if !argument.exists() || argument.is_dir() {
            return Ok(Some(name));
        }
        // A caller who cannot list a key cannot use it either, and any other failure shows in the next call.
        if self.connect()?.keys().is_ok_and(|keys| keys.iter().any(|key| key.name == name)) {
            files::check_not_shadowed(argument, "the name of a stored key")?;
        }
        Ok(None)
    }

    /// As [`Self::connect`], for work on one curve: tables that are all for others are a mistake.
    pub fn connect_for(&self, work: Option<Header>) -> Result<Session> {
        match &self.appliance {
            Some(url) => Ok(Session { client: self.access.client(url)?, private: None }),
            None => {
                let options = Options { insecure: self.consent.insecure, ..Options::default() };
                self.emulator.start_with(options, self.access.timeout(), work)
            }
        }
    }
}

/// A client, and the appliance that it reaches if this process started it. Dropping it stops that.
pub struct Session {
    client: Client,
    private: Option<Appliance>,
}

impl Session {
    /// Makes a call. If it fails because a private appliance has stopped, says why that stopped.
    pub fn call<'a, T, E: Into<anyhow::Error>>(&'a self, call: impl FnOnce(&'a Client) -> Result<T, E>) -> Result<T> {
        call(&self.client).map_err(|error| match self.private.as_ref().and_then(Appliance::failure) {
            Some(failure) => anyhow::Error::from(failure).context("the private appliance stopped"),
            None => error.into(),
        })
    }

    /// What `--stats` prints of the last call. Where its reply had no `stats`, the appliance gives them now.
    pub fn summary(&self, stats: Option<Stats>, curve: Option<&str>, constant_time: bool) -> Result<Summary> {
        let timing = self.call(|client| client.timing())?;
        let stats = stats.or(timing.stats).context("the appliance has no counts for that request")?;
        Ok(Summary { stats, request_ms: timing.request_ms, curve: curve.map(Into::into), constant_time })
    }

    /// Uploads a table file for the curve that it names.
    pub fn load_table(&self, path: &Path) -> Result<TableReply> {
        self.upload(TableFile::open(path)?, None)
    }

    /// Warns that what a command stored in a private appliance does not last.
    pub fn note_if_private(&self) {
        if self.private.is_some() {
            output::note("note: without --appliance this went to a private appliance, which ends with the command");
        }
    }

    pub fn into_private(self) -> Option<Appliance> {
        self.private
    }

    fn upload(&self, table: TableFile, curve: Option<&str>) -> Result<TableReply> {
        let bar = output::progress("loading the table", table.length);
        let curve = curve.unwrap_or(&table.curve);
        self.call(|client| client.put_table(curve, bar.wrap_read(table.file), table.length)).context(table.name)
    }
}

impl Deref for Session {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}

/// A table file whose header has been read. The appliance checks the rest.
struct TableFile {
    name: String,
    file: File,
    length: u64,
    curve: String,
}

impl TableFile {
    fn open(path: &Path) -> Result<TableFile> {
        files::claim_input(path)?;
        let name = files::name(path);
        let start = || -> std::io::Result<_> {
            let (mut file, mut start) = (File::open(path)?, Vec::new());
            file.by_ref().take(table::Header::BYTES as u64).read_to_end(&mut start)?;
            file.rewind()?;
            Ok((file.metadata()?.len(), file, start))
        };
        let (length, file, start) = start().with_context(|| format!("cannot read {name}"))?;
        let curve = table::Header::parse(&start, length).context(name.clone())?.curve;
        Ok(TableFile { name, file, length, curve })
    }
}
