//! What the tests and the fuzz targets share. Everything here panics on a surprise.

mod answer;
pub mod direct;
mod rigged;
mod sample;
mod wire;

pub use answer::{Answer, head, metric};
pub use direct::Direct;
pub use rigged::Controls;
pub use sample::{Sample, rng, table_file};
pub use wire::{Target, Wire};
