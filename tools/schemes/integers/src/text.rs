//! Long integers and bits, as users write them.

use num_bigint::BigUint;
use scotopic_integers::files::{Integer, MAX_OPERAND_BITS, Plaintext};
use scotopic_protocol::file::MAGIC;
use scotopic_text::{Options, Table, decode};

use crate::Error;

/// Conversion takes quadratic time, so a longer integer must be in hex.
const MAX_DECIMAL_DIGITS: usize = 1_000_000;
/// More than a plaintext has bits.
const MAX_RUNS: usize = 1 << 16;

/// An integer that was read.
pub struct Operand {
    /// A `long-integer` file.
    pub file: Vec<u8>,
    pub is_decimal: bool,
}

impl Operand {
    /// Takes decimal digits, `0x` and hex digits, or the binary file. A backslash continues a line, as `bc` writes it.
    pub fn parse(bytes: &[u8]) -> Result<Operand, Error> {
        if bytes.starts_with(&MAGIC) {
            return Ok(Integer::parse_operand(bytes).map(|_| Operand { file: bytes.into(), is_decimal: false })?);
        }
        let text = decode(bytes).map_err(|_| Error::Text("it is neither text nor a Scotopic file".into()))?;
        let text = text.trim().as_bytes();
        let hex = text.strip_prefix(b"0x").or(text.strip_prefix(b"0X"));
        let (radix, lines) = (if hex.is_some() { 16 } else { 10 }, hex.unwrap_or(text).split(|&byte| byte == b'\n'));
        let (mut digits, mut continues) = (Vec::new(), true);
        for line in lines.map(<[u8]>::trim_ascii) {
            if !continues {
                return Err(Error::Text("expected one integer, and there are several lines".into()));
            }
            continues = line.ends_with(b"\\");
            for &byte in &line[..line.len() - usize::from(continues)] {
                digits.push(char::from(byte).to_digit(radix).ok_or_else(|| not_a_digit(byte))? as u8);
            }
        }
        if hex.is_none() && digits.len() > MAX_DECIMAL_DIGITS {
            return Err(Error::Text(format!("an integer of more than {MAX_DECIMAL_DIGITS} digits must be in hex")));
        }
        let integer = BigUint::from_radix_be(&digits, radix).filter(|_| !digits.is_empty());
        let integer = integer.ok_or_else(|| Error::Text("expected an integer, and there are no digits".into()))?;
        if integer.bits() > MAX_OPERAND_BITS as u64 {
            return Err(Error::Text(format!(
                "the integer has {} bits, and the limit is {MAX_OPERAND_BITS}",
                integer.bits()
            )));
        }
        Ok(Operand { file: Integer(&integer.to_bytes_le()).write()?, is_decimal: hex.is_none() })
    }
}

fn not_a_digit(byte: u8) -> Error {
    Error::Text(format!(
        "expected an integer without a sign, in decimal or as 0x and hex, and found '{}'",
        byte.escape_ascii()
    ))
}

/// The text of a `long-integer` file.
pub fn integer(file: &[u8], is_decimal: bool) -> Result<String, Error> {
    let integer = BigUint::from_bytes_le(Integer::parse(file)?.0);
    Ok(if is_decimal { integer.to_string() } else { format!("{integer:#x}") })
}

/// A `plain-bits` file, from one row or one column of zeros and ones, or from runs of them.
pub fn plaintext(text: &[u8]) -> Result<Vec<u8>, Error> {
    if text.starts_with(&MAGIC) {
        return Ok(Plaintext::parse(text).map(|_| text.into())?);
    }
    let runs = Table::read(text, &Options { header: Some(false), ..Options::default() }, MAX_RUNS, |number| {
        let bits = number.to_integer::<String>(MAX_RUNS)?.bytes().map(|digit| digit.wrapping_sub(b'0')).collect();
        Some(bits).filter(|bits: &Vec<u8>| bits.iter().all(|&bit| bit < 2)).ok_or_else(|| number.refusal("is not bits"))
    });
    let runs = runs.map_err(|error| Error::Text(format!("expected bits, each 0 or 1: {error}")))?;
    Ok(Plaintext(&runs.values.concat()).write()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_integer_is_read_in_each_form_and_nothing_else_is() {
        let read = |text: &str| Operand::parse(text.as_bytes()).and_then(|read| integer(&read.file, read.is_decimal));
        for (text, value) in [("0", "0"), (" 007\r\n", "7"), ("\u{feff}0XfF", "0xff"), ("12\\\n34\n", "1234")] {
            assert_eq!(read(text).unwrap(), value);
        }
        assert_eq!(plaintext(b"\xff\xfe1\0,\x000\0").unwrap(), Plaintext(&[1, 0]).write().unwrap());
        let (decimal, hex) = ("1".repeat(MAX_DECIMAL_DIGITS + 1), format!("0x1{}", "0".repeat(MAX_OPERAND_BITS / 4)));
        for (text, cause) in [
            ("-1", "'-'"),
            ("1_0", "'_'"),
            ("1 2", "' '"),
            ("ff", "'f'"),
            ("1\n2", "several lines"),
            ("0x", "no digits"),
            (&decimal, "must be in hex"),
            (&hex, "has 33554433 bits"),
        ] {
            assert!(read(text).unwrap_err().to_string().contains(cause), "{cause}");
        }
    }
}
