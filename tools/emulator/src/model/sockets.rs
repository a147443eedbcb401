//! The host's TCP as the server's [`Network`].

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, RawFd};

use rustix::event::PollFlags;
use scotopic_appliance::http::{Closed, Network};

const BUFFER_BYTES: usize = 256 << 10;

struct Stream {
    reader: BufReader<TcpStream>,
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
        let streams = self.streams.values().map(|stream| (stream.reader.get_ref().as_fd(), stream.awaited));
        streams.chain([(self.listener.as_fd(), PollFlags::IN)])
    }

    fn stream(&mut self, socket: RawFd, awaited: PollFlags) -> Result<&mut BufReader<TcpStream>, Closed> {
        let stream = self.streams.get_mut(&socket).ok_or(Closed)?;
        stream.awaited = awaited;
        Ok(&mut stream.reader)
    }
}

fn nothing_yet(error: io::Error) -> Result<usize, Closed> {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted).then_some(0).ok_or(Closed)
}

impl Network for Sockets {
    type Socket = RawFd;

    fn accept(&mut self) -> Option<RawFd> {
        let (stream, _) = self.listener.accept().ok()?;
        stream.set_nonblocking(true).and_then(|()| stream.set_nodelay(true)).ok()?;
        let socket = stream.as_raw_fd();
        self.streams
            .insert(socket, Stream { reader: BufReader::with_capacity(BUFFER_BYTES, stream), awaited: PollFlags::IN });
        Some(socket)
    }

    fn receive(&mut self, socket: &mut RawFd, take: impl FnOnce(&[u8]) -> usize) -> Result<usize, Closed> {
        let reader = self.stream(*socket, PollFlags::IN)?;
        let used = match reader.fill_buf() {
            Ok([]) => return Err(Closed),
            Ok(bytes) => take(bytes),
            Err(error) => return nothing_yet(error),
        };
        reader.consume(used);
        Ok(used)
    }

    fn send(&mut self, socket: &mut RawFd, bytes: &[u8]) -> Result<usize, Closed> {
        self.stream(*socket, PollFlags::OUT)?.get_mut().write(bytes).or_else(nothing_yet)
    }

    fn shut_down(&mut self, socket: &mut RawFd) {
        if let Ok(reader) = self.stream(*socket, PollFlags::IN) {
            // It fails only on a broken connection, which the next read reports.
            _ = reader.get_ref().shutdown(Shutdown::Write);
        }
    }

    fn release(&mut self, socket: RawFd) {
        self.streams.remove(&socket);
    }
}
