//! A client that controls each byte that it sends, inside TLS.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{SocketAddr, TcpStream};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName};
use rustls::{ClientConfig, ClientConnection, RootCertStore, StreamOwned};
use scotopic_client::{Access, Client};
use scotopic_emulator::Appliance;

use crate::{Answer, head};

/// An appliance to connect to.
#[derive(Clone)]
pub struct Target {
    pub address: SocketAddr,
    pub access: Access,
}

impl Target {
    pub fn of(appliance: &Appliance) -> Target {
        Target { address: appliance.address(), access: appliance.access().clone() }
    }

    pub fn with_token(&self, token: Option<&str>) -> Target {
        let access = Access { token: token.map(|token| token.parse().unwrap()), ..self.access.clone() };
        Target { access, ..*self }
    }

    pub fn token(&self) -> Option<&str> {
        self.access.token.as_ref().map(|token| token.as_str())
    }

    pub fn client(&self) -> Client {
        Client::new(&self.address.to_string(), &self.access).unwrap()
    }

    pub fn connect(&self) -> Wire {
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(CertificateDer::pem_slice_iter(self.access.certificates.as_bytes()).flatten());
        #[expect(deprecated, reason = "the appliance has no post-quantum key exchange either")]
        let builder = ClientConfig::builder_with_provider(rustls::crypto::ring::default_provider().into());
        let config = builder.with_safe_default_protocol_versions().unwrap().with_root_certificates(roots);
        let name = ServerName::from(self.address.ip());
        let connection = ClientConnection::new(Arc::new(config.with_no_client_auth()), name).unwrap();
        let tcp = TcpStream::connect(self.address).unwrap();
        let patience = Some(Duration::from_secs(300));
        tcp.set_read_timeout(patience).and(tcp.set_write_timeout(patience)).and(tcp.set_nodelay(true)).unwrap();
        Wire { stream: BufReader::new(StreamOwned::new(connection, tcp)), token: self.token().map(String::from) }
    }

    /// Makes one request on a connection of its own.
    #[track_caller]
    pub fn call(&self, request: &str, body: &[u8]) -> Answer {
        self.connect().call(request, body)
    }
}

pub struct Wire {
    stream: BufReader<StreamOwned<ClientConnection, TcpStream>>,
    pub token: Option<String>,
}

impl Wire {
    pub fn tcp(&self) -> &TcpStream {
        &self.stream.get_ref().sock
    }

    pub fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.stream.get_mut().write_all(bytes).and_then(|()| self.stream.get_mut().flush())
    }

    /// A request that claims a body of `length` bytes.
    pub fn request(&self, request: &str, length: usize, body: &[u8]) -> Vec<u8> {
        [head(self.token.as_deref(), request, length).as_bytes(), body].concat()
    }

    #[track_caller]
    pub fn send(&mut self, request: &str, length: usize, body: &[u8]) {
        self.write(&self.request(request, length, body)).unwrap();
    }

    /// Sends a request in records of `segment` bytes, with a pause after each.
    #[track_caller]
    pub fn call_in_segments(&mut self, request: &str, body: &[u8], segment: usize) -> Answer {
        for bytes in self.request(request, body.len(), body).chunks(segment) {
            self.write(bytes).unwrap();
            thread::sleep(Duration::from_millis(2));
        }
        self.reply()
    }

    pub fn try_reply(&mut self) -> io::Result<Answer> {
        Answer::read(&mut self.stream)
    }

    #[track_caller]
    pub fn reply(&mut self) -> Answer {
        self.try_reply().unwrap()
    }

    #[track_caller]
    pub fn call(&mut self, request: &str, body: &[u8]) -> Answer {
        self.send(request, body.len(), body);
        self.reply()
    }

    /// Whether the appliance has ended TLS in good order.
    pub fn is_closed(&mut self) -> bool {
        self.stream.fill_buf().unwrap().is_empty()
    }
}
