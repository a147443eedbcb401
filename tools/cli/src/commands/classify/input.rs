//! What `classify` takes: samples that it must encrypt, and ciphertexts.

use std::fs;
use std::io::{Cursor, Read};
use std::iter::once;
use std::path::Path;

use anyhow::{Context, Result};
use scotopic_learn::{Encryptor, MAX_FILE_BYTES, Samples};
use scotopic_protocol::file::MAGIC;
use scotopic_schemes::qf::Ciphertext;
use scotopic_text as text;

use crate::ciphertexts::Ciphertexts;
use crate::files;
use crate::samples::SampleArgs;

pub enum Input<'a> {
    Clear(Samples, &'a Encryptor),
    /// The first ciphertext, and the rest of its file.
    Encrypted(Ciphertext, Box<dyn Read>),
    /// A file of ciphertexts, which stays closed until its turn.
    Closed(&'a Path),
}

impl<'a> Input<'a> {
    /// Checks samples whole, and the first of a file's ciphertexts. Also gives their number, if that is known.
    pub fn open(path: &'a Path, key: Option<&'a Encryptor>, reading: &SampleArgs) -> Result<(Input<'a>, usize)> {
        let (mut file, mut bytes) = (files::open(path)?, Vec::new());
        let failure = || format!("cannot read {}", files::name(path));
        file.by_ref().take(MAGIC.len() as u64).read_to_end(&mut bytes).with_context(failure)?;
        if bytes == MAGIC {
            let mut rest = Ciphertexts(Cursor::new(bytes).chain(file));
            let first = rest.next().with_context(failure)?.context(files::name(path))?;
            let count = fs::metadata(path).map_or(1, |file| (file.len() as usize / first.as_bytes().len()).max(1));
            let is_stream = files::is_standard_stream(path) || !path.is_file();
            return Ok((
                if is_stream { Input::Encrypted(first, Box::new(rest.0)) } else { Input::Closed(path) },
                count,
            ));
        }
        file.take(MAX_FILE_BYTES).read_to_end(&mut bytes).with_context(failure)?;
        anyhow::ensure!(
            bytes.len() as u64 <= MAX_FILE_BYTES,
            "{} is larger than the limit of 1 GiB",
            files::name(path)
        );
        if text::decode(&bytes[..bytes.len().min(64)]).is_ok_and(|start| start.trim_start().starts_with('{')) {
            let ciphertext = files::parse_read(path, &bytes, |bytes| Ciphertext::from_bytes(bytes.into()))?;
            return Ok((Input::Encrypted(ciphertext, Box::new(std::io::empty())), 1));
        }
        let key =
            key.with_context(|| format!("{} is no ciphertext; give --public-key to encrypt it", files::name(path)))?;
        let samples = reading.parse(path, &bytes, key.schema())?;
        let count = samples.iter().len();
        Ok((Input::Clear(samples, key), count))
    }

    pub fn ciphertexts(&mut self) -> Box<dyn Iterator<Item = Result<Ciphertext>> + '_> {
        match self {
            Input::Clear(samples, key) => Box::new(samples.iter().map(|sample| Ok(key.encrypt(sample)?))),
            Input::Encrypted(first, rest) => Box::new(once(Ok(first.clone())).chain(Ciphertexts(rest))),
            Input::Closed(path) => match files::open(path) {
                Ok(file) => Box::new(Ciphertexts(file)),
                Err(error) => Box::new(once(Err(error))),
            },
        }
    }
}
