//! Quadratic networks: the classifiers that functional encryption can evaluate.
//!
//! Class c scores the sum over k of `D[c][k] * (P x)[k]^2`, where x is a bias coordinate followed
//! by the sample's features. [`train`] fits a floating-point [`Network`] to a [`Dataset`], and
//! [`Network::quantise`] turns it into an integer [`Model`]; [`Quantisation`] does both, with bounds that
//! suit the data. [`Model::issue`] makes its keys.

mod classes;
mod dataset;
mod error;
mod ground;
mod import;
mod input;
mod keys;
mod model;
mod model_file;
mod network;
mod quantise;
mod ranges;
mod read;
mod reference;
mod samples;
mod schema;
mod train;

pub use dataset::Dataset;
pub use error::Error;
pub use ground::Ground;
pub use import::Layer;
pub use input::Input;
pub use keys::{Authority, Encryptor, Issued};
pub use model::{Evaluation, Model};
pub use network::Network;
pub use quantise::{Quantisation, Quantised};
pub use read::MAX_FILE_BYTES;
pub use reference::Reference;
pub use samples::{Reading, Samples};
pub use schema::Schema;
pub use train::{Epoch, Training, train};
