//! A request's body, as far as the appliance gathers it.

use alloc::format;
use alloc::rc::Rc;
use alloc::vec::Vec;

use scotopic_compute::{Body, Inflow, Route};
use scotopic_http::{Budget, Refusal, Share, Status};
use scotopic_store::Wiped;

use crate::limits::MAX_JSON_BYTES;

pub struct Gathered {
    /// All of it that is not streamed. One in chunks gets here only at its end.
    pub inflow: Rc<Inflow>,
    pub length: u64,
    pub is_whole: bool,
    /// While its length is unknown.
    pieces: Option<Vec<(Wiped, Option<Share>)>>,
    limit: u64,
    is_secret: bool,
    memory: Budget,
}

/// A small body is free, so that large ones cannot shut it out.
fn take(memory: &Budget, whole: u64, bytes: usize) -> Result<Option<Share>, Refusal> {
    let take = || memory.take(bytes).ok_or_else(|| memory.refusal("body", whole as usize));
    (whole > MAX_JSON_BYTES as u64).then(take).transpose()
}

fn check_length(length: u64, limit: u64, words: &str) -> Result<(), Refusal> {
    if length <= limit {
        return Ok(());
    }
    let message = format!("the body has {words}{length} bytes, and this route takes at most {limit}");
    Err(Refusal::new(Status::CONTENT_TOO_LARGE, "body_too_large", message))
}

impl Gathered {
    /// `stated` is its length, unless it comes in chunks.
    pub fn new(route: &Route, stated: Option<u64>, is_secret: bool, memory: Budget) -> Result<Gathered, Refusal> {
        let (length, limit) = (stated.unwrap_or(0), route.body_bytes as u64);
        check_length(length, limit, "")?;
        let kept = match (route.body, stated) {
            (Body::Streamed, None) => {
                let message = "this route must know its body's size first: send a Content-Length";
                return Err(Refusal::new(Status::LENGTH_REQUIRED, "length_required", message));
            }
            (Body::Streamed, _) => 0,
            _ => length,
        };
        let inflow = Inflow::new(kept as usize, is_secret, take(&memory, kept, kept as usize)?)?.into();
        let pieces = stated.is_none().then(Vec::new);
        Ok(Gathered { inflow, length, is_whole: stated == Some(0), pieces, limit, is_secret, memory })
    }

    pub fn append(&mut self, bytes: &[u8], is_last: bool) -> Result<(), Refusal> {
        self.is_whole = is_last;
        let Some(pieces) = &mut self.pieces else {
            self.inflow.append(bytes);
            return Ok(());
        };
        self.length += bytes.len() as u64;
        check_length(self.length, self.limit, "at least ")?;
        let share = take(&self.memory, self.length, bytes.len())?;
        pieces.push((Wiped(bytes.into()), share));
        if is_last {
            let length = self.length as usize;
            self.inflow = Inflow::new(length, self.is_secret, take(&self.memory, self.length, length)?)?.into();
            pieces.drain(..).for_each(|(piece, _)| self.inflow.append(&piece));
        }
        Ok(())
    }
}
