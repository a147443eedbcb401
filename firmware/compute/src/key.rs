//! Keys in the form that requests use.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::String;
use core::any::Any;

use scotopic_http::Status;
use scotopic_isa::boards::Chip;
use scotopic_protocol::SetupId;
use scotopic_protocol::api::KeyInfo;

use crate::{Bytes, Cores, Error, Pending};

/// A file that `PUT /v1/keys/NAME` takes, and that a request may bring.
pub struct KeyKind {
    /// As [`scotopic_protocol::api::key_kind`] gives it.
    pub name: &'static str,
    /// Whether an appliance refuses it, unless it was provisioned to allow schemes that are not secure.
    pub insecure: bool,
    pub load: fn(Cores, Bytes) -> Pending<Key>,
}

/// A [`KeyKind`] that is secure, from its name and the `async fn` that loads it.
#[macro_export]
macro_rules! key_kind {
    ($name:expr, $load:expr) => {
        $crate::KeyKind { name: $name, insecure: false, load: |cores, file| $crate::pending($load(cores, file)) }
    };
}

pub struct Key {
    value: Box<dyn Any>,
    /// The memory that it holds.
    pub bytes: usize,
    /// What `GET /v1/keys` shows of it. The appliance fills in its name, its kind and its set-up.
    pub info: KeyInfo,
}

impl Key {
    pub fn new(value: impl Any, bytes: usize, details: impl IntoIterator<Item = (&'static str, String)>) -> Key {
        let details = details.into_iter().map(|(name, value)| (name.into(), value)).collect();
        Key { value: Box::new(value), bytes, info: KeyInfo { details, ..KeyInfo::of_kind("", "", SetupId::UNKNOWN) } }
    }

    pub fn value<K: Any>(&self) -> Result<&K, Error> {
        self.value
            .downcast_ref()
            .ok_or_else(|| Error::unprocessable("wrong_key", "the route takes another kind of key"))
    }
}

/// Refuses keys that hold `bytes` of memory together, if that is too much.
pub fn check_key_memory(chip: &Chip, bytes: usize) -> Result<(), Error> {
    if bytes <= chip.limits.keys {
        return Ok(());
    }
    let message = format!("the keys need {bytes} bytes of memory, and the limit is {}", chip.limits.keys);
    Err(Error::new(Status::INSUFFICIENT_STORAGE, "out_of_memory", message))
}
