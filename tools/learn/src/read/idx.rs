//! The IDX format of the MNIST files: two zero bytes, an element type, a rank, one big-endian
//! 32-bit size for each dimension, then the elements in row-major order.

use std::io::{self, Read};

use super::array::{Array, MAX_VALUES};
use crate::Error;

const UNSIGNED_BYTE: u8 = 0x08;

pub(super) fn parse(mut source: impl Read) -> Result<Array, Error> {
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
        .filter(|&count| count <= MAX_VALUES)
        .ok_or_else(|| Error::Idx(format!("its shape {shape:?} exceeds the limit of 2^28 values")))?;

    // The buffer grows with the bytes that are really there, whatever the header claims.
    let mut elements = Vec::new();
    source.take(expected as u64 + 1).read_to_end(&mut elements).map_err(unreadable)?;
    match elements.len() {
        found if found < expected => {
            Err(Error::Idx(format!("it is truncated: its shape {shape:?} needs {expected} bytes and it has {found}")))
        }
        found if found > expected => Err(Error::Idx(format!("it holds more bytes than its shape {shape:?} needs"))),
        _ => Ok(Array::new(shape, elements.into_iter().map(f32::from).collect())),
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

    use flate2::Compression;
    use flate2::write::GzEncoder;

    use super::*;

    fn read(bytes: &[u8]) -> Result<Array, Error> {
        parse(&*super::super::unpacked(bytes)?)
    }

    const TWO_BY_THREE: &[u8] = b"\0\0\x08\x02\0\0\0\x02\0\0\0\x03abcdef";

    fn gzip(bytes: &[u8]) -> Vec<u8> {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
        encoder.write_all(bytes).unwrap();
        encoder.finish().unwrap()
    }

    #[test]
    fn reads_plain_and_gzipped_files_alike() {
        let expected = Array::new(vec![2, 3], b"abcdef".map(f32::from).into());
        assert_eq!(read(TWO_BY_THREE).unwrap(), expected);
        assert_eq!(read(&gzip(TWO_BY_THREE)[..]).unwrap(), expected);
    }

    #[test]
    fn refuses_every_truncation() {
        for whole in [TWO_BY_THREE.to_vec(), gzip(TWO_BY_THREE)] {
            for length in 2..whole.len() {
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
