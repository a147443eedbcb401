//! Our field in the library's files. They name neither their set-up nor their parameters, so we add the start of one of
//! the appliance's files. The library skips it, as Protocol Buffers has a reader do with any field that it does not know.

use prost::Message;
use scotopic_protocol::SetupId;
use zeroize::Zeroizing;

use super::Context;
use crate::error::foreign;
use crate::{Contents, Error, Kind, Label};

#[derive(Message)]
struct Stamp {
    #[prost(bytes = "vec", optional, tag = "1000")]
    head: Option<Vec<u8>>,
}

/// The library's message with our field. That comes first, so a file that is cut short cannot just lose it.
pub(super) fn write(label: Label, contents: Option<Contents>, message: &[u8]) -> Result<Vec<u8>, Error> {
    if !label.setup.is_known() && contents.is_none() {
        return Ok(message.into());
    }
    let stamp = Stamp { head: Some(label.write_with(contents, &[])?) };
    Ok([&stamp.encode_to_vec(), message].concat())
}

/// As [`write`], wiping both.
pub(super) fn write_secret(label: Label, message: Vec<u8>) -> Result<Zeroizing<Vec<u8>>, Error> {
    write(label, None, &Zeroizing::new(message)).map(Zeroizing::new)
}

/// What a file in the library's form says of itself, if we wrote it.
pub(crate) fn read(bytes: &[u8]) -> Result<Option<(Label, Option<Contents>)>, Error> {
    let Ok(Stamp { head: Some(head) }) = Stamp::decode(bytes) else { return Ok(None) };
    let kind = Kind::of(&head).ok_or_else(|| foreign("a file", "the field that names its set-up is damaged"))?;
    Ok(Some(Label::parse_alone(&head, kind)?))
}

impl Context {
    /// The parameters that one of our files in the library's form states.
    pub fn of_file(bytes: &[u8]) -> Result<Context, Error> {
        let lack = || Error::Values("the file does not state its parameters, so they must be given".into());
        Context::new(read(bytes)?.ok_or_else(lack)?.0.parameters)
    }

    /// The label and the contents of a file in the library's form, which must be of this kind and these parameters.
    pub(super) fn stamp(
        &self,
        what: &'static str,
        bytes: &[u8],
        kind: Kind,
    ) -> Result<(Label, Option<Contents>), Error> {
        let expected = self.label(kind, SetupId::UNKNOWN);
        let (label, contents) = read(bytes)?.unwrap_or((expected, None));
        if label.kind != kind {
            return Err(Error::Values(format!("not {what}: this is a {} file", label.kind.name())));
        }
        label.check_match(&expected, ["this file", "the file of parameters"])?;
        Ok((label, contents))
    }

    pub(super) fn label(&self, kind: Kind, setup: SetupId) -> Label {
        Label { kind, setup, parameters: self.parameters }
    }
}
