//! The chunked coding of RFC 9112, section 7.1. Extensions and trailers are dropped.

use alloc::vec::Vec;

use crate::request::malformed;
use crate::{MAX_HEAD_BYTES, Refusal};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Next {
    #[default]
    Size,
    Data(u64),
    EndOfData,
    Trailer,
    Nothing,
}

#[derive(Default)]
pub struct Chunks {
    next: Next,
    line: Vec<u8>,
    /// Since the last data.
    framing_bytes: usize,
}

impl Chunks {
    pub fn have_ended(&self) -> bool {
        self.next == Next::Nothing
    }

    /// Decodes until `data` has `most` bytes, and says how much of `input` that took.
    pub fn decode(&mut self, input: &[u8], data: &mut Vec<u8>, most: usize) -> Result<usize, Refusal> {
        let mut rest = input;
        while !rest.is_empty() && !self.have_ended() && data.len() < most {
            let length = if let Next::Data(left) = self.next {
                let length = left.min(rest.len().min(most - data.len()) as u64);
                data.extend_from_slice(&rest[..length as usize]);
                self.next = if length == left { Next::EndOfData } else { Next::Data(left - length) };
                self.framing_bytes = 0;
                length as usize
            } else {
                let length = rest.iter().position(|&byte| byte == b'\n').map_or(rest.len(), |end| end + 1);
                self.read_framing(&rest[..length]).map(|()| length)?
            };
            rest = &rest[length..];
        }
        Ok(input.len() - rest.len())
    }

    /// Takes a line, or a part of one.
    fn read_framing(&mut self, bytes: &[u8]) -> Result<(), Refusal> {
        self.framing_bytes += bytes.len();
        if self.framing_bytes > MAX_HEAD_BYTES {
            return Err(malformed("a chunk's extensions or the trailers are too long"));
        }
        self.line.extend_from_slice(bytes);
        let line = &self.line[..];
        self.next = match (self.next, line) {
            _ if !line.ends_with(b"\n") => return Ok(()),
            _ if !line.ends_with(b"\r\n") => return Err(malformed("a line of a chunked body must end in CR LF")),
            (Next::EndOfData, b"\r\n") => Next::Size,
            (Next::EndOfData, _) => return Err(malformed("a chunk is longer than its size says")),
            (Next::Trailer, b"\r\n") => Next::Nothing,
            (Next::Trailer, _) => Next::Trailer,
            _ => match httparse::parse_chunk_size(line).ok().filter(|_| line[0].is_ascii_hexdigit()) {
                Some(httparse::Status::Complete((_, 0))) => Next::Trailer,
                Some(httparse::Status::Complete((_, size))) => Next::Data(size),
                _ => return Err(malformed("a chunk's size is not a number in hex")),
            },
        };
        self.line.clear();
        Ok(())
    }
}
