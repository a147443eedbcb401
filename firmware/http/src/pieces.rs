//! Undoes TCP's cutting of a stream.
//!
//! A request is handled in pieces that depend on its bytes alone: its head, and then its body in
//! fixed lengths. So what it costs does not depend on how it arrived. A piece that comes whole is
//! used where it lies.

use scotopic_store::Wiped;

use super::{MAX_HEAD_BYTES, Refusal, Request};
use crate::chunks::Chunks;

const BODY_PIECE_BYTES: u64 = 32 << 10;

/// What comes next in a stream.
#[derive(Clone, Copy)]
pub enum Next {
    Head,
    Body { remaining: u64 },
}

/// The part of a piece that has come. It is wiped when dropped, since it may be a key's.
#[derive(Default)]
pub struct Partial(Wiped);

impl Partial {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// As [`gather`](Self::gather), for a body in chunks. Its last piece may be empty.
    pub fn gather_chunks(&mut self, chunks: &mut Chunks, input: &[u8]) -> Result<(usize, Option<&[u8]>), Refusal> {
        let (most, data) = (BODY_PIECE_BYTES as usize, &mut self.0.0);
        data.reserve_exact(most - data.len());
        let used = chunks.decode(input, data, most)?;
        Ok((used, (data.len() == most || chunks.have_ended()).then_some(data)))
    }

    /// Returns how much of `input` belongs to the next piece, and the piece if that completes it.
    pub fn gather<'a>(&'a mut self, next: Next, input: &'a [u8]) -> (usize, Option<&'a [u8]>) {
        let earlier = self.len();
        let most = match next {
            Next::Head => MAX_HEAD_BYTES,
            Next::Body { remaining } => remaining.min(BODY_PIECE_BYTES) as usize,
        };
        let length = |bytes: &[u8]| match next {
            // A head that is bound to be refused ends here.
            Next::Head => Request::parse(bytes).map_or(Some(bytes.len()), |head| head.map(|(_, length)| length)),
            Next::Body { .. } => (bytes.len() == most).then_some(most),
        };
        let input = &input[..input.len().min(most - earlier)];
        if earlier == 0
            && let Some(length) = length(input)
        {
            return (length, Some(&input[..length]));
        }
        self.0.0.reserve_exact(most - earlier);
        self.0.0.extend_from_slice(input);
        match length(&self.0) {
            Some(length) => (length.saturating_sub(earlier), Some(&self.0[..length])),
            None => (input.len(), None),
        }
    }
}
