//! Quadratic networks: the classifiers that functional encryption can evaluate.
//!
//! Class c scores the sum over k of `D[c][k] * (P x)[k]^2`, where x is a bias coordinate followed
//! by the sample's features. [`train`] fits a floating-point [`Network`] to a [`Dataset`], and
//! [`Network::quantise`] turns it into an integer [`Model`].

mod dataset;
mod error;
mod idx;
mod model;
mod model_file;
mod network;
mod reference;
mod train;

pub use dataset::Dataset;
pub use error::Error;
pub use model::{Evaluation, Input, Model};
pub use network::Network;
pub use reference::Reference;
pub use train::{Epoch, Training, train};
