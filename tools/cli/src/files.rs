//! Reading and writing users' files. The path `-` is the standard stream.

use std::fs::{self, File, OpenOptions, Permissions};
use std::io::{self, BufWriter, IsTerminal, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use scotopic_protocol::file::MAGIC;
use tempfile::NamedTempFile;
use zeroize::Zeroizing;

use crate::{interrupt, output};

/// The limit on keys, ciphertexts, vectors and matrices, in any of their forms.
const MAX_INPUT_BYTES: u64 = 64 << 20;

pub fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// A path for a message, with control characters escaped.
pub fn name(path: &Path) -> String {
    output::printable(&path.to_string_lossy())
}

/// Whether there is a binary key, a ciphertext or a backup at `path`.
pub fn is_ours(path: &Path) -> bool {
    let mut start = [0; MAGIC.len()];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && [MAGIC, *scotopic_store::backup::MAGIC].contains(&start)
}

/// Reads a whole file of at most `limit` bytes.
pub fn read(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let contents = || -> io::Result<Vec<u8>> {
        let (source, size): (Box<dyn Read>, _) = match is_standard_stream(path) {
            true => (Box::new(io::stdin()), 0),
            false => (Box::new(File::open(path)?), fs::metadata(path)?.len()),
        };
        // A buffer that grew would leave copies of a secret behind.
        let mut bytes = Vec::with_capacity(size.min(limit) as usize + 1);
        source.take(limit + 1).read_to_end(&mut bytes)?;
        Ok(bytes)
    };
    let bytes = contents().with_context(|| format!("cannot read {}", name(path)))?;
    ensure!(bytes.len() as u64 <= limit, "{} is larger than the limit of {limit} bytes", name(path));
    Ok(bytes)
}

/// Reads a file, parses it and wipes its bytes. An error names the file.
pub fn parse<T, E>(path: &Path, parse: impl FnOnce(&[u8]) -> Result<T, E>) -> Result<T>
where
    anyhow::Error: From<E>,
{
    parse_read(path, &Zeroizing::new(read(path, MAX_INPUT_BYTES)?), parse)
}

/// As [`parse`], for a file that has been read.
pub fn parse_read<T, E>(path: &Path, bytes: &[u8], parse: impl FnOnce(&[u8]) -> Result<T, E>) -> Result<T>
where
    anyhow::Error: From<E>,
{
    let name = if is_standard_stream(path) { "standard input".into() } else { name(path) };
    ensure!(!bytes.is_empty(), "{name} is empty");
    parse(bytes).map_err(|error| anyhow::Error::from(error).context(name))
}

/// Opens a file to read it in pieces.
pub fn open(path: &Path) -> Result<Box<dyn Read>> {
    match is_standard_stream(path) {
        true => Ok(Box::new(io::stdin())),
        false => Ok(Box::new(File::open(path).with_context(|| format!("cannot read {}", name(path)))?)),
    }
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
    /// Checks, before any long work, that the file can be made. It may exist only with `replace`.
    pub fn new(path: &Path, replace: bool) -> Result<Output> {
        let existing = fs::metadata(path).ok().filter(|_| !is_standard_stream(path));
        let directory = existing.as_ref().is_some_and(|existing| existing.is_dir());
        ensure!(!directory, "{} is a directory", name(path));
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

    /// Whether both would write to one place.
    pub fn is_same_as(&self, other: &Output) -> bool {
        let place =
            |output: &Output| (output.directory().canonicalize().ok(), output.path.file_name().map(PathBuf::from));
        place(self) == place(other)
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
        drop(File::open(self.directory()).and_then(|directory| directory.sync_all()));
        Ok(())
    }

    fn directory(&self) -> &Path {
        self.path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
    }

    fn temporary(&self) -> io::Result<NamedTempFile> {
        // Asked first, so that the error does not name the temporary file.
        fs::metadata(self.directory())?;
        let mode = Permissions::from_mode(if self.secret { 0o600 } else { 0o666 });
        let mut registered = interrupt::temporary_files();
        let file = tempfile::Builder::new().prefix(".scotopic-").permissions(mode).tempfile_in(self.directory())?;
        registered.push(file.path().into());
        Ok(file)
    }

    fn failure(&self) -> String {
        format!("cannot write {}", name(&self.path))
    }
}
