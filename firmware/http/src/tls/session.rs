//! One connection's records, between a socket and rustls.

use alloc::format;
use alloc::vec::Vec;

use rustls::server::UnbufferedServerConnection;
use rustls::unbuffered::{ConnectionState, EncodeError, EncryptError, InsufficientSizeError, UnbufferedStatus};
use scotopic_store::{Random, Wiped};

use crate::{Closed, Network};

/// Plaintext in one record.
const RECORD_BYTES: usize = 16 << 10;
/// Room for a whole record and the start of the next. It also limits a client's hello.
const INCOMING_BYTES: usize = 2 * RECORD_BYTES;
/// Of the first bytes, enough to hold the client's random value.
const MIXED_BYTES: usize = 128;
const NOT_TLS: &str = r#"{"error":{"code":"tls_required","message":"the appliance speaks only TLS: use https://"}}"#;

/// What to write once rustls has nothing more to do.
#[derive(Clone, Copy)]
enum Write<'a> {
    Nothing,
    Data(&'a [u8]),
    Close,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Output {
    Open,
    /// The socket is shut down once what is queued has gone.
    Ending,
    Ended,
}

pub struct Session {
    connection: UnbufferedServerConnection,
    /// Until the first bytes have come.
    random: Option<Random>,
    /// rustls decrypts in place, so this holds plaintext too.
    incoming: Wiped,
    plaintext: Wiped,
    outgoing: Vec<u8>,
    output: Output,
    peer_closed: bool,
    /// rustls must not be called again.
    broken: bool,
}

impl Session {
    pub fn new(connection: UnbufferedServerConnection, random: Random) -> Session {
        let buffer = || Wiped(Vec::with_capacity(INCOMING_BYTES));
        Session {
            connection,
            random: Some(random),
            incoming: buffer(),
            plaintext: buffer(),
            outgoing: Vec::new(),
            output: Output::Open,
            peer_closed: false,
            broken: false,
        }
    }

    pub fn receive<N: Network>(
        &mut self,
        network: &mut N,
        socket: &mut N::Socket,
        take: impl FnOnce(&[u8]) -> usize,
    ) -> Result<usize, Closed> {
        // A peer that sends only records without data must not keep the appliance here.
        if self.flush(network, socket)? && self.plaintext.0.is_empty() {
            if self.peer_closed {
                return Err(Closed);
            }
            if self.read(network, socket)? {
                self.process(Write::Nothing);
                self.flush(network, socket)?;
            }
        }
        if self.plaintext.0.is_empty() {
            return if self.peer_closed { Err(Closed) } else { Ok(0) };
        }
        let used = take(&self.plaintext.0);
        self.plaintext.discard(used);
        Ok(used)
    }

    pub fn withheld(&self) -> usize {
        self.incoming.0.len()
    }

    pub fn send<N: Network>(&mut self, network: &mut N, socket: &mut N::Socket, bytes: &[u8]) -> Result<usize, Closed> {
        if !self.flush(network, socket)? {
            return Ok(0);
        }
        let record = &bytes[..bytes.len().min(RECORD_BYTES)];
        let mut written = self.process(Write::Data(record));
        // A connection that is turned away has its reply ready before its handshake.
        if !written && self.flush(network, socket)? && self.read(network, socket)? {
            written = self.process(Write::Data(record));
        }
        self.flush(network, socket)?;
        match written {
            true => Ok(record.len()),
            false if self.broken || self.peer_closed => Err(Closed),
            false => Ok(0),
        }
    }

    pub fn shut_down<N: Network>(&mut self, network: &mut N, socket: &mut N::Socket) {
        if self.output == Output::Open {
            self.process(Write::Close);
            self.output = Output::Ending;
        }
        // The next read reports a broken connection.
        _ = self.flush(network, socket);
    }

    /// Says whether all has gone.
    fn flush<N: Network>(&mut self, network: &mut N, socket: &mut N::Socket) -> Result<bool, Closed> {
        while !self.outgoing.is_empty() {
            match network.send(socket, &self.outgoing)? {
                0 => return Ok(false),
                sent => drop(self.outgoing.drain(..sent)),
            }
        }
        if self.output == Output::Ending {
            network.shut_down(socket);
            self.output = Output::Ended;
        }
        Ok(true)
    }

    /// Takes what has arrived and fits, and says whether there was any.
    fn read<N: Network>(&mut self, network: &mut N, socket: &mut N::Socket) -> Result<bool, Closed> {
        if self.broken {
            // Closing on unread input would reset the connection before the peer has read why.
            return network.receive(socket, <[u8]>::len).map(|_| false);
        }
        let (before, incoming) = (self.incoming.0.len(), &mut self.incoming.0);
        // What is decrypted must fit beside the plaintext that is waiting.
        let limit = INCOMING_BYTES - self.plaintext.0.len();
        if before >= limit {
            return Err(Closed);
        }
        let mut append = |bytes: &[u8]| {
            let length = bytes.len().min(limit - incoming.len());
            incoming.extend_from_slice(&bytes[..length]);
            length
        };
        if network.receive(socket, &mut append)? == 0 {
            return Ok(false);
        }
        // A ring buffer gives its bytes in two parts. If the stream ends here, the next read says so.
        while network.receive(socket, &mut append).is_ok_and(|length| length > 0) {}
        if let Some(random) = self.random.take() {
            random.mix(&incoming[..incoming.len().min(MIXED_BYTES)]);
            if incoming[0].is_ascii_uppercase() {
                self.refuse_plain_http();
            }
        }
        Ok(true)
    }

    fn refuse_plain_http(&mut self) {
        let head = "HTTP/1.1 400 Bad Request\r\nContent-Type: application/json\r\nConnection: close";
        self.outgoing = format!("{head}\r\nContent-Length: {}\r\n\r\n{NOT_TLS}", NOT_TLS.len()).into();
        self.incoming.discard(self.incoming.0.len());
        (self.broken, self.output) = (true, Output::Ending);
    }

    /// Runs rustls until it waits, and says whether it then took `write`.
    fn process(&mut self, write: Write) -> bool {
        let mut failed = false;
        while !self.broken {
            let UnbufferedStatus { mut discard, state } = self.connection.process_tls_records(&mut self.incoming.0);
            let outcome = match state {
                Ok(ConnectionState::EncodeTlsData(mut data)) => {
                    append(&mut self.outgoing, |room| match data.encode(room) {
                        Err(EncodeError::InsufficientSize(size)) => Err(Some(size)),
                        other => other.map_err(|_| None),
                    });
                    // After a failure this was the alert.
                    self.broken = failed;
                    None
                }
                _ if failed => {
                    self.broken = true;
                    None
                }
                Ok(ConnectionState::ReadTraffic(mut traffic)) => {
                    while let Some(Ok(record)) = traffic.next_record() {
                        self.plaintext.0.extend_from_slice(record.payload);
                        discard += record.discard;
                    }
                    None
                }
                Ok(ConnectionState::TransmitTlsData(data)) => {
                    data.done();
                    None
                }
                Ok(ConnectionState::PeerClosed) => {
                    self.peer_closed = true;
                    None
                }
                Ok(ConnectionState::WriteTraffic(mut traffic)) => Some(append(&mut self.outgoing, |room| {
                    let written = match write {
                        Write::Nothing => Ok(0),
                        Write::Data(bytes) => traffic.encrypt(bytes, room),
                        Write::Close => traffic.queue_close_notify(room),
                    };
                    match written {
                        Err(EncryptError::InsufficientSize(size)) => Err(Some(size)),
                        other => other.map_err(|_| None),
                    }
                })),
                Ok(_) => Some(false),
                Err(_) => {
                    failed = true;
                    None
                }
            };
            self.incoming.discard(discard);
            if let Some(written) = outcome {
                return written;
            }
        }
        if self.output == Output::Open {
            self.output = Output::Ending;
        }
        false
    }
}

/// Lets `write` add to `outgoing`, given the room that it asks for. Says whether it succeeded.
fn append(
    outgoing: &mut Vec<u8>,
    mut write: impl FnMut(&mut [u8]) -> Result<usize, Option<InsufficientSizeError>>,
) -> bool {
    let start = outgoing.len();
    let mut written = write(&mut []);
    if let Err(Some(InsufficientSizeError { required_size })) = written {
        outgoing.resize(start + required_size, 0);
        written = write(&mut outgoing[start..]);
    }
    outgoing.truncate(start + written.unwrap_or(0));
    written.is_ok()
}
