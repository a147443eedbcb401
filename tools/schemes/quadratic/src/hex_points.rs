//! Points in hex, in each curve's usual encoding. `docs/formats.md` lists them.
//!
//! Reading only rearranges bytes, unless a point is compressed. So an invalid point reaches the
//! appliance, which refuses it, unless it is a valid one in another library's order.

use ark_ec::pairing::Pairing;
use ark_serialize::CanonicalDeserialize;
use scotopic_protocol::Header;

use crate::ark::{Bls12381, Engine, Point, with_engine};
use crate::{Curve, Error, PointFault};

/// These write G2 as GoFE does, behind a byte that is zero for infinity.
const PREFIXED: [&str; 2] = ["bn254-beuchat", "gofe-bn256"];
/// Zcash's flags, in a point's first byte.
const COMPRESSED: u8 = 0x80;
const INFINITY: u8 = 0x40;
const FLAGS: u8 = 0xe0;
/// EIP-2537 pads each element to this many bytes.
pub(crate) const PADDED_BYTES: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Group {
    G1,
    G2,
}

impl Group {
    pub fn elements(self) -> usize {
        match self {
            Group::G1 => 2,
            Group::G2 => 4,
        }
    }
}

pub(crate) fn has_flags(header: &Header<'_>) -> bool {
    header.curve == Bls12381::NAME
}

pub(crate) fn read_hex(name: &str, text: &str) -> Result<Vec<u8>, Error> {
    let text = text.trim().to_lowercase();
    hex::decode(text.strip_prefix("0x").unwrap_or(&text))
        .map_err(|error| Error::Text(format!("{name} is not hex: {error}")))
}

pub(crate) fn read(header: &Header<'_>, group: Group, name: &str, text: &str) -> Result<Vec<u8>, Error> {
    decode(header, group, name, &read_hex(name, text)?)
}

/// Gives the point as a binary file has it.
pub(crate) fn decode(header: &Header<'_>, group: Group, name: &str, bytes: &[u8]) -> Result<Vec<u8>, Error> {
    let point = rearrange(header, group, name, bytes)?;
    let (Group::G2, Ok(curve)) = (group, Curve::of(*header)) else { return Ok(point) };
    let is_valid = |point: &[u8]| with_engine!(curve, E => <<E as Pairing>::G2Affine>::decode(point).is_ok());
    let swapped = [1, 0, 3, 2].map(|part| &point[part * header.element_bytes..][..header.element_bytes]).concat();
    if is_valid(&swapped) && !is_valid(&point) { Err(PointFault::Swapped.at(name)) } else { Ok(point) }
}

fn rearrange(header: &Header<'_>, group: Group, name: &str, bytes: &[u8]) -> Result<Vec<u8>, Error> {
    let size = group.elements() * header.element_bytes;
    let expected = match (group, bytes) {
        _ if has_flags(header) => return decode_bls(group, size, name, bytes),
        (_, point) if point.len() == size => return Ok(mirror(point)),
        (Group::G2, [0]) => return Ok(vec![0; size]),
        (Group::G2, [1, point @ ..]) if point.len() == size => return Ok(mirror(point)),
        (Group::G1, _) => format!("a G1 point has {size}"),
        (Group::G2, _) => format!("a G2 point has {size}, or 01 and {size} more, or 00 for infinity"),
    };
    Err(Error::Text(format!("{name} has {} bytes, but {expected}", bytes.len())))
}

fn decode_bls(group: Group, size: usize, name: &str, bytes: &[u8]) -> Result<Vec<u8>, Error> {
    fn decompress<P: Point + CanonicalDeserialize>(bytes: &[u8]) -> Option<Vec<u8>> {
        P::deserialize_compressed_unchecked(bytes).ok().map(|point| point.encode())
    }
    let is_zero = |bytes: &[u8]| bytes.iter().all(|&byte| byte == 0);
    let (padded, padding) = (group.elements() * PADDED_BYTES, PADDED_BYTES - size / group.elements());
    if bytes.len() == padded {
        let elements = bytes.chunks(PADDED_BYTES);
        return match elements.clone().all(|element| is_zero(&element[..padding])) {
            true => Ok(elements.flat_map(|element| element[padding..].iter().rev()).copied().collect()),
            false => Err(PointFault::NotCanonical.at(name)),
        };
    } else if ![size, size / 2].contains(&bytes.len()) {
        let expected = format!("this point has {size}, or {} if compressed, or {padded} as in EIP-2537", size / 2);
        return Err(Error::Text(format!("{name} has {} bytes, but {expected}", bytes.len())));
    }
    let compression = if bytes.len() == size { 0 } else { COMPRESSED };
    let point = match bytes[0] & FLAGS {
        _ if bytes[0] == compression | INFINITY && is_zero(&bytes[1..]) => Some(vec![0; size]),
        // All zeros would pass for infinity.
        0 if compression == 0 => (!is_zero(bytes)).then(|| mirror(bytes)),
        flags if compression != 0 && flags & (COMPRESSED | INFINITY) == COMPRESSED => match group {
            Group::G1 => decompress::<ark_bls12_381::G1Affine>(bytes),
            Group::G2 => decompress::<ark_bls12_381::G2Affine>(bytes),
        },
        _ => return Err(Error::Text(format!("the flags in the first byte of {name} do not fit the rest of it"))),
    };
    point.ok_or_else(|| PointFault::OffCurve.at(name))
}

pub(crate) fn write(header: &Header<'_>, group: Group, point: &[u8]) -> String {
    let (mut bytes, is_infinity) = (mirror(point), point.iter().all(|&byte| byte == 0));
    if has_flags(header) && is_infinity {
        bytes[0] = INFINITY;
    } else if group == Group::G2 && PREFIXED.contains(&header.curve) {
        bytes = if is_infinity { vec![0] } else { [&[1], &bytes[..]].concat() };
    }
    hex::encode(bytes)
}

/// Reverses x and reverses y, which swaps the byte order, and also re with im.
fn mirror(point: &[u8]) -> Vec<u8> {
    let (x, y) = point.split_at(point.len() / 2);
    x.iter().rev().chain(y.iter().rev()).copied().collect()
}

#[test]
fn bls_points_read_and_write_as_arkworks_serialises_them() {
    use ark_ec::CurveGroup;

    fn check<P: Point>(group: Group) {
        let header = Bls12381::NAME.parse::<Curve>().unwrap().header(scotopic_protocol::SetupId::UNKNOWN);
        for multiple in [0, 1, -1, 77] {
            let point = (P::generator() * P::ScalarField::from(multiple)).into_affine();
            let (mut whole, mut short) = (Vec::new(), Vec::new());
            point.serialize_uncompressed(&mut whole).and(point.serialize_compressed(&mut short)).unwrap();
            assert_eq!(write(&header, group, &point.encode()), hex::encode(&whole));
            for mut bytes in [whole, short] {
                assert_eq!(decode(&header, group, "p", &bytes).unwrap(), point.encode());
                bytes[0] ^= COMPRESSED;
                assert!(decode(&header, group, "p", &bytes).unwrap_err().to_string().contains("flags"));
            }
        }
        assert!(decode(&header, group, "p", &vec![0; 48 * group.elements()]).is_err());
    }
    check::<ark_bls12_381::G1Affine>(Group::G1);
    check::<ark_bls12_381::G2Affine>(Group::G2);
}
