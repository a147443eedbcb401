//! The files that must never leave the host, whichever call they are given to.

use scotopic_protocol::{Kind, file, named};

use crate::Error;

/// A scheme names each such format with one of these endings.
const ENDINGS: [&str; 2] = ["-master-key", "-secret-key"];

/// Refuses a body that holds one. The appliance would refuse it too, but only after it had seen it.
pub fn check(mut body: &[u8]) -> Result<(), Error> {
    while let Ok((kind, file, rest)) = file::split(body) {
        if kind == Kind::MasterKey {
            return Err(Error::Withheld { kind: kind.to_string() });
        }
        let name = named::header(file).ok().flatten().map(|header| header.curve);
        if let Some(name) = name.filter(|name| ENDINGS.iter().any(|ending| name.ends_with(ending))) {
            return Err(Error::Withheld { kind: name.into() });
        }
        body = rest;
    }
    Ok(())
}

/// A key in another program's form is of no use to an appliance, and nothing shows whether it is a secret one.
pub fn own_key(key: &[u8]) -> Result<&[u8], Error> {
    if key.starts_with(&file::MAGIC) { Ok(key) } else { Err(Error::Withheld { kind: "foreign key".into() }) }
}
