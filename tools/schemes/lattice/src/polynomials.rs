//! Polynomials as lists of integers, in files and as text.

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use scotopic_protocol::SetupId;
use scotopic_text::{Options, Table};

use crate::{Error, File, Kind, Label, Parameters};

/// More than any coefficient has, in decimal.
const MAX_DIGITS: usize = 160;

pub fn modulus(parameters: &Parameters) -> BigUint {
    BigUint::from_bytes_le(parameters.modulus().map(u64::to_le_bytes).as_flattened())
}

/// The label of polynomials modulo X^degree + 1 and this modulus.
pub fn label(degree: usize, modulus: &BigUint) -> Result<Label, Error> {
    Ok(Label {
        kind: Kind::Polynomial,
        setup: SetupId::UNKNOWN,
        parameters: Parameters::plain(degree, &modulus.to_u64_digits())?,
    })
}

/// Each polynomial of a file, from its constant coefficient up.
pub fn read(file: &File) -> Vec<Vec<BigUint>> {
    let size = file.label.parameters.coefficient_bytes();
    file.polynomials().map(|bytes| bytes.chunks(size).map(BigUint::from_bytes_le).collect()).collect()
}

/// The file of as many polynomials as the label implies, with coefficients below its modulus.
pub fn write(label: Label, polynomials: &[Vec<BigUint>]) -> Result<Vec<u8>, Error> {
    let size = label.parameters.coefficient_bytes();
    let mut bytes = Vec::with_capacity(label.bytes());
    for coefficient in polynomials.iter().flatten() {
        let (digits, end) = (coefficient.to_bytes_le(), bytes.len() + size);
        // One that is too long for its place is left too large, for the parser to refuse.
        bytes.extend(if digits.len() <= size { digits } else { vec![u8::MAX; size] });
        bytes.resize(end, 0);
    }
    let file = label.write(&bytes)?;
    File::parse(&file, label.kind)?;
    Ok(file)
}

/// An integer in decimal, or as `0x` and hex digits, with an optional minus sign.
pub fn integer(text: &str) -> Option<BigInt> {
    let (sign, unsigned) = text.strip_prefix('-').map_or((1, text), |rest| (-1, rest));
    let (radix, digits) = unsigned.strip_prefix("0x").map_or((10, unsigned), |digits| (16, digits));
    let plain = digits.len() <= MAX_DIGITS && digits.chars().all(|digit| digit.is_digit(radix));
    plain.then(|| BigInt::parse_bytes(digits.as_bytes(), radix)).flatten().map(|magnitude| magnitude * sign)
}

/// Reads one row or one column of decimal coefficients, in CSV or JSON.
pub fn read_table(bytes: &[u8], options: &Options, degree: usize) -> Result<Table<BigInt>, Error> {
    Table::read(bytes, options, degree, |number| number.to_integer(MAX_DIGITS))
        .map_err(|error| Error::Values(error.to_string()))
}

/// The file of a table's coefficients, from the constant one up. Those that it leaves out are zero.
pub fn from_table(table: Table<BigInt>, label: Label) -> Result<Vec<u8>, Error> {
    let q = BigInt::from(modulus(&label.parameters));
    let values = table.into_vector().map_err(|error| Error::Values(error.to_string()))?;
    if let Some(index) = values.iter().position(|value| value.magnitude() >= q.magnitude()) {
        return Err(Error::Values(format!("coefficient {index} is not below the modulus in magnitude")));
    }
    let mut coefficients = Vec::from_iter(values.iter().map(|value| value.mod_floor(&q).into_parts().1));
    coefficients.resize(label.parameters.degree(), BigUint::ZERO);
    write(label, &[coefficients])
}

/// As [`read_table`] and [`from_table`].
pub fn from_text(text: &str, label: Label) -> Result<Vec<u8>, Error> {
    from_table(read_table(text.as_bytes(), &Options::default(), label.parameters.degree())?, label)
}
