//! An appliance in a process of its own, for tests that signal it, change its environment or weigh its
//! memory. The process is this test program, run again.

use std::alloc::System;
use std::io::{self, BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::{env, fs, thread};

use rustix::process::Pid;
use scotopic_client::Access;
use scotopic_emulator::{Appliance, Engine};
use scotopic_testing::Target;
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};

use crate::rig::options;

/// Names the engine.
pub const AS_HOST: &str = "SCOTOPIC_TEST_HOST";

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

/// As a host, it starts an appliance, and prints how to reach it and then what stopped it. It answers
/// each line of input with the bytes that it has allocated.
#[test]
#[ignore = "needs make build"]
fn starts_an_appliance() {
    let Ok(engine) = env::var(AS_HOST) else {
        let mut host = Host::start(&[]);
        return assert_eq!(host.target().call("GET /v1/keys", b"").status, 200);
    };
    let options = options(engine.parse().unwrap());
    match Appliance::start(options) {
        Ok(appliance) => {
            let Target { address, access } = Target::of(&appliance);
            println!("\nhost: {}", serde_json::json!([address, access.certificates, access.token]));
            thread::spawn(|| {
                for _ in io::stdin().lines() {
                    println!("host: {}", ALLOCATOR.stats().bytes_allocated - ALLOCATOR.stats().bytes_deallocated);
                }
            });
            println!("host: {}", appliance.wait());
        }
        Err(error) => println!("\nhost: {error}"),
    }
}

pub struct Host {
    pub child: Child,
    output: Lines<BufReader<ChildStdout>>,
}

impl Host {
    /// On the rtl engine, unless the environment says otherwise.
    pub fn start(environment: &[(&str, &str)]) -> Host {
        let mut command = Command::new(env::current_exe().unwrap());
        command.args(["--exact", "host::starts_an_appliance", "--ignored", "--nocapture"]);
        command.env(AS_HOST, Engine::Rtl.to_string()).envs(environment.iter().copied());
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Host { output: BufReader::new(child.stdout.take().unwrap()).lines(), child }
    }

    pub fn says(&mut self) -> String {
        self.output.find_map(|line| line.unwrap().strip_prefix("host: ").map(String::from)).unwrap()
    }

    /// Call it once, first.
    pub fn target(&mut self) -> Target {
        let line = self.says();
        let (address, certificates, token) = serde_json::from_str(&line).expect(&line);
        Target { address, access: Access { certificates, token } }
    }

    pub fn heap_bytes(&mut self) -> u64 {
        writeln!(self.child.stdin.as_ref().unwrap()).unwrap();
        self.says().parse().unwrap()
    }

    /// The Verilator process and QEMU.
    pub fn children(&self) -> [Pid; 2] {
        let pids = fs::read_dir("/proc").unwrap().filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
        let is_child = |&pid: &Pid| status(pid, "PPid") == Some(self.child.id().to_string());
        let mut children: Vec<_> = pids.filter_map(Pid::from_raw).filter(is_child).collect();
        children.sort_by_key(|&pid| status(pid, "Name"));
        children.try_into().unwrap()
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).unwrap();
    }
}

pub fn status(pid: Pid, field: &str) -> Option<String> {
    let text = fs::read_to_string(format!("/proc/{}/status", pid.as_raw_nonzero())).ok()?;
    text.lines().find_map(|line| Some(line.strip_prefix(field)?.strip_prefix(':')?.trim().into()))
}
