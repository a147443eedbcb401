//! The IDX format of the MNIST files: two zero bytes, an element type, a rank, one big-endian
//! 32-bit size for each dimension, then the elements in row-major order.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use flate2::bufread::MultiGzDecoder;

use crate::Error;

const UNSIGNED_BYTE: u8 = 0x08;
const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
const MAX_ELEMENTS: usize = 1 << 31;

/// An array of unsigned bytes with at least one dimension.
#[derive(Debug, PartialEq)]
pub(crate) struct Array {
    pub shape: Vec<usize>,
    pub elements: Vec<u8>,
}

pub(crate) fn open(path: &Path) -> Result<Array, Error> {
    let file = File::open(path).map_err(|cause| Error::read(path, cause))?;
    read(BufReader::new(file)).map_err(|error| error.in_file(path))
}

pub(crate) fn read(mut source: impl BufRead) -> Result<Array, Error> {
    if source.fill_buf().map_err(unreadable)?.starts_with(&GZIP_MAGIC) {
        parse(MultiGzDecoder::new(source))
    } else {
        parse(source)
    }
}

fn parse(mut source: impl Read) -> Result<Array, Error> {
    let mut word = || {
        let mut bytes = [0; 4];
        source.read_exact(&mut bytes).map(|()| bytes).map_err(unreadable)
    };
    let [0, 0, kind, rank @ 1..=u8::MAX] = word()? else {
        return Err(Error::Idx("it does not start with an IDX header".into()));
    };
    if kind != UNSIGNED_BYTE {
        return Err(Error::Idx(format!(
            "its element type is {kind:#04x}, and only unsigned bytes (0x08) are supported"
        )));
    }
    let shape = (0..rank).map(|_| Ok(u32::from_be_bytes(word()?) as usize)).collect::<Result<Vec<_>, Error>>()?;
    let expected = shape
        .iter()
        .try_fold(1usize, |product, &size| product.checked_mul(size))
        .filter(|&count| count <= MAX_ELEMENTS)
        .ok_or_else(|| Error::Idx(format!("its shape {shape:?} exceeds the limit of 2 GiB")))?;

    // The buffer grows with the bytes that are really there, whatever the header claims.
    let mut elements = Vec::new();
    source.take(expected as u64 + 1).read_to_end(&mut elements).map_err(unreadable)?;
    match elements.len() {
        found if found < expected => {
            Err(Error::Idx(format!("it is truncated: its shape {shape:?} needs {expected} bytes and it has {found}")))
        }
        found if found > expected => Err(Error::Idx(format!("it holds more bytes than its shape {shape:?} needs"))),
        _ => Ok(Array { shape, elements }),
    }
}

fn unreadable(cause: io::Error) -> Error {
    Error::Idx(match cause.kind() {
        io::ErrorKind::UnexpectedEof => "it is truncated".into(),
        _ => cause.to_string(),
    })
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use flate2::{Compression, write::GzEncoder};

    use super::*;

    const TWO_BY_THREE: &[u8] = b"\0\0\x08\x02\0\0\0\x02\0\0\0\x03abcdef";

    fn gzip(bytes: &[u8]) -> Vec<u8> {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
        encoder.write_all(bytes).unwrap();
        encoder.finish().unwrap()
    }

    #[test]
    fn reads_plain_and_gzipped_files_alike() {
        let expected = Array { shape: vec![2, 3], elements: b"abcdef".to_vec() };
        assert_eq!(read(TWO_BY_THREE).unwrap(), expected);
        assert_eq!(read(&gzip(TWO_BY_THREE)[..]).unwrap(), expected);
    }

    #[test]
    fn refuses_every_truncation() {
        for whole in [TWO_BY_THREE.to_vec(), gzip(TWO_BY_THREE)] {
            for length in 0..whole.len() {
                let message = read(&whole[..length]).unwrap_err().to_string();
                assert!(message.contains("truncated"), "{length}: {message}");
            }
        }
    }

    #[test]
    fn names_the_cause_of_a_refusal() {
        for (bytes, cause) in [
            (&b"label,pixel\n"[..], "IDX header"),
            (b"\0\0\x08\0", "IDX header"),
            (b"\0\0\x0d\x01\0\0\0\0", "element type is 0x0d"),
            (b"\0\0\x08\x01\0\0\0\x01ab", "more bytes"),
            (b"\0\0\x08\x03\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff", "limit"),
        ] {
            let message = read(bytes).unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
    }
}
