//! The host's side of polynomial products, YASHE and BFV. Keys and ciphertexts are the bytes of their files.
//! `docs/lattice.md` is the manual.
//!
//! Nothing here runs in constant time, and intermediate values are not wiped.

pub mod bfv;
mod error;
pub mod polynomials;
pub mod yashe;

pub use error::Error;
pub use num_bigint::BigUint;
pub use scotopic_lattice::files::{File, Kind, Label};
pub use scotopic_lattice::parameters::{self, Parameters};
pub use scotopic_lattice::routes;

/// What `scotopic inspect` says of a file, if it is of these schemes.
pub fn describe(bytes: &[u8]) -> Result<Option<Vec<(&'static str, String)>>, Error> {
    let Some(kind) = Kind::of(bytes) else { return Ok(None) };
    let secret = if kind == Kind::YasheSecretKey { " (secret)" } else { "" };
    let details = File::parse(bytes, kind)?.label.parameters.details();
    Ok(Some([vec![("kind", format!("{}{secret}", kind.name()))], details].concat()))
}

/// Values as residues of the plaintext modulus, with zeros after them.
fn plaintext(values: &[i64], parameters: &Parameters) -> Result<Vec<u64>, Error> {
    let (degree, t) = (parameters.degree(), parameters.plaintext_modulus());
    if values.len() > degree {
        return Err(Error::Values(format!("there are {} values, and a ciphertext holds {degree}", values.len())));
    } else if let Some(index) = values.iter().position(|value| value.unsigned_abs() >= t) {
        return Err(Error::Values(format!("value {index} is not below the plaintext modulus {t} in magnitude")));
    }
    Ok((0..degree).map(|i| values.get(i).map_or(0, |value| value.rem_euclid(t as i64) as u64)).collect())
}
