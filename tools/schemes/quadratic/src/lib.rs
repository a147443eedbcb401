//! The host's side of pairings and quadratic functions: the key authority, encryption, file conversion and tables.
//!
//! Nothing here decrypts; that is the appliance's job. On BLS12-381, set-up, key generation and
//! encryption run in constant time. Everything else is arkworks', which does not.

pub mod ark;
mod backend;
mod cores;
mod curve;
mod error;
mod hex_points;
mod json_version;
mod names;
pub mod oracle;
pub mod pairs;
pub mod qf;
pub mod table;

pub use curve::Curve;
pub use error::{Error, PointFault};
