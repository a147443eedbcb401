//! The host's side of encryption over the integers. None of it runs in constant time, and its integers are not wiped.

mod decrypt;
mod keygen;
pub mod rows;
pub mod text;

pub use decrypt::Decryptor;
pub use keygen::{KeyPair, generate};
pub use rand::rngs::OsRng;
pub use scotopic_integers::{Group, Variant, files, routes};

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error(transparent)]
    File(#[from] scotopic_protocol::Error),
    #[error("{0}")]
    Text(String),
    #[error("no prime was found: {0}")]
    Prime(String),
    #[error("the ciphertext was made for another key")]
    WrongKey,
    #[error("bit {0} of the ciphertext is damaged, or has too much noise")]
    Noise(usize),
}
