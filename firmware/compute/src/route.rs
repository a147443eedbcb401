//! A row of the table of routes.

use alloc::rc::Rc;
use alloc::vec::Vec;
use core::any::Any;

use scotopic_http::{Parameters, Reply};
use scotopic_protocol::admin::{Operation, Role};

use crate::{Bytes, Call, Cores, Error, Key, Pending};

/// Everything here is checked before the body is read.
pub struct Route {
    pub method: &'static str,
    /// Below `/v1/`. It may end in a parameter such as `{name}`.
    pub path: &'static str,
    /// The kind that its `key` parameter must name, if it has one.
    pub key: Option<&'static str>,
    /// The other parameters of its query.
    pub parameters: &'static [&'static str],
    pub access: Access,
    /// Whether an appliance refuses it, unless it was provisioned to allow schemes that are not secure.
    pub insecure: bool,
    /// Whether its handler answers at once and without the cores, so that it need not wait for them.
    pub is_light: bool,
    pub body_bytes: usize,
    pub body: Body,
    pub handler: Handler,
}

/// Who may call a route. An administrator may call any that takes a token.
#[derive(Clone, Copy)]
pub enum Access {
    /// It takes no token.
    Anyone,
    /// It takes no token, and only a locked appliance serves it.
    WhileLocked,
    Role(Role),
    /// A client that was granted this operation, and each name in the parameters `key`, `keys` and `set`.
    Grant(fn(&Parameters) -> Result<Operation, Error>),
}

impl Access {
    pub const ADMINISTRATOR: Access = Access::Role(Role::Administrator);
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Body {
    /// Gathered before the handler starts, and wiped afterwards.
    Secret,
    /// The same, but wiped only if it brings a key.
    Public,
    /// As [`Public`](Self::Public), but the handler may start while it arrives. It is [`Call::inflow`].
    Arriving,
    /// The handler starts at once, and reads it with [`Call::next_piece`].
    Streamed,
}

#[derive(Clone, Copy)]
pub enum Handler {
    Reply(fn(Call) -> Pending<Reply>),
    /// It takes files and answers with one. The appliance finds or loads its key.
    File(fn(Cores, Request) -> Pending<Vec<u8>>),
}

/// What a [`Handler::File`] is given.
pub struct Request {
    pub key: Option<Rc<Key>>,
    pub parameters: Parameters,
    /// Without a key that it brought.
    pub body: Bytes,
}

impl Request {
    /// With no parameters.
    pub fn new(key: Option<Rc<Key>>, body: Vec<u8>) -> Request {
        Request { key, parameters: Parameters::default(), body: body.into() }
    }

    pub fn key<K: Any>(&self) -> Result<&K, Error> {
        self.key.as_ref().ok_or_else(|| Error::bad_parameter("the route needs a key"))?.value()
    }
}

impl Route {
    /// A secure one, with no parameters.
    pub const fn new(
        method: &'static str,
        path: &'static str,
        access: Access,
        body_bytes: usize,
        handler: Handler,
    ) -> Route {
        let body = Body::Secret;
        Route {
            method,
            path,
            key: None,
            parameters: &[],
            access,
            insecure: false,
            is_light: false,
            body_bytes,
            body,
            handler,
        }
    }

    pub const fn light(self) -> Route {
        Route { is_light: true, ..self }
    }

    pub const fn taking(self, parameters: &'static [&'static str]) -> Route {
        Route { parameters, ..self }
    }
}

/// A [`Route`] from its method, path, [`Access`], most bytes of body, and `async fn(Call) -> Result<Reply, Error>`.
#[macro_export]
macro_rules! route {
    ($method:literal, $path:expr, $access:expr, $body_bytes:expr, $run:expr) => {
        $crate::Route::new(
            $method,
            $path,
            $access,
            $body_bytes,
            $crate::Handler::Reply(|call| $crate::pending($run(call))),
        )
    };
}

/// A [`Route`] for POST from its path, the [`Operation`] that a client needs, its most bytes of body, and its
/// `async fn(Cores, Request) -> Result<Vec<u8>, Error>`.
#[macro_export]
macro_rules! file_route {
    ($path:expr, $grant:expr, $body_bytes:expr, $run:expr) => {
        $crate::Route::new(
            "POST",
            $path,
            $crate::Access::Grant(|_| Ok($grant)),
            $body_bytes,
            $crate::Handler::File(|cores, request| $crate::pending($run(cores, request))),
        )
    };
}
