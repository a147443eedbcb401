//! Sums of long integers, a chunk at a time. A span is a chunk and its tail.

use scotopic_isa::Width;

pub use crate::layout::sums::*;
use crate::{CHUNK_DIGITS, PRIMES, span_words, tail_words};

/// The integer one.
pub const ONE: usize = 1;
/// Room for a tail, or for a factor as long.
pub const SHORT: usize = SPAN + span_words(Width::W256) + tail_words(Width::W256);
/// Each has room for a chunk, or for its residues.
pub const OPERANDS: [usize; PRIMES] = [512, 512 + CHUNK_DIGITS];
