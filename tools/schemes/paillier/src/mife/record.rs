//! The rounds in which keys have encrypted on this host. Two ciphertexts under one round's masks would show the
//! difference of their values.

use std::env;
use std::fs::{self, DirBuilder, File};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use scotopic_paillier::files::UserCiphertext;
use scotopic_paillier::mife_masks::fingerprint;
use scotopic_protocol::{SetupId, named};

use crate::Error;
use crate::error::invalid;

/// How a key encrypted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Use {
    /// As a file, with the tag of its values.
    File([u8; 16]),
    /// On an appliance that stores it, and that has the tag in its own record.
    Stored,
}

impl Use {
    const NAME: &'static str = "mife-round";

    fn write(self, setup: SetupId) -> Result<Vec<u8>, Error> {
        Ok(named::write(Use::NAME, setup, &[&if let Use::File(tag) = self { tag } else { [0; 16] }])?)
    }

    fn parse(file: &[u8]) -> Result<Use, Error> {
        let (_, mut body) = named::open(file, Use::NAME)?;
        let tag = body.array()?;
        body.finish()?;
        Ok(if tag == [0; 16] { Use::Stored } else { Use::File(tag) })
    }
}

/// A folder with a file for each key and round. Keys go by their fingerprints, so all copies of one share its rounds.
pub struct Record(Option<PathBuf>);

impl Record {
    /// The one that the command and the Python package share: `scotopic/rounds` under `XDG_STATE_HOME`, or else under
    /// `~/.local/state`.
    pub fn of_this_account() -> Record {
        let state = env::var_os("XDG_STATE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
        let state = state.or_else(|| Some(env::home_dir()?.join(".local/state")));
        Record(state.map(|state| state.join("scotopic/rounds")))
    }

    pub fn at(folder: &Path) -> Record {
        Record(Some(std::path::absolute(folder).unwrap_or_else(|_| folder.into())))
    }

    /// Gives the ciphertext back once its round is on the disk, unless the key has used that round otherwise.
    pub(super) fn release(&self, ciphertext: Vec<u8>, now: Use) -> Result<Vec<u8>, Error> {
        let UserCiphertext { setup, user, round, n, .. } = UserCiphertext::parse(&ciphertext)?;
        let path = self.0.as_ref().map(|all| all.join(format!("{:032x}/{round}", fingerprint(setup, n, user))));
        let (path, file) = (path.ok_or_else(|| io::Error::other("there is no home directory")), now.write(setup)?);
        let (path, first) = match path.and_then(|path| Ok((first_contents(&path, &file)?, path))) {
            Ok((first, path)) => (path, first),
            // The appliance has recorded it.
            Err(_) if now == Use::Stored => return Ok(ciphertext),
            Err(error) => {
                let advice = "set XDG_STATE_HOME to a folder that lasts and can be written";
                return Err(invalid(format!("cannot record that round {round} is used: {error}; {advice}")));
            }
        };
        let how = match (Use::parse(&first), now) {
            (Ok(first), _) if first == now => return Ok(ciphertext),
            (Ok(Use::File(_)), Use::File(_)) => "other values".into(),
            (Ok(Use::File(_)), Use::Stored) => "from its file, which a retry must use too,".into(),
            (Ok(Use::Stored), _) => "as a stored key, which a retry must use too,".into(),
            (Err(error), _) => format!("something, of which the record {path:?} is damaged ({error}),"),
        };
        Err(invalid(format!("user {user}'s key has already encrypted {how} for round {round}; use a new round")))
    }
}

/// Makes the file unless it exists, and gives what it holds. It appears whole or not at all, only one of two processes
/// can make it, and it is on the disk when this returns.
fn first_contents(path: &Path, contents: &[u8]) -> io::Result<Vec<u8>> {
    let folder = path.parent().unwrap_or(path);
    DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(contents)?;
    draft.as_file().sync_all()?;
    match draft.persist_noclobber(path) {
        Err(failure) if failure.error.kind() != ErrorKind::AlreadyExists => return Err(failure.error),
        _ => {}
    }
    // Any of them may be new. Not every file system can sync a directory.
    folder.ancestors().for_each(|folder| drop(File::open(folder).and_then(|folder| folder.sync_all())));
    fs::read(path)
}
