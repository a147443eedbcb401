//! Requests that differ only in secrets, compared instruction by instruction on the rtl engine.
//!
//! QEMU's monitor logs each instruction of a request. A script that stands in for QEMU adds a
//! monitor that the test can reach.

use std::fs::{self, File, Permissions};
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::{env, process};

use scotopic_schemes::qf::Function;
use scotopic_testing::{Answer, Target};
use serde_json::Value;

use crate::constant_time::{Authority, BOUND, diagonal, general};
use crate::host::Host;
use crate::rig::TABLE;
use crate::sets::three_keys;

/// The shim lies below this address.
const FIRMWARE_START: u64 = 2 << 20;

/// All that a request shows, but for its results.
#[derive(PartialEq)]
struct Observation {
    /// Each instruction's address and function, from parsing the request to formatting the reply.
    trace: Vec<(u64, String)>,
    accounts: [Value; 3],
    reply_bytes: usize,
}

impl Observation {
    #[track_caller]
    fn assert_same(&self, other: &Observation) {
        let parting = self.trace.windows(2).zip(other.trace.windows(2)).find(|(a, b)| a != b);
        assert!(parting.is_none(), "the traces part at {parting:x?}");
        assert_eq!((&self.accounts, self.reply_bytes), (&other.accounts, other.reply_bytes));
        assert!(self == other);
    }
}

struct Tracer {
    _host: Host,
    target: Target,
    monitor: BufReader<UnixStream>,
    folder: PathBuf,
    authority: Authority,
    calls: usize,
}

