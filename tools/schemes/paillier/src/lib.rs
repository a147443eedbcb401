//! The host's side of wide modular arithmetic, Paillier, encrypted distances and multi-input inner products: keys,
//! files, the encoding of numbers, and the calls to an [`Appliance`]. `docs/paillier.md` is the manual.
//!
//! Powers with a secret, and decryption, are crypto-bigint's. The rest is num-bigint's, which neither runs in constant
//! time nor wipes its memory.

mod arithmetic;
mod array;
pub mod database;
mod describe;
mod details;
pub mod distances;
mod error;
mod host_file;
mod keys;
pub mod mife;
pub mod modular;
mod names;
mod number;
mod pheutil;
mod plain;
mod primes;
pub mod random;
pub mod routes;
mod secret;
pub mod wire;

pub use arithmetic::{Calculator, Encoding, Randomness, common_shape};
pub use array::{Array, Decrypted};
pub use describe::describe;
pub use error::Error;
pub use keys::{DEFAULT_BITS, PrivateKey, PublicKey};
pub use num_bigint::{BigInt, BigUint};
pub use number::Number;
pub use plain::{Plain, read_table};
pub use scotopic_paillier::{files, limits, routes as paths};
pub use scotopic_protocol::remote::{Appliance, Key};
