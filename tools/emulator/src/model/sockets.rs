//! The host's TCP as the server's [`Network`].

use std::collections::HashMap;
use std::io::{self, ErrorKind, Read, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::ops::Range;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, RawFd};

use rustix::event::PollFlags;
use scotopic_http::{Closed, Network};

const BUFFER_BYTES: usize = 64 << 10;

struct Stream {
    tcp: TcpStream,
    buffer: Vec<u8>,
    unread: Range<usize>,
    /// What the server last tried to do.
    awaited: PollFlags,
}

pub struct Sockets {
    listener: TcpListener,
    streams: HashMap<RawFd, Stream>,
}

impl Sockets {
    pub fn new(listener: TcpListener) -> io::Result<Self> {
        listener.set_nonblocking(true)?;
        Ok(Self { listener, streams: HashMap::new() })
    }

    /// The events that would let the server go on.
    pub fn awaited(&self) -> impl Iterator<Item = (BorrowedFd<'_>, PollFlags)> {
        let streams = self.streams.values().map(|stream| (stream.tcp.as_fd(), stream.awaited));
        streams.chain([(self.listener.as_fd(), PollFlags::IN)])
    }

    fn stream(&mut self, socket: RawFd, awaited: PollFlags) -> Result<&mut Stream, Closed> {
        let stream = self.streams.get_mut(&socket).ok_or(Closed)?;
        stream.awaited = awaited;
        Ok(stream)
    }
}

fn nothing_yet(error: io::Error) -> Result<usize, Closed> {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted).then_some(0).ok_or(Closed)
}

impl Network for Sockets {
    type Socket = RawFd;

    fn accept(&mut self) -> Option<(RawFd, SocketAddr)> {
        let (tcp, peer) = self.listener.accept().ok()?;
        tcp.set_nonblocking(true).and_then(|()| tcp.set_nodelay(true)).ok()?;
        let (socket, buffer) = (tcp.as_raw_fd(), vec![0; BUFFER_BYTES]);
        self.streams.insert(socket, Stream { tcp, buffer, unread: 0..0, awaited: PollFlags::IN });
        Some((socket, peer))
    }

    fn receive(&mut self, socket: &mut RawFd, take: impl FnOnce(&[u8]) -> usize) -> Result<usize, Closed> {
        let stream = self.stream(*socket, PollFlags::IN)?;
        if stream.unread.is_empty() {
            stream.unread = match stream.tcp.read(&mut stream.buffer) {
                Ok(0) => return Err(Closed),
                Ok(length) => 0..length,
                Err(error) => return nothing_yet(error),
            };
        }
        let used = take(&stream.buffer[stream.unread.clone()]);
        stream.unread.start += used;
        Ok(used)
    }

    fn send(&mut self, socket: &mut RawFd, bytes: &[u8]) -> Result<usize, Closed> {
        self.stream(*socket, PollFlags::OUT)?.tcp.write(bytes).or_else(nothing_yet)
    }

    fn shut_down(&mut self, socket: &mut RawFd) {
        if let Ok(stream) = self.stream(*socket, PollFlags::IN) {
            // It fails only on a broken connection, which the next read reports.
            _ = stream.tcp.shutdown(Shutdown::Write);
        }
    }

    fn release(&mut self, socket: RawFd) {
        self.streams.remove(&socket);
    }
}