impl Tracer {
    fn start(name: &str) -> Tracer {
        let folder = env::temp_dir().join(format!("scotopic-{name}-{}", process::id()));
        let (script, path) = (folder.join("qemu-system-aarch64"), env::var("PATH").unwrap());
        fs::create_dir(&folder).unwrap();
        let text = "#!/bin/sh\nPATH=${PATH#*:}\n\
                    exec qemu-system-aarch64 \"$@\" -monitor \"unix:${0%/*}/monitor,server=on,wait=off\"\n";
        fs::write(&script, text).and_then(|()| fs::set_permissions(&script, Permissions::from_mode(0o700))).unwrap();
        let mut host = Host::start(&[("PATH", &format!("{}:{path}", folder.display()))]);
        let target = host.target();
        let monitor = BufReader::new(UnixStream::connect(folder.join("monitor")).unwrap());
        let mut tracer = Tracer { _host: host, target, monitor, folder, authority: Authority::new(), calls: 0 };
        tracer.await_prompt();
        assert_eq!(tracer.target.call(&format!("POST {TABLE}?bits=8"), b"").status, 200);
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

    fn trace(&mut self, request: &str, body: &[u8]) -> (Answer, Vec<(u64, String)>) {
        let log = self.folder.join("log");
        self.command(&format!("logfile \"{}\"", log.display()));
        // The handshake would only make the log long.
        let mut wire = self.target.connect();
        wire.call("GET /v1/health", b"").with(200);
        self.command("log exec,nochain");
        self.calls += 1;
        // Each request is cut differently, since that must not show either.
        let answer = wire.call_in_segments(request, body, [1460, 70, 333, 512, 1000][self.calls % 5]);
        self.command("log none");
        let trace = request_trace(File::open(&log).unwrap());
        fs::remove_file(log).unwrap();
        (answer, trace)
    }

    /// Decrypts `result` with a key for `function`, and checks the answer.
    fn observe(&mut self, function: &Function, result: i64, mode: Mode) -> Observation {
        let (key, mut body) = (self.authority.key(function, mode != Mode::Variable), self.authority.ciphertext(result));
        match mode {
            Mode::Inline => body.extend(key),
            _ => assert_eq!(self.target.call("PUT /v1/keys/k", &key).status / 100, 2),
        }
        let keys = if mode == Mode::Inline { "-" } else { "k" };
        let (answer, trace) = self.trace(&format!("POST /v1/qf/decrypt?keys={keys}"), &body);
        let text = answer.text();

        let reply: Value = serde_json::from_str(&text).unwrap();
        let expected = if function.terms().next().is_none() { 0 } else { result };
        let found = reply["results"][0].as_str().map(|text| text.parse().unwrap());
        assert_eq!(found, (expected.abs() <= BOUND).then_some(expected), "{text}");
        Observation {
            trace,
            accounts: ["stats", "setup", "hold"].map(|name| reply[name].clone()),
            reply_bytes: text.len(),
        }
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
        (address >= FIRMWARE_START).then_some((address, line.split_once("] ")?.1.to_owned()))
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

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Stored,
    Inline,
    Variable,
}

fn general_cases() -> Vec<(Function, i64)> {
    let results = [0, 1, -1, BOUND, -BOUND, BOUND + 1, -1 << 30];
    let dense = results.map(|result| (general([[3, -2], [-3, 3]]), result));
    dense.into_iter().chain([(general([[0, 1], [0, 0]]), 1), (general([[0; 2]; 2]), 0)]).collect()
}

fn diagonal_cases() -> Vec<(Function, i64)> {
    vec![(diagonal([1, 0]), -BOUND), (diagonal([1, 0]), BOUND + 1), (diagonal([0, 0]), 0)]
}

#[test]
#[ignore = "needs make build"]
fn secrets_change_no_count_and_no_instruction() {
    let mut tracer = Tracer::start("constant");
    for mode in [Mode::Stored, Mode::Inline] {
        for cases in [general_cases(), diagonal_cases()] {
            let mut observations = cases.iter().map(|(function, result)| tracer.observe(function, *result, mode));
            let first = observations.next().unwrap();
            observations.for_each(|observation| first.assert_same(&observation));

            // The trace is a second count of the instructions. It adds the reply's second formatting.
            let counted: u64 =
                first.accounts[..2].iter().map(|stats| stats["firmware_instructions"].as_u64().unwrap()).sum();
            assert!(
                (counted..counted + 12_000).contains(&(first.trace.len() as u64)),
                "{counted} {}",
                first.trace.len()
            );
        }
    }
}

#[test]
#[ignore = "needs make build"]
fn a_label_and_its_refusal_run_the_same_instructions() {
    let mut tracer = Tracer::start("label");
    let keys = three_keys(&tracer.authority);
    let observations = [(7, 200), (-7, 200), (0, 200), (BOUND / 2 + 1, 422), (1 << 30, 422)].map(|(result, status)| {
        // Storing the set again keeps the spent quota, which is public, the same.
        assert_eq!(tracer.target.call("PUT /v1/sets/s?output=label&quota=9", &keys).status / 100, 2);
        let (answer, trace) = tracer.trace("POST /v1/qf/decrypt?set=s", &tracer.authority.ciphertext(result));
        assert!(answer.status == status && trace.len() > 10_000, "{}", answer.text());
        // Writing the card comes first, and depends on how full its log is.
        let start = trace.iter().position(|(_, function)| function.contains("continue_decryption")).unwrap();
        let reply_bytes = answer.head.len() + answer.body.len();
        Observation { trace: trace[start..].into(), accounts: Default::default(), reply_bytes }
    });
    observations.iter().for_each(|observation| observations[0].assert_same(observation));
}

#[test]
#[ignore = "needs make build"]
fn a_projections_weights_change_no_instruction() {
    let mut tracer = Tracer::start("projection");
    // Rows of zeros give points at infinity. Only the projection has the policy.
    let observations =
        [([[3, -2], [1, 1]], -133), ([[0, 0], [0, 2]], 0), ([[2, 0], [0, 0]], 28)].map(|(rows, result)| {
            let key = tracer.authority.projected(rows).key(&diagonal([1, 0]), false);
            let set = [tracer.authority.projection(rows, true), key].concat();
            assert_eq!(tracer.target.call("PUT /v1/sets/s?output=scores", &set).status / 100, 2);
            let (answer, trace) = tracer.trace("POST /v1/qf/decrypt?set=s", &tracer.authority.ciphertext(7));
            let reply = answer.with(200);
            assert_eq!(reply["results"][0].as_str().unwrap().parse(), Ok(result));
            assert!(trace.iter().any(|(_, function)| function.contains("project")));
            Observation {
                trace,
                accounts: ["stats", "setup", "hold"].map(|name| reply[name].clone()),
                reply_bytes: answer.body.len(),
            }
        });
    observations.iter().for_each(|observation| observations[0].assert_same(observation));
}

#[test]
#[ignore = "needs make build"]
fn variable_time_shows_the_same_secrets() {
    let mut tracer = Tracer::start("variable");
    let cases = general_cases();
    let mut observe = |(function, result): &(Function, i64)| {
        let mut observation = tracer.observe(function, *result, Mode::Variable);
        // The rest formats the network's count too, whose length varies from run to run.
        let end = observation.trace.iter().position(|(_, function)| function.contains("serde_json"));
        observation.trace.truncate(end.unwrap());
        Observation {
            accounts: [observation.accounts[0]["fabric_cycles"].clone(), Value::Null, Value::Null],
            reply_bytes: 0,
            ..observation
        }
    };
    let observations: Vec<_> = cases.iter().map(&mut observe).collect();
    for (index, observation) in observations.iter().enumerate() {
        // The two that are not found take the same fruitless search.
        let is_refusal = observation.accounts[0].is_null();
        assert!(
            is_refusal || observations.iter().filter(|other| other.trace == observation.trace).count() == 1,
            "{index}"
        );
    }
    observations[0].assert_same(&observe(&cases[0]));
}
