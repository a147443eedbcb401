//! NumPy's `.npy` files of numbers.

use npyz::{DType, NpyFile, Order, TypeChar};

use super::array::{Array, MAX_VALUES, Origin};
use crate::Error;

pub(super) const MAGIC: &[u8] = b"\x93NUMPY";

fn unusable(cause: impl std::fmt::Display) -> Error {
    Error::Data(format!(
        "not usable as .npy data: {}",
        cause.to_string().lines().next().unwrap_or_default().escape_debug()
    ))
}

/// The parser allocates what a header claims, recurses on its brackets, and multiplies its sizes
/// unchecked. So only the plain header of a plain array may reach it.
fn check_header(bytes: &[u8]) -> Result<(), Error> {
    let header = match bytes[MAGIC.len()..] {
        [1, _, low, high, ref rest @ ..] | [2 | 3, _, low, high, 0, 0, ref rest @ ..] => {
            rest.get(..u16::from_le_bytes([low, high]).into())
        }
        _ => None,
    };
    let header = header.ok_or_else(|| unusable("its header is truncated, or of an unknown version"))?;
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"{}()'\":,<>|=_ \n".contains(byte);
    if !header.iter().all(is_plain) || header.iter().filter(|byte| b"{(".contains(byte)).count() != 2 {
        return Err(unusable("it must be a plain array of numbers, without fields"));
    }
    let shape = header.split(|byte| b"()".contains(byte)).nth(1).unwrap_or_default();
    let mut sizes = str::from_utf8(shape).unwrap_or_default().split([',', ' ', 'L']).filter(|size| !size.is_empty());
    let count = sizes.try_fold(1usize, |count, size| count.checked_mul(size.parse::<usize>().ok()?.max(1)));
    count
        .filter(|&count| count <= MAX_VALUES)
        .map(drop)
        .ok_or_else(|| unusable("its shape exceeds the limit of 2^28 values"))
}

pub(super) fn parse(bytes: &[u8]) -> Result<Array, Error> {
    fn values<T: npyz::Deserialize>(file: NpyFile<&[u8]>, convert: fn(T) -> f32) -> Result<Vec<f32>, Error> {
        let mut values = Vec::new();
        for value in file.data().map_err(unusable)? {
            values.push(convert(value.map_err(|_| unusable("it is truncated or damaged"))?));
        }
        Ok(values)
    }
    check_header(bytes)?;
    let file = NpyFile::new(bytes).map_err(unusable)?;
    let (mut shape, order) = (Vec::from_iter(file.shape().iter().map(|&size| size as usize)), file.order());
    let DType::Plain(kind) = file.dtype() else { return Err(unusable("it must be without fields")) };
    let values = match (kind.type_char(), kind.size_field()) {
        (TypeChar::Bool, 1) => values::<bool>(file, f32::from),
        (TypeChar::Uint, 1) => values::<u8>(file, f32::from),
        (TypeChar::Uint, 2) => values::<u16>(file, f32::from),
        (TypeChar::Uint, 4) => values::<u32>(file, |value| value as f32),
        (TypeChar::Uint, 8) => values::<u64>(file, |value| value as f32),
        (TypeChar::Int, 1) => values::<i8>(file, f32::from),
        (TypeChar::Int, 2) => values::<i16>(file, f32::from),
        (TypeChar::Int, 4) => values::<i32>(file, |value| value as f32),
        (TypeChar::Int, 8) => values::<i64>(file, |value| value as f32),
        (TypeChar::Float, 2) => values::<npyz::half::f16>(file, f32::from),
        (TypeChar::Float, 4) => values::<f32>(file, f32::from),
        (TypeChar::Float, 8) => values::<f64>(file, |value| value as f32),
        _ => Err(unusable(format_args!("its type is {kind}; save it as integers, or as floats of at most 64 bits"))),
    }?;
    let origin = if kind.type_char() == TypeChar::Bool { Origin::Booleans } else { Origin::Numbers };
    if order == Order::C || values.is_empty() {
        return Ok(Array { origin, ..Array::new(shape, values) });
    }
    shape.reverse();
    let transposed = ndarray::ArrayD::from_shape_vec(shape, values).map_err(unusable)?.reversed_axes();
    Ok(Array { origin, ..Array::new(transposed.shape().into(), transposed.iter().copied().collect()) })
}
