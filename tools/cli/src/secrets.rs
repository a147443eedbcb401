//! Passphrases and tokens. None is ever an argument, which other users of a machine could read.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use console::Term;
use scotopic_protocol::admin::{Secret, Token};
use scotopic_store::Passphrase;

use crate::files::{self, Output};

/// A file's one line, without its ending or a byte-order mark.
fn line(bytes: &[u8]) -> Result<&str> {
    let text = str::from_utf8(bytes).ok().context("it is not UTF-8 text")?;
    let text = text.strip_prefix('\u{feff}').unwrap_or(text).trim_end_matches(['\r', '\n']);
    ensure!(!text.contains(['\r', '\n', '\0']), "it must be one line of text");
    Ok(text)
}

pub fn read_token(path: &Path) -> Result<Token> {
    files::parse(path, |bytes| anyhow::Ok(line(bytes)?.trim().parse()?))
}

/// The token in this file. If there is no such file, it is made with a new one.
pub fn read_or_make_token(path: &Path) -> Result<Token> {
    if files::is_standard_stream(path) || path.exists() {
        return read_token(path);
    }
    let token = scotopic_provision::new_token();
    write(path, token.as_str())?;
    Ok(token)
}

/// Writes a new file that only its owner can read.
pub fn write(path: &Path, text: &str) -> Result<()> {
    Output::new(path, false)?
        .secret()
        .write_with(|file| file.write_all(text.as_bytes()).and_then(|()| file.write_all(b"\n")))
}

/// From `file`, or else from the terminal. `flag` names the option that gives the file.
pub fn passphrase(file: Option<&PathBuf>, flag: &str, prompt: &str) -> Result<Secret> {
    if let Some(path) = file {
        return files::parse(path, |bytes| line(bytes).map(|text| Secret::new(text.into())));
    }
    let terminal = Term::stderr();
    ensure!(terminal.is_term(), "give {flag}, since there is no terminal to ask on");
    terminal.write_str(&format!("{prompt}: "))?;
    Ok(terminal.read_secure_line()?.into())
}

/// As [`passphrase`], for one that is being chosen. The terminal asks twice.
pub fn new_passphrase(file: Option<&PathBuf>, flag: &str, prompt: &str) -> Result<Secret> {
    let first = passphrase(file, flag, prompt)?;
    Passphrase::new(&first)?;
    ensure!(file.is_some() || first == passphrase(None, flag, "Once more")?, "the two passphrases differ");
    Ok(first)
}

#[derive(clap::Args)]
pub struct UnlockArgs {
    /// The passphrase that unlocks the appliance, on one line [default: ask for it]
    #[arg(long, value_name = "FILE")]
    passphrase_file: Option<PathBuf>,
}

impl UnlockArgs {
    pub fn read(&self) -> Result<Secret> {
        passphrase(self.passphrase_file.as_ref(), "--passphrase-file", "Unlock passphrase")
    }

    pub fn choose(&self) -> Result<Secret> {
        new_passphrase(self.passphrase_file.as_ref(), "--passphrase-file", "Unlock passphrase")
    }
}
