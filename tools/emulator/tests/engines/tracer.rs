//! Records the instructions of a request on the rtl engine.
//!
//! QEMU's monitor logs each instruction of a request. A script that stands in for QEMU adds a
//! monitor that the test can reach, and keeps the shim out of the log.

use std::fs::{self, File, Permissions};
use std::io::{self, BufRead, BufReader, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixStream;
use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::{env, process, thread};

use rustix::fs::{CWD, Mode, mkfifoat};
use scotopic_isa::Config;
use scotopic_testing::{Answer, Target, Wire};
use serde_json::Value;

use crate::host::Host;
use crate::rig::{CONFIG, config};

/// All that a request shows, but for its results.
#[derive(PartialEq)]
pub struct Observation {
    /// Each instruction's address and function, from parsing the request to formatting the reply.
    pub trace: Vec<(u64, String)>,
    pub accounts: [Value; 3],
    pub reply_bytes: usize,
}

impl Observation {
    #[track_caller]
    pub fn assert_same(&self, other: &Observation) {
        let parting = self.trace.windows(2).zip(other.trace.windows(2)).find(|(a, b)| a != b);
        assert!(parting.is_none(), "the traces part at {parting:x?}");
        assert_eq!((&self.accounts, self.reply_bytes), (&other.accounts, other.reply_bytes));
        assert!(self == other);
    }
}

pub struct Tracer {
    _host: Host,
    pub target: Target,
    monitor: BufReader<UnixStream>,
    folder: PathBuf,
    calls: usize,
}

impl Tracer {
    pub fn start(name: &str, prepare: impl FnOnce(&Target)) -> Tracer {
        Tracer::start_on(&config(), name, prepare)
    }

    pub fn start_on(config: &str, name: &str, prepare: impl FnOnce(&Target)) -> Tracer {
        let folder = env::temp_dir().join(format!("scotopic-{name}-{}", process::id()));
        let (script, path) = (folder.join(Config::named(config).unwrap().chip.qemu), env::var("PATH").unwrap());
        fs::create_dir(&folder).unwrap();
        let text = "#!/bin/sh\nPATH=${PATH#*:}\n\
                    exec \"${0##*/}\" \"$@\" -dfilter 0x200000+0x400000 -monitor \"unix:${0%/*}/monitor,server=on,wait=off\"\n";
        fs::write(&script, text).and_then(|()| fs::set_permissions(&script, Permissions::from_mode(0o700))).unwrap();
        let mut host = Host::start(&[("PATH", &format!("{}:{path}", folder.display())), (CONFIG, config)]);
        let target = host.target();
        let monitor = BufReader::new(UnixStream::connect(folder.join("monitor")).unwrap());
        let mut tracer = Tracer { _host: host, target, monitor, folder, calls: 0 };
        tracer.await_prompt();
        prepare(&tracer.target);
        // QEMU 8.1 renamed this command.
        tracer.command("singlestep on");
        tracer.command("one-insn-per-tb on");
        tracer
    }

    fn await_prompt(&mut self) {
        let mut text = Vec::new();
        while !text.ends_with(b"\n(qemu) ") {
            assert_ne!(self.monitor.read_until(b' ', &mut text).unwrap(), 0);
        }
    }

    fn command(&mut self, command: &str) {
        writeln!(self.monitor.get_mut(), "{command}").unwrap();
        self.await_prompt();
    }

    pub fn trace(&mut self, request: &str, body: &[u8]) -> (Answer, Vec<(u64, String)>) {
        self.calls += 1;
        // Each request is cut differently, since that must not show either.
        let segment = [1460, 70, 333, 512, 1000][self.calls % 5];
        self.trace_with(|wire| wire.call_in_segments(request, body, segment)).1
    }

    /// Has `read` take the registers before each instruction, for as long as `calls` runs.
    pub fn with_registers<T: Send>(
        &mut self,
        calls: impl FnOnce(&mut Wire),
        read: impl FnOnce(&mut dyn BufRead) -> T + Send,
    ) -> T {
        // The log is far too long for a file.
        let pipe = self.folder.join("registers");
        mkfifoat(CWD, &pipe, Mode::RWXU).unwrap();
        let mut wire = self.target.connect();
        wire.call("GET /v1/health", b"").with(200);
        let outcome = thread::scope(|scope| {
            let reader = scope.spawn(|| {
                let mut log = BufReader::with_capacity(1 << 16, File::open(&pipe).unwrap());
                let outcome = read(&mut log);
                io::copy(&mut log, &mut io::sink()).unwrap();
                outcome
            });
            self.command(&format!("logfile \"{}\"", pipe.display()));
            self.command("log cpu,nochain");
            let called = panic::catch_unwind(AssertUnwindSafe(|| calls(&mut wire)));
            self.command("log none");
            // Only this closes the pipe.
            self.command("logfile /dev/null");
            called.and(reader.join()).unwrap()
        });
        fs::remove_file(pipe).unwrap();
        outcome
    }

    /// Gives the connection too.
    pub fn trace_with(&mut self, call: impl FnOnce(&mut Wire) -> Answer) -> (Wire, (Answer, Vec<(u64, String)>)) {
        let log = self.folder.join("log");
        self.command(&format!("logfile \"{}\"", log.display()));
        // The handshake would only make the log long.
        let mut wire = self.target.connect();
        wire.call("GET /v1/health", b"").with(200);
        self.command("log exec,nochain");
        let answer = call(&mut wire);
        self.command("log none");
        let trace = request_trace(File::open(&log).unwrap());
        fs::remove_file(log).unwrap();
        (wire, (answer, trace))
    }
}

impl Drop for Tracer {
    fn drop(&mut self) {
        fs::remove_dir_all(&self.folder).unwrap();
    }
}

/// Reads lines such as `Trace 0: 0x7f00 [00000000/002001d0/00000061/00020201] function`.
fn request_trace(log: File) -> Vec<(u64, String)> {
    let step = |line: String| {
        let address = u64::from_str_radix(line.strip_prefix("Trace ")?.split('/').nth(1)?, 16).ok()?;
        Some((address, line.split_once("] ")?.1.to_owned()))
    };
    let mut trace: Vec<_> = BufReader::new(log).lines().map(Result::unwrap).filter_map(step).collect();
    // QEMU logs an instruction again when it restarts it, as it does for a device access.
    trace.dedup();
    // Keeps each call of `Connection::take`, which does all the work that is counted.
    let (mut previous, mut return_address) = (0, None);
    trace.retain(|(address, function)| {
        return_address = match return_address {
            None => (function.contains("Connection") && function.contains("4take")).then_some(previous + 4),
            inside => inside.filter(|end| end != address),
        };
        previous = *address;
        return_address.is_some()
    });
    trace
}
