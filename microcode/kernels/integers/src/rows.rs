//! CNT's sum of rows times multipliers. The rows are generated as they are used.
//!
//! A generator steps from g to (g² + s) / 2^[`STEP_BITS`] modulo 2^256 - [`DEFICIT`], where s is its row's seed. Each
//! step gives a digit in base 2^256. Stored keys depend on this, so it is the same at every width.

use scotopic_isa::Width;

pub use crate::layout::rows::*;
use crate::span_words;

/// Generators start afresh this often, so that cores can share a row.
pub const SEGMENT_BITS: usize = 36 * STRIP_BITS;

// Where callers keep their other arguments.
pub const WINDOW: usize = GENERATORS + BAND;
pub const START: usize = WINDOW + window_words(Width::W256);
pub const SPAN: usize = START + 1;
pub const COLUMNS: usize = SPAN + span_words(Width::W256);
