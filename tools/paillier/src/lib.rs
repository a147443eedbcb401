//! The host's side of wide modular arithmetic, Paillier, encrypted distances and multi-input inner products: keys,
//! files, the encoding of numbers, and the calls to an [`Appliance`]. `docs/paillier.md` is the manual.
//!
//! num-bigint neither runs in constant time nor wipes its memory.

mod appliance;
mod arithmetic;
mod array;
pub mod database;
mod describe;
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
pub mod wire;

pub use appliance::Appliance;
pub use arithmetic::{Calculator, Encoding, Randomness, common_shape};
pub use array::{Array, Decrypted};
pub use describe::describe;
pub use error::Error;
pub use keys::{DEFAULT_BITS, PrivateKey, PublicKey};
pub use num_bigint::{BigInt, BigUint};
pub use number::Number;
pub use plain::{Plain, read_table};
pub use scotopic_client::Key;

pub use scotopic_paillier::{files, limits, routes as paths};
