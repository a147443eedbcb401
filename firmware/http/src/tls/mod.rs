//! TLS 1.3, as a [`Network`] that wraps another.

#![deny(clippy::unwrap_used, clippy::expect_used)]

pub mod certificate;
mod self_test;
mod session;

use alloc::boxed::Box;
use alloc::rc::Rc;
use alloc::sync::Arc;
use alloc::vec;
use alloc::vec::Vec;
use core::cell::RefCell;
use core::net::SocketAddr;
use core::time::Duration;

use rustls::ServerConfig;
use rustls::crypto::ring::kx_group::{SECP256R1, X25519};
use rustls::pki_types::{CertificateDer, PrivateKeyDer, UnixTime};
use rustls::server::{NoServerSessionStorage, UnbufferedServerConnection};
use rustls::time_provider::TimeProvider;
use scotopic_store::Random;
pub use self_test::self_test;
use session::Session;

use crate::{Closed, Network};

/// Why an identity cannot serve.
#[derive(Clone, Debug, thiserror::Error)]
#[error("the certificate or its private key is unusable: {0}")]
pub struct Error(rustls::Error);

/// Only tickets and clients' certificates need the date, and the appliance uses neither.
#[derive(Debug)]
struct NoCalendar;

impl TimeProvider for NoCalendar {
    fn current_time(&self) -> Option<UnixTime> {
        Some(UnixTime::since_unix_epoch(Duration::ZERO))
    }
}

/// A checked identity, ready to serve. Clones share it.
#[derive(Clone)]
pub struct Config(Rc<RefCell<Arc<ServerConfig>>>);

impl Config {
    /// It also checks that the key is the certificate's.
    pub fn new(certificates: &[Vec<u8>], private_key: &[u8]) -> Result<Config, Error> {
        let unreadable = |cause: &str| Error(rustls::Error::General(cause.into()));
        let key = PrivateKeyDer::try_from(private_key).map_err(unreadable)?.clone_key();
        let chain = certificates.iter().cloned().map(CertificateDer::from).collect();
        #[expect(deprecated, reason = "ring has no post-quantum key exchange, but it builds without an OS")]
        let mut provider = rustls::crypto::ring::default_provider();
        // rustls prefers P-384 whenever it is offered, and that holds the processor for as long as a whole image takes.
        provider.kx_groups = vec![X25519, SECP256R1];
        let mut config = ServerConfig::builder_with_details(Arc::new(provider), Arc::new(NoCalendar))
            .with_protocol_versions(&[&rustls::version::TLS13])
            .and_then(|builder| builder.with_no_client_auth().with_single_cert(chain, key))
            .map_err(Error)?;
        // Nothing outlasts a connection, so any appliance of a fleet can take the next.
        (config.send_tls13_tickets, config.session_storage) = (0, Arc::new(NoServerSessionStorage {}));
        config.alpn_protocols = vec![b"http/1.1".into(), b"http/1.0".into()];
        Ok(Config(Rc::new(Arc::new(config).into())))
    }

    /// For the connections that open from now on.
    pub fn replace(&self, new: Config) {
        self.0.swap(&new.0);
    }
}

pub struct Tls<N> {
    pub inner: N,
    config: Config,
    random: Random,
}

pub struct Socket<S> {
    inner: S,
    session: Box<Session>,
}

impl<N: Network> Tls<N> {
    /// Each client's first bytes are mixed into `random`, which on a board feeds the handshake.
    pub fn new(inner: N, config: Config, random: Random) -> Self {
        Self { inner, config, random }
    }
}

impl<N: Network> Network for Tls<N> {
    type Socket = Socket<N::Socket>;

    fn accept(&mut self) -> Option<(Self::Socket, SocketAddr)> {
        let (inner, peer) = self.inner.accept()?;
        let Ok(connection) = UnbufferedServerConnection::new(self.config.0.borrow().clone()) else {
            self.inner.release(inner);
            return None;
        };
        Some((Socket { inner, session: Box::new(Session::new(connection, self.random.clone())) }, peer))
    }

    fn receive(&mut self, socket: &mut Self::Socket, take: impl FnOnce(&[u8]) -> usize) -> Result<usize, Closed> {
        socket.session.receive(&mut self.inner, &mut socket.inner, take)
    }

    fn withheld(&self, socket: &Self::Socket) -> usize {
        socket.session.withheld()
    }

    fn send(&mut self, socket: &mut Self::Socket, bytes: &[u8]) -> Result<usize, Closed> {
        socket.session.send(&mut self.inner, &mut socket.inner, bytes)
    }

    fn shut_down(&mut self, socket: &mut Self::Socket) {
        socket.session.shut_down(&mut self.inner, &mut socket.inner);
    }

    fn release(&mut self, mut socket: Self::Socket) {
        self.shut_down(&mut socket);
        self.inner.release(socket.inner);
    }
}
