//! Polynomials as lists of integers, in files and as text.

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use scotopic_protocol::SetupId;
use scotopic_text::{Columns, Table, read_table};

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

/// The file of a list of decimal coefficients, from the constant one up: a row or a column of CSV, or a JSON array.
/// Those that it leaves out are zero.
pub fn from_text(text: &str, label: Label) -> Result<Vec<u8>, Error> {
    let (degree, q) = (label.parameters.degree(), BigInt::from(modulus(&label.parameters)));
    let array = text.trim().strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    let row = array.map(|cells| cells.split(',').map(str::trim).collect::<Vec<_>>().join(";"));
    // A spreadsheet may write 3 as 3.0. Any other real number has lost digits, or is no integer.
    let cell = |cell: &str| {
        let whole = cell.split_once('.').filter(|(_, zeros)| ["0", "00"].contains(zeros)).map_or(cell, |parts| parts.0);
        Some(integer(whole).filter(|_| !whole.contains('x')))
    };
    let Table { shape: [rows, columns], values, .. } =
        read_table(row.as_deref().unwrap_or(text), Columns::default(), degree, cell)
            .map_err(|error| Error::Values(error.to_string()))?;
    if rows > 1 && columns > 1 {
        return Err(Error::Values(format!(
            "expected one row or one column, but found {rows} rows of {columns} values"
        )));
    }
    // The reader would take a first value that is missing for a header, and every coefficient would move.
    let first_line =
        text.trim_start().lines().next().unwrap_or_default().trim_end_matches([',', ';']).trim_matches(['"', ' ']);
    if columns == 1 && row.is_none() && cell(first_line).flatten().is_none() {
        return Err(Error::Values("a column of coefficients starts with an integer, and has no header".into()));
    }
    let coefficients = values.into_iter().enumerate().map(|(index, value)| match value {
        Some(value) if value.magnitude() < q.magnitude() => Ok(value.mod_floor(&q).into_parts().1),
        Some(_) => Err(Error::Values(format!("coefficient {index} is not below the modulus in magnitude"))),
        None => Err(Error::Values(format!("coefficient {index} is not an integer of at most {MAX_DIGITS} digits"))),
    });
    let mut coefficients: Vec<_> = coefficients.collect::<Result<_, _>>()?;
    coefficients.resize(degree, BigUint::ZERO);
    write(label, &[coefficients])
}
