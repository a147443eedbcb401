//! The newest mark that this user has seen of each card, by which an older copy is noticed.

use std::env;
use std::fs::{self, DirBuilder};
use std::io::{self, ErrorKind, Write};
use std::path::PathBuf;

use scotopic_protocol::identity::{mark, parse_mark};

/// Where this user's records and other state are kept.
pub fn state_folder() -> Option<PathBuf> {
    let state = env::var_os("XDG_STATE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    Some(state.or_else(|| Some(env::home_dir()?.join(".local/state")))?.join("scotopic"))
}

/// A folder with a file for each card, which is named after it and holds its mark.
#[derive(Clone, Debug)]
pub(crate) struct Records(pub PathBuf);

impl Records {
    /// For `map_err`.
    pub fn fault(&self) -> impl FnOnce(io::Error) -> crate::Error {
        |cause| crate::Error::Records { folder: self.0.clone(), cause }
    }

    fn epoch(&self, name: &str) -> io::Result<u64> {
        let (path, damaged) = (self.0.join(name), || io::Error::other(format!("the record {name} is damaged")));
        parse_mark(fs::read_to_string(path)?.trim()).map(|(_, epoch)| epoch).ok_or_else(damaged)
    }

    /// The newest mark of this card, and of any that it has become. It makes the folder, so that a fault shows first.
    pub fn newest(&self, card: &str) -> io::Result<String> {
        DirBuilder::new().recursive(true).create(&self.0)?;
        let mut newest = 0;
        for entry in fs::read_dir(&self.0)? {
            if let Some(name) = entry?.file_name().to_str().filter(|name| name.starts_with(card)) {
                newest = newest.max(self.epoch(name)?);
            }
        }
        Ok(mark(card, newest))
    }

    /// Only unlocking starts a record, so the many cards that end with their emulators leave none.
    pub fn note(&self, mark: &str, starts_one: bool) -> io::Result<()> {
        let Some((name, epoch)) = parse_mark(mark) else { return Ok(()) };
        let is_newer = match self.epoch(name) {
            Err(error) if [ErrorKind::NotFound, ErrorKind::NotADirectory].contains(&error.kind()) => starts_one,
            known => known? < epoch,
        };
        if is_newer {
            let mut file = tempfile::NamedTempFile::new_in(&self.0)?;
            writeln!(file, "{mark}").and_then(|()| file.as_file().sync_all())?;
            file.persist(self.0.join(name))?;
        }
        Ok(())
    }
}
