//! The files of a request.

use scotopic_compute::{Cores, Error};
use scotopic_protocol::file;

use crate::contents::{Contents, Operation};
use crate::files::{File, Kind, Label};
use crate::prepared::COMMAND_BYTES;

/// A request holds two operands and a result in words, at worst four times as long as their files, and its reply twice.
const COPIES: usize = 14;

/// A body of one file. It also claims the request's memory.
pub fn single<'a>(cores: &Cores, body: &'a [u8], kind: Kind) -> Result<File<'a>, Error> {
    let file = File::parse(body, kind)?;
    cores.reserve(COPIES * body.len() + COMMAND_BYTES).map(|()| file)
}

/// A body of two files that belong together.
pub fn pair<'a>(cores: &Cores, body: &'a [u8], kind: Kind) -> Result<[File<'a>; 2], Error> {
    let (_, first, second) = file::split(body)?;
    let first = single(cores, first, kind)?;
    if second.is_empty() {
        return Err(Error::malformed("the route takes two operands, and the body has one"));
    }
    let second = File::parse(second, kind)?;
    first.label.check_match(&second.label, ["the first operand", "the second"]).map(|()| [first, second])
}

/// What the file of an operation's result says. It refuses operands whose result might wrap.
pub fn result(operation: Operation, [a, b]: &[File; 2]) -> Result<(Label, Option<Contents>), Error> {
    Ok((a.label.joined(&b.label), operation.contents([a.contents, b.contents], &a.label.parameters)?))
}
