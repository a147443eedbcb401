//! The files that this command reads and writes. None may be both, and none may be written twice.

use std::collections::BTreeMap;
use std::fs::{self, File, Metadata};
use std::io;
use std::os::fd::AsFd;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::{Result, bail};

use super::{directory, is_standard_stream, name};

/// The same for every path to one file, through links too.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Identity {
    Existing { device: u64, inode: u64 },
    New(PathBuf),
}

#[derive(Clone, Copy)]
enum Role {
    Input,
    Output,
}

static CLAIMS: Mutex<BTreeMap<Identity, Role>> = Mutex::new(BTreeMap::new());

/// Pipes and terminals hold nothing that could be lost.
fn existing(file: Metadata) -> Option<Identity> {
    let holds_data = file.is_file() || file.file_type().is_block_device();
    holds_data.then(|| Identity::Existing { device: file.dev(), inode: file.ino() })
}

fn claim(path: &Path, identity: Option<Identity>, role: Role) -> Result<()> {
    let Some(identity) = identity else { return Ok(()) };
    match (CLAIMS.lock().unwrap_or_else(PoisonError::into_inner).insert(identity, role), role) {
        (None, _) | (Some(Role::Input), Role::Input) => Ok(()),
        (Some(Role::Output), Role::Output) => bail!("{} is named twice; the outputs need different files", name(path)),
        _ => bail!("{} is an input of this command and also its output, and no input is ever replaced", name(path)),
    }
}

/// Every file that a command reads goes through this, before anything is written.
pub fn claim_input(path: &Path) -> Result<()> {
    let file = match is_standard_stream(path) {
        true => io::stdin().as_fd().try_clone_to_owned().and_then(|input| File::from(input).metadata()),
        false => fs::metadata(path),
    };
    claim(path, file.ok().and_then(existing), Role::Input)
}

pub fn claim_output(path: &Path) -> Result<()> {
    let place = || Some(directory(path).canonicalize().ok()?.join(path.file_name()?));
    let identity = match fs::metadata(path) {
        _ if is_standard_stream(path) => Some(Identity::New(path.into())),
        Ok(file) => existing(file),
        Err(_) => place().map(Identity::New),
    };
    claim(path, identity, Role::Output)
}
