//! The binary files, for the appliance and the host alike. `docs/formats.md` gives their layouts.
//!
//! A view has a sound structure, and a modulus that is odd and of a size within the limits. Whoever
//! computes with its other integers checks them. `write` refuses what `parse` would.

mod database;
mod integers;
mod mife;
mod residues;

pub use database::{Database, DistanceReply, Masks, fingerprint};
pub use integers::{Integer, Integers, Scalars};
pub use mife::{EncryptionKey, FunctionKey, MaskSource, UserCiphertext};
pub use residues::{Content, PrivateKey, Residues};
