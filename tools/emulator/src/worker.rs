//! The thread that runs an engine, and the two ends of the line to it.

use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::net::SocketAddr;
use std::os::fd::{AsFd, BorrowedFd};
use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;

use crate::{Disturbance, Error};

/// How long a drop waits for the thread. The model engine cannot stop within a request.
const STOP_WAIT: Duration = Duration::from_secs(5);
const STACK_BYTES: usize = 8 << 20;

/// The engine's end.
pub struct Owner {
    ready: Sender<SocketAddr>,
    /// Carries disturbances, and ends when the worker is dropped.
    line: PipeReader,
}

/// What ended a wait.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wake {
    Event,
    Timeout,
    Disturb(Disturbance),
    Stop,
}

impl Owner {
    pub fn announce(&self, address: SocketAddr) {
        // The receiver is gone only if the owner is, which `wait` then reports.
        _ = self.ready.send(address);
    }

    /// Sleeps until one of `events` happens, the time is up, or the owner wants the engine to stop.
    pub fn wait<'a>(
        &'a self,
        events: impl IntoIterator<Item = (BorrowedFd<'a>, PollFlags)>,
        timeout: Option<Duration>,
    ) -> Result<Wake, Error> {
        let all = [(self.line.as_fd(), PollFlags::IN)].into_iter().chain(events);
        let mut all: Vec<_> = all.map(|(fd, flags)| PollFd::from_borrowed_fd(fd, flags)).collect();
        let timeout = timeout.and_then(|timeout| Timespec::try_from(timeout).ok());
        loop {
            return match poll(&mut all, timeout.as_ref()) {
                Err(Errno::INTR) => continue,
                Err(error) => Err(Error::while_trying("wait for input")(error)),
                Ok(0) => Ok(Wake::Timeout),
                Ok(_) if all[0].revents().is_empty() => Ok(Wake::Event),
                Ok(_) => {
                    let mut index = [0];
                    let read = (&self.line).read_exact(&mut index);
                    Ok(read.map_or(Wake::Stop, |()| Wake::Disturb(Disturbance::ALL[usize::from(index[0])])))
                }
            };
        }
    }
}

/// The owner's end. Dropping it stops the engine.
#[derive(Debug)]
pub struct Worker {
    line: Option<PipeWriter>,
    ending: Arc<(Mutex<Option<Error>>, Condvar)>,
}

impl Worker {
    /// Runs `engine` on a thread, and waits until it announces its address or fails.
    pub fn start(
        engine: impl FnOnce(&Owner) -> Result<(), Error> + Send + 'static,
    ) -> Result<(Worker, SocketAddr), Error> {
        let (reader, writer) = io::pipe().map_err(Error::while_trying("make a pipe"))?;
        let (ready, address) = mpsc::channel();
        let worker = Worker { line: Some(writer), ending: Arc::default() };
        let ending = Arc::clone(&worker.ending);
        let body = move || {
            let owner = Owner { ready, line: reader };
            let reason = match panic::catch_unwind(AssertUnwindSafe(|| engine(&owner))) {
                Ok(Err(error)) => error,
                Ok(Ok(())) => Error::Stopped("it was told to".into()),
                Err(_) => Error::Stopped("its thread panicked".into()),
            };
            *ending.0.lock().unwrap_or_else(PoisonError::into_inner) = Some(reason);
            ending.1.notify_all();
        };
        let thread = thread::Builder::new().name("appliance".into()).stack_size(STACK_BYTES);
        thread.spawn(body).map_err(Error::while_trying("start a thread"))?;
        match address.recv() {
            Ok(address) => Ok((worker, address)),
            Err(_) => Err(worker.ending()),
        }
    }

    pub fn disturb(&self, disturbance: Disturbance) -> Result<(), Error> {
        let written = self.line.as_ref().map(|mut line| line.write_all(&[disturbance as u8]));
        written.transpose().map(drop).map_err(|_| self.ending())
    }

    pub fn ending_within(&self, limit: Duration) -> Option<Error> {
        let (reason, changed) = &*self.ending;
        let reason = reason.lock().unwrap_or_else(PoisonError::into_inner);
        let waited = changed.wait_timeout_while(reason, limit, |reason| reason.is_none());
        waited.unwrap_or_else(PoisonError::into_inner).0.clone()
    }

    pub fn ending(&self) -> Error {
        loop {
            if let Some(reason) = self.ending_within(Duration::from_secs(3600)) {
                return reason;
            }
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.line = None;
        self.ending_within(STOP_WAIT);
    }
}

/// A listening socket and its address, with the port filled in.
pub fn bind(address: SocketAddr) -> Result<(std::net::TcpListener, SocketAddr), Error> {
    let bound =
        std::net::TcpListener::bind(address).and_then(|listener| listener.local_addr().map(|local| (listener, local)));
    bound.map_err(Error::while_trying(format!("listen on {address}")))
}
