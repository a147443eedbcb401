//! A file of ciphertexts that follow each other. It is read one at a time, so it may have any size.

use std::io::Read;

use anyhow::Result;
use scotopic_protocol::file::{self, HEADER_BYTES};
use scotopic_schemes::qf::Ciphertext;

pub struct Ciphertexts<R>(pub R);

impl<R: Read> Ciphertexts<R> {
    fn read(&mut self) -> Result<Option<Ciphertext>> {
        let mut bytes = Vec::new();
        if self.0.by_ref().take(HEADER_BYTES as u64).read_to_end(&mut bytes)? == 0 {
            return Ok(None);
        }
        let (_, length) = file::peek(&bytes)?;
        self.0.by_ref().take((length - HEADER_BYTES) as u64).read_to_end(&mut bytes)?;
        Ok(Some(Ciphertext::from_bytes(bytes)?))
    }
}

impl<R: Read> Iterator for Ciphertexts<R> {
    type Item = Result<Ciphertext>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read().transpose()
    }
}
