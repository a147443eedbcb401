//! How a scheme describes itself to the service.

use alloc::boxed::Box;
use alloc::format;
use alloc::rc::Rc;
use alloc::string::String;
use alloc::vec::Vec;
use core::any::Any;
use core::str::FromStr;

use scotopic_protocol::admin::Operation;

use crate::{Blame, Bytes, Cores, Error, Pending};

pub struct Scheme {
    pub keys: &'static [KeyKind],
    pub routes: &'static [Route],
}

/// A file that `PUT /v1/keys/NAME` takes, and that a request may bring.
pub struct KeyKind {
    /// The [name](scotopic_protocol::named) in its header.
    pub name: &'static str,
    /// As [`Route::insecure`].
    pub insecure: bool,
    pub load: fn(Cores, Bytes) -> Pending<Key>,
}

/// A key in the form that requests use.
pub struct Key {
    pub value: Box<dyn Any>,
    /// The memory that it holds.
    pub bytes: usize,
    /// What `GET /v1/keys` shows of it.
    pub details: Vec<(&'static str, String)>,
}

/// `POST /v1/PATH`, which answers with a file.
pub struct Route {
    pub path: &'static str,
    /// The kind that its `key` parameter must name, if it has one.
    pub key: Option<&'static str>,
    /// Its other parameters; at most [`Options::MOST`].
    pub options: &'static [&'static str],
    /// What a client needs. It is asked before the body is read.
    pub grant: fn(&Options) -> Result<Operation, Error>,
    /// Whether an appliance refuses it, unless it was provisioned to allow schemes that are not secure.
    pub insecure: bool,
    pub body_bytes: usize,
    pub run: fn(Cores, Request) -> Pending<Vec<u8>>,
}

/// A [`KeyKind`] that is secure, from its name and the `async fn` that loads it.
#[macro_export]
macro_rules! key_kind {
    ($name:expr, $load:expr) => {
        $crate::KeyKind { name: $name, insecure: false, load: |cores, file| $crate::pending($load(cores, file)) }
    };
}

/// A [`Route`] that is secure and has no key and no options, from its path, the [`Operation`] that a client needs,
/// its most bytes of body, and its `async fn`.
#[macro_export]
macro_rules! route {
    ($path:expr, $grant:expr, $body_bytes:expr, $run:expr) => {
        $crate::Route {
            path: $path,
            key: None,
            options: &[],
            grant: |_| Ok($grant),
            insecure: false,
            body_bytes: $body_bytes,
            run: |cores, request| $crate::pending($run(cores, request)),
        }
    };
}

pub struct Request {
    pub key: Option<Rc<Key>>,
    pub options: Options,
    /// Without a key that it brought.
    pub body: Bytes,
}

impl Request {
    pub fn key<K: 'static>(&self) -> Result<&K, Error> {
        let key = self.key.as_ref().and_then(|key| key.value.downcast_ref());
        key.ok_or_else(|| Error::refused("wrong_key", "the route takes another kind of key"))
    }
}

/// The parameters that a request gave.
#[derive(Clone, Debug, Default)]
pub struct Options(pub Vec<(&'static str, String)>);

impl Options {
    pub const MOST: usize = 7;

    pub fn flag(&self, name: &str) -> Result<bool, Error> {
        Ok(self.parse(name, "true or false")?.unwrap_or(false))
    }

    pub fn number(&self, name: &str) -> Result<Option<usize>, Error> {
        Ok(self.parse::<u32>(name, "a whole number below 2^32")?.map(|number| number as usize))
    }

    /// `expected` says what a refusal asks for.
    pub fn parse<T: FromStr>(&self, name: &str, expected: &str) -> Result<Option<T>, Error> {
        let bad = |text| Error::new(Blame::Form, "bad_parameter", format!("{name} must be {expected}, not {text:?}"));
        let given = self.0.iter().find(|(given, _)| *given == name);
        given.map(|(_, text)| text.parse().map_err(|_| bad(text))).transpose()
    }
}
