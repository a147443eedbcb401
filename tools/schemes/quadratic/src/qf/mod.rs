//! Functional encryption for quadratic functions, by Dufour Sans, Gay and Pointcheval (2018).
//!
//! A ciphertext hides vectors x and y. The key for a matrix F reveals the sum of
//! `F[i][j] * x[i] * y[j]`.
//!
//! ```
//! use scotopic_schemes::qf::{Bounds, Function, MasterKey};
//! use scotopic_schemes::{Curve, oracle};
//!
//! let master = MasterKey::generate(Curve::default(), 2, Bounds { x: 10, y: 10 })?;
//! let ciphertext = master.public_key().encrypt(&[3, -4], &[5, 6])?;
//! let key = master.function_key(&Function::diagonal(&[2, 1])?, None)?;
//! assert!(oracle::decrypts_to(&key, &ciphertext, 2 * 3 * 5 - 4 * 6)?);
//! # Ok::<(), scotopic_schemes::Error>(())
//! ```

mod exposure;
mod files;
mod function;
mod json;
mod key_options;
mod key_set;
mod master_key;
mod matrix;
mod projection;
mod public_key;
mod setup;

pub use exposure::exposure;
pub use files::{Ciphertext, File, FunctionKey};
pub use function::Function;
pub use key_options::KeyOptions;
pub use key_set::KeySet;
pub use master_key::MasterKey;
pub use matrix::Matrix;
pub use projection::Projection;
pub use public_key::PublicKey;
pub use setup::Bounds;
