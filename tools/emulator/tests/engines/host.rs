//! An rtl appliance in a process of its own, for tests that signal it or change its environment. The
//! process is this test program, run again.

use std::io::{BufRead, BufReader, Lines};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::{env, fs};

use rustix::process::Pid;
use scotopic_emulator::{Appliance, Engine};

use crate::connections::Client;
use crate::rig::options;

const AS_HOST: &str = "SCOTOPIC_TEST_HOST";

/// As a host, it starts an rtl appliance, and prints its address and then what stopped it.
#[test]
#[ignore = "needs make build"]
fn starts_an_appliance() {
    if env::var_os(AS_HOST).is_none() {
        let mut host = Host::start(&[]);
        let address = host.says();
        return assert_eq!(Client::at(address.parse().unwrap()).call("GET /v1/health", b"").0, 200);
    }
    match Appliance::start(options(Engine::Rtl)) {
        Ok(appliance) => {
            println!("\nhost: {}", appliance.address());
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
    pub fn start(environment: &[(&str, &str)]) -> Host {
        let mut command = Command::new(env::current_exe().unwrap());
        command.args(["--exact", "host::starts_an_appliance", "--ignored", "--nocapture"]).env(AS_HOST, "1");
        let mut child = command.envs(environment.iter().copied()).stdout(Stdio::piped()).spawn().unwrap();
        Host { output: BufReader::new(child.stdout.take().unwrap()).lines(), child }
    }

    pub fn says(&mut self) -> String {
        self.output.find_map(|line| line.unwrap().strip_prefix("host: ").map(String::from)).unwrap()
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
