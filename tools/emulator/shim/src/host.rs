//! The host, through Arm semihosting. QEMU's standard input and output lead to the Verilator
//! process, whose protocol `docs/hardware.md` gives.

use core::fmt::{self, Write};
use core::sync::atomic::AtomicUsize;
use core::sync::atomic::Ordering::Relaxed;

use crate::chip::semihost as call;

const SYS_OPEN: usize = 0x01;
const SYS_WRITE: usize = 0x05;
const SYS_READ: usize = 0x06;
const SYS_EXIT_EXTENDED: usize = 0x20;
const APPLICATION_EXIT: usize = 0x20026;

/// Handles of standard input, output and error, and of the host's random source.
static STREAMS: [AtomicUsize; 4] = [const { AtomicUsize::new(0) }; 4];

#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Operation {
    Read = 0,
    Write = 1,
    Wait = 2,
    Reset = 5,
}

#[repr(C)]
struct Request {
    operation: Operation,
    offset: u32,
    value: u64,
}

#[derive(Default)]
#[repr(C)]
pub struct Reply {
    pub data: u32,
    flags: u32,
    /// Since the process started.
    pub cycles: u64,
}

impl Reply {
    pub fn is_interrupting(&self) -> bool {
        self.flags & 1 != 0
    }

    pub fn is_busy(&self) -> bool {
        self.flags & 2 != 0
    }

    pub fn is_error(&self) -> bool {
        self.flags & 4 != 0
    }
}

pub fn connect() {
    // The first name gives input, output and error when it is opened to read, write and append.
    let files = [(c":tt", 0), (c":tt", 4), (c":tt", 8), (c"/dev/urandom", 0)];
    for (stream, (name, mode)) in STREAMS.iter().zip(files) {
        // SAFETY: The name is a C string of this length.
        stream.store(unsafe { call(SYS_OPEN, [name.as_ptr() as usize, mode, name.count_bytes()]) }, Relaxed);
    }
}

pub fn exchange(operation: Operation, offset: u32, value: u64) -> Reply {
    let (request, mut reply) = (Request { operation, offset, value }, Reply::default());
    // SAFETY: The lengths are those of the two values. A pipe never splits messages this short.
    let left_over = unsafe {
        call(SYS_WRITE, [STREAMS[1].load(Relaxed), &raw const request as usize, size_of::<Request>()])
            | call(SYS_READ, [STREAMS[0].load(Relaxed), &raw mut reply as usize, size_of::<Reply>()])
    };
    assert!(left_over == 0, "the Verilator process has stopped");
    reply
}

pub fn random_byte() -> u8 {
    let mut byte = 0;
    // SAFETY: The length is the byte's.
    let left_over = unsafe { call(SYS_READ, [STREAMS[3].load(Relaxed), &raw mut byte as usize, 1]) };
    assert!(left_over == 0, "the host gives no random numbers");
    byte
}

struct StandardError;

impl Write for StandardError {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        // SAFETY: The text has this length.
        unsafe { call(SYS_WRITE, [STREAMS[2].load(Relaxed), text.as_ptr() as usize, text.len()]) };
        Ok(())
    }
}

/// Prints the message, and ends QEMU with status 1.
pub fn fail(message: fmt::Arguments) -> ! {
    _ = StandardError.write_fmt(message);
    exit(1)
}

pub fn exit(status: usize) -> ! {
    loop {
        // SAFETY: No argument is an address.
        unsafe { call(SYS_EXIT_EXTENDED, [APPLICATION_EXIT, status, 0]) };
    }
}
