//! Every file that a command writes.

use std::fs::{self, File, OpenOptions, Permissions};
use std::io::{self, BufWriter, IsTerminal, Read, Write};
use std::os::unix::fs::{FileTypeExt, PermissionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use scotopic_protocol::file::MAGIC;
use tempfile::NamedTempFile;

use super::{claim_output, directory, is_standard_stream, name};
use crate::interrupt;

/// Whether there is a binary key, a ciphertext or a backup at `path`.
fn is_ours(path: &Path) -> bool {
    let mut start = [0; MAGIC.len()];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && [MAGIC, *scotopic_store::backup::MAGIC].contains(&start)
}

/// A file that is about to be written. It appears whole or not at all.
pub struct Output {
    path: PathBuf,
    replace: bool,
    secret: bool,
    /// Standard output, a pipe or a device, which must be written in place.
    stream: bool,
}

impl Output {
    /// Checks, before any long work, that the file can be made. It may exist only with `replace`, and is never one
    /// of the command's inputs or other outputs.
    pub fn new(path: &Path, replace: bool) -> Result<Output> {
        let existing = fs::metadata(path).ok().filter(|_| !is_standard_stream(path));
        let kind = existing.as_ref().map(|existing| existing.file_type());
        ensure!(!kind.is_some_and(|kind| kind.is_dir()), "{} is a directory", name(path));
        claim_output(path)?;
        let is_disk = kind.is_some_and(|kind| kind.is_block_device());
        ensure!(replace || !is_disk, "{} is a disk; --force writes over it", name(path));
        let stream = is_standard_stream(path) || existing.is_some_and(|existing| !existing.is_file());
        let mut output = Output { path: path.into(), replace, secret: false, stream };
        if !stream {
            ensure!(replace || path.symlink_metadata().is_err(), "{} exists; --force replaces it", name(path));
            if path.is_symlink() {
                output.path = path.canonicalize().with_context(|| output.failure())?;
            }
            output.temporary().with_context(|| output.failure())?;
        }
        Ok(output)
    }

    /// Gives the file mode 0600, from its first byte.
    pub fn secret(self) -> Output {
        Output { secret: true, ..self }
    }

    /// For a log or a waveform, which the emulator writes as it grows: makes the file, empty, and gives its path.
    pub fn into_log(self) -> Result<PathBuf> {
        let (path, name) = (self.path.clone(), name(&self.path));
        ensure!(!is_standard_stream(&path), "this file is not written to standard output");
        // A --force is more likely meant for the command's result.
        ensure!(!is_ours(&path), "{name} is a Scotopic file, and a log or a waveform will not replace it");
        if self.stream { Ok(path) } else { self.write(&[]).map(|()| path) }
    }

    /// Refuses a terminal.
    pub fn binary(self) -> Result<Output> {
        let terminal = is_standard_stream(&self.path) && io::stdout().is_terminal();
        ensure!(!terminal, "this file is binary; it is not written to a terminal");
        Ok(self)
    }

    pub fn write(mut self, bytes: &[u8]) -> Result<()> {
        if bytes.contains(&0) {
            self = self.binary()?;
        }
        self.write_with(|file| file.write_all(bytes))
    }

    pub fn write_with(self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        self.try_write(write).with_context(|| self.failure())
    }

    fn try_write(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
        let fill = |sink: &mut dyn Write| {
            // A buffer would keep a copy of a secret.
            let mut sink = BufWriter::with_capacity(if self.secret { 0 } else { 1 << 20 }, sink);
            write(&mut sink).and_then(|()| sink.flush())
        };
        if is_standard_stream(&self.path) {
            return fill(&mut io::stdout());
        } else if self.stream {
            return fill(&mut OpenOptions::new().write(true).open(&self.path)?);
        }
        let mut file = self.temporary()?;
        fill(&mut file)?;
        file.as_file().sync_all()?;
        match self.replace {
            true => file.persist(&self.path)?,
            false => file.persist_noclobber(&self.path)?,
        };
        // Not every file system can sync a directory, and the file is in place either way.
        drop(File::open(directory(&self.path)).and_then(|directory| directory.sync_all()));
        Ok(())
    }

    fn temporary(&self) -> io::Result<NamedTempFile> {
        // Asked first, so that the error does not name the temporary file.
        fs::metadata(directory(&self.path))?;
        let mode = Permissions::from_mode(if self.secret { 0o600 } else { 0o666 });
        let mut registered = interrupt::temporary_files();
        let file =
            tempfile::Builder::new().prefix(".scotopic-").permissions(mode).tempfile_in(directory(&self.path))?;
        registered.push(file.path().into());
        Ok(file)
    }

    fn failure(&self) -> String {
        format!("cannot write {}", name(&self.path))
    }
}
