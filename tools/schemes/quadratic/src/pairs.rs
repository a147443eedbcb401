//! The arguments and results of pairings, as users have them. The curve need not be built in.

use scotopic_protocol::file::MAGIC;
use scotopic_protocol::{Header, Pair, PairsView, SetupId};
use scotopic_text as text;
use serde::Deserialize;

use crate::hex_points::{self, Group, PADDED_BYTES, read_hex};
use crate::json_version::Version1;
use crate::{Curve, Error};

#[derive(Deserialize)]
struct PairsJson {
    #[serde(default, rename = "version")]
    _version: Version1,
    curve: String,
    pairs: Vec<[String; 2]>,
}

/// Makes a pairs file of JSON, or of hex as Ethereum's precompiles take it. Only hex needs `curve`.
///
/// No pairs at all become one pair at infinity, which has the same product.
pub fn read(bytes: &[u8], curve: Option<&str>) -> Result<Vec<u8>, Error> {
    let file = if bytes.starts_with(&MAGIC) { bytes.to_vec() } else { read_text(&text::decode(bytes)?, curve)? };
    match (PairsView::parse(&file)?.header().curve, curve) {
        (found, Some(named)) if found != named => Err(Error::Text(format!("its curve is {found}, not {named}"))),
        _ => Ok(file),
    }
}

fn read_text(text: &str, curve: Option<&str>) -> Result<Vec<u8>, Error> {
    if text.trim_start().starts_with('{') {
        let PairsJson { curve, pairs, .. } = serde_json::from_str(text).map_err(text::Error::from)?;
        let bytes =
            |(i, [g1, g2]): (usize, &[String; 2])| Ok([read_hex(&name("G1", i), g1)?, read_hex(&name("G2", i), g2)?]);
        let pairs = pairs.iter().enumerate().map(bytes).collect::<Result<Vec<_>, Error>>()?;
        let curve = curve.trim().to_lowercase();
        let header = header(&curve, pairs.first().map_or(0, |[g1, _]| g1.len()));
        return write(header, pairs.iter().map(|[g1, g2]| (&g1[..], &g2[..]))).map_err(|error| or_alias(&curve, error));
    }
    let curve =
        curve.ok_or_else(|| Error::Text("it is neither a pairs file nor JSON; for hex, name its curve".into()))?;
    let (bytes, header) = (read_hex("it", &String::from_iter(text.split_whitespace()))?, header(curve, 0));
    let element = if hex_points::has_flags(&header) { PADDED_BYTES } else { header.element_bytes };
    if !bytes.len().is_multiple_of(6 * element) {
        let fault = format!("it has {} bytes, but each pair on {curve} has {}", bytes.len(), 6 * element);
        return Err(or_alias(curve, Error::Text(fault)));
    }
    write(header, bytes.chunks(6 * element).map(|pair| pair.split_at(2 * element)))
}

/// A pack may have any curve's name, so an alias is blamed only when something fails.
fn or_alias(curve: &str, error: Error) -> Error {
    Curve::hint(curve).map_or(error, |_| Error::UnknownCurve(curve.into()))
}

fn name(group: &str, pair: usize) -> String {
    format!("the {group} point of pair {pair}")
}

/// Of another curve, only a point's length tells the size of its field.
fn header(curve: &str, g1_bytes: usize) -> Header<'_> {
    let (setup, element_bytes) = (SetupId::UNKNOWN, if g1_bytes == 96 { 48 } else { 32 });
    curve.parse::<Curve>().map_or(Header { curve, element_bytes, setup }, |known| known.header(setup))
}

fn write<'a>(header: Header<'_>, pairs: impl Iterator<Item = (&'a [u8], &'a [u8])>) -> Result<Vec<u8>, Error> {
    let decode = |(i, (g1, g2))| {
        Ok([
            hex_points::decode(&header, Group::G1, &name("G1", i), g1)?,
            hex_points::decode(&header, Group::G2, &name("G2", i), g2)?,
        ])
    };
    let mut points = pairs.enumerate().map(decode).collect::<Result<Vec<_>, Error>>()?;
    if points.is_empty() {
        points.push([vec![0; header.g1_bytes()], vec![0; header.g2_bytes()]]);
    }
    Ok(PairsView::write(header, &Vec::from_iter(points.iter().map(|[g1, g2]| Pair { g1, g2 })))?)
}

/// An appliance's element of GT as GoFE writes one: the coefficients of w^5, w^3, w, w^4, w^2 and 1,
/// each im and then re, big-endian.
pub fn gt_hex(element: &[u8]) -> String {
    let size = element.len() / 6;
    hex::encode(Vec::from_iter(
        [5, 3, 1, 4, 2, 0].into_iter().flat_map(|i| element[i * size..][..size].iter().rev().copied()),
    ))
}
