//! The host's side of polynomial products, YASHE and BFV. Keys and ciphertexts are the bytes of their files.
//! `docs/lattice.md` is the manual.
//!
//! Nothing here runs in constant time, and intermediate values are not wiped.

pub mod bfv;
pub mod circuit;
mod error;
mod noise;
mod plaintext;
pub mod polynomials;
pub mod yashe;

pub use error::Error;
pub use num_bigint::BigUint;
pub use plaintext::{Decrypted, Range};
pub use scotopic_lattice::contents::{Bound, Contents, OVERFLOW, Operation, Packing};
pub use scotopic_lattice::files::{File, Kind, Label};
pub use scotopic_lattice::parameters::{self, Parameters};
pub use scotopic_lattice::routes;

/// What `scotopic inspect` says of a file, if it is of these schemes and says so.
pub fn describe(bytes: &[u8]) -> Result<Option<Vec<(&'static str, String)>>, Error> {
    let (label, contents, form) = match (Kind::of(bytes), bfv::stamp::read(bytes)?) {
        (Some(kind @ (Kind::BfvCircuit | Kind::YasheCircuit)), _) => {
            let details = circuit::Circuit::parse(bytes)?.wiring.details();
            return Ok(Some([vec![("kind", kind.name().into())], details].concat()));
        }
        (Some(kind), _) => File::parse(bytes, kind).map(|file| (file.label, file.contents, vec![]))?,
        (None, Some((label, contents))) => {
            let setup = label.setup.is_known().then(|| ("setup_id", label.setup.to_string()));
            (label, contents, [("form", "the fhe crate's".into())].into_iter().chain(setup).collect())
        }
        (None, None) => return Ok(None),
    };
    let secret = if [Kind::YasheSecretKey, Kind::BfvSecretKey].contains(&label.kind) { " (secret)" } else { "" };
    let mut facts = [vec![("kind", format!("{}{secret}", label.kind.name()))], label.parameters.details()].concat();
    if let Some(Contents { packing, bound }) = contents {
        let magnitude = bound.map_or("none: they are residues".into(), |bound| bound.magnitude.to_string());
        facts.extend([("values", packing.name().into()), ("bound", magnitude)]);
        facts.extend(
            bound.filter(|_| packing == Packing::Coefficients).map(|bound| ("length", bound.length.to_string())),
        );
    }
    Ok(Some([facts, form].concat()))
}
