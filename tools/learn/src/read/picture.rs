//! PNG and JPEG.

use std::io::Cursor;

use image::imageops::{FilterType, resize};
use image::{DynamicImage, ImageDecoder, ImageReader, Limits, Pixel, Rgb, RgbImage};

use super::array::{Array, Origin};
use crate::{Error, Ground};

const MAX_BYTES: u64 = 256 << 20;

pub(super) fn is_one(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\x89PNG") || bytes.starts_with(b"\xff\xd8\xff")
}

/// Upright. Transparent parts are white, or black around a light drawing unless the model takes photographs.
fn decode(bytes: &[u8], ground: Option<Ground>) -> image::ImageResult<RgbImage> {
    let mut decoder = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?.into_decoder()?;
    let mut limits = Limits::default();
    limits.max_alloc = Some(MAX_BYTES);
    let (width, height) = decoder.dimensions();
    limits.reserve(4 * u64::from(width) * u64::from(height))?;
    let orientation = decoder.orientation()?;
    let mut image = DynamicImage::from_decoder(decoder)?;
    image.apply_orientation(orientation);
    let image = image.into_rgba8();
    let lightness = image.pixels().map(|pixel| (i64::from(pixel.to_luma()[0]) - 160) * i64::from(pixel[3]));
    let paper = if ground != Some(Ground::Varied) && lightness.sum::<i64>() > 0 { 0 } else { 255 };
    Ok(RgbImage::from_fn(image.width(), image.height(), |x, y| {
        let [colour @ .., alpha] = image[(x, y)].0.map(u32::from);
        Rgb(colour.map(|level| ((level * alpha + paper * (255 - alpha) + 127) / 255) as u8))
    }))
}

/// The `features` levels of a picture, row by row: grey, or red, green and blue if the number calls for
/// that. A picture of another size is scaled to a square, and then a note says so.
pub(super) fn pixels(bytes: &[u8], features: usize, ground: Option<Ground>) -> Result<Array, Error> {
    let mut image = decode(bytes, ground).map_err(|cause| Error::Data(format!("not a usable picture: {cause}")))?;
    let ((width, height), mut notes) = (image.dimensions(), Vec::new());
    let area = width as usize * height as usize;
    if features != area && features != 3 * area {
        let sides = [1, 3].map(|channels| (channels, (features / channels).isqrt()));
        let square = sides.into_iter().find(|(channels, side)| channels * side * side == features);
        let no_fit =
            || Error::Data(format!("it has {width} x {height} pixels, but the model takes {features} features"));
        let side = square.ok_or_else(no_fit)?.1 as u32;
        image = resize(&image, side, side, FilterType::Triangle);
        notes.push(format!("scaled from {width} x {height} to {side} x {side} pixels"));
    }
    let levels =
        if image.len() == features { image.into_raw() } else { DynamicImage::from(image).into_luma8().into_raw() };
    let array = Array::new(vec![1, features], levels.into_iter().map(f32::from).collect());
    Ok(Array { origin: Origin::Picture, notes, ..array })
}
