//! The host's side of wide modular arithmetic, Paillier, encrypted distances and multi-input inner products: keys,
//! files, the encoding of numbers, and the calls to an [`Appliance`]. `docs/paillier.md` is the manual.
//!
//! Powers with a secret, and decryption, run in constant time. The rest is num-bigint's, which neither runs in constant
//! time nor wipes its memory.

mod arithmetic;
mod array;
pub mod database;
mod describe;
mod details;
pub mod distances;
mod error;
mod host;
mod host_file;
mod keys;
mod limbs;
pub mod mife;
pub mod modular;
mod names;
mod number;
mod packing;
mod pheutil;
mod plain;
mod primes;
mod product;
pub mod random;
pub mod routes;
mod secret;
mod square;
pub mod wire;

pub use arithmetic::{Calculator, Encoding, Randomness, common_shape};
pub use array::{Array, Decrypted};
pub use describe::describe;
pub use error::Error;
pub use keys::{DEFAULT_BITS, PrivateKey, PublicKey};
pub use num_bigint::{BigInt, BigUint};
pub use number::Number;
pub use packing::DEFAULT_SLOTS;
pub use plain::{Plain, read_table};
pub use scotopic_paillier::{files, limits, routes as paths};
pub use scotopic_protocol::remote::{Appliance, Key};
