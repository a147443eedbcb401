//! The user eFUSEs as a file: 64 hex digits, of which each eight are a row.

use std::fs::{self, DirBuilder};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;

use scotopic_protocol::admin::{Token, hex};
use scotopic_store::{Efuses, Key};
use zeroize::Zeroizing;

pub fn new_efuses() -> Efuses {
    Efuses(crate::random())
}

/// Reads the file. If there is none, it is made with a new key, which only its owner can read.
pub fn efuses_in(path: &Path) -> io::Result<Efuses> {
    if !path.exists() {
        let folder = std::path::absolute(path)?.parent().ok_or(ErrorKind::IsADirectory)?.to_owned();
        DirBuilder::new().recursive(true).mode(0o700).create(&folder)?;
        let mut file = tempfile::NamedTempFile::new_in(&folder)?;
        writeln!(file, "{}", *hex(&*new_efuses().0)).and_then(|()| file.as_file().sync_all())?;
        // Another program may have made it meanwhile.
        file.persist_noclobber(path)
            .map(drop)
            .or_else(|fault| if path.exists() { Ok(()) } else { Err(fault.error) })?;
        fs::File::open(folder)?.sync_all()?;
    }
    let text = Zeroizing::new(fs::read(path)?);
    let digits = text.iter().filter(|byte| !byte.is_ascii_whitespace()).map(|&byte| char::from(byte).to_digit(16));
    let digits = digits.collect::<Option<Vec<_>>>().map(Zeroizing::new).filter(|digits| digits.len() == Token::DIGITS);
    let digits = digits.ok_or_else(|| io::Error::other("the eFUSEs' file must hold 64 hex digits"))?;
    Ok(Efuses(Key::new(std::array::from_fn(|byte| (digits[2 * byte] << 4 | digits[2 * byte + 1]) as u8))))
}
