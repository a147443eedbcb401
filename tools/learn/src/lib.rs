//! The models that functional encryption can evaluate.
//!
//! In a quadratic network, class c scores the sum over k of `D[c][k] * (P x)[k]^2`, where x is a bias coordinate followed
//! by the sample's features. [`train`] fits a floating-point [`Network`] to a [`Dataset`], and
//! [`Network::quantise`] turns it into an integer [`Model`]; [`Quantisation`] trains on under rounding,
//! at the coarsest precision that suits the data. A [`Polynomial`] from elsewhere, or from
//! [`Measurements::regress`], becomes a model with a quadratic [`Form`] for each score. [`Model::issue`] makes the keys.

mod adam;
mod bound;
mod cells;
mod classes;
mod column;
mod dataset;
mod encryptor;
mod error;
mod form;
mod grid;
mod ground;
mod import;
mod input;
mod keys;
mod model;
mod model_file;
mod network;
mod output;
mod penalty;
mod polynomial;
mod quantise;
mod ranges;
mod read;
mod reference;
mod regression;
mod samples;
mod schema;
mod train;
mod tune;

pub use cells::Cells;
pub use column::Column;
pub use dataset::Dataset;
pub use encryptor::Encryptor;
pub use error::Error;
pub use form::Form;
pub use ground::Ground;
pub use import::Layer;
pub use input::Input;
pub use keys::{Authority, Issued, Keygen};
pub use model::{Evaluation, Model};
pub use network::Network;
pub use output::{Answer, Labels, Link, Output, Task};
pub use polynomial::Polynomial;
pub use quantise::{Quantisation, Quantised};
pub use read::MAX_FILE_BYTES;
pub use reference::Reference;
pub use regression::{Fit, Measurements};
pub use samples::{Reading, Samples};
pub use schema::Schema;
pub use train::{Epoch, Training, train};
