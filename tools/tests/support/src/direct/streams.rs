//! A network of byte queues.

use std::collections::VecDeque;
use std::net::{IpAddr, SocketAddr};

use scotopic_http::{Closed, Network};

#[derive(Default)]
pub struct Stream {
    pub input: VecDeque<u8>,
    pub output: Vec<u8>,
    pub gone: bool,
    pub released: bool,
}

#[derive(Default)]
pub struct Streams {
    pub all: Vec<Stream>,
    pub waiting: VecDeque<(usize, IpAddr)>,
}

impl Network for Streams {
    type Socket = usize;

    fn accept(&mut self) -> Option<(usize, SocketAddr)> {
        self.waiting.pop_front().map(|(socket, peer)| (socket, (peer, 0).into()))
    }

    fn receive(&mut self, socket: &mut usize, take: impl FnOnce(&[u8]) -> usize) -> Result<usize, Closed> {
        let Stream { input, gone, .. } = &mut self.all[*socket];
        if input.is_empty() {
            return if *gone { Err(Closed) } else { Ok(0) };
        }
        let used = take(input.as_slices().0);
        Ok(input.drain(..used).len())
    }

    fn send(&mut self, socket: &mut usize, bytes: &[u8]) -> Result<usize, Closed> {
        self.all[*socket].output.extend(bytes);
        Ok(bytes.len())
    }

    fn shut_down(&mut self, _: &mut usize) {}

    fn release(&mut self, socket: usize) {
        (self.all[socket].input, self.all[socket].released) = (VecDeque::new(), true);
    }
}
