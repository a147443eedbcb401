//! The Verilator process and its pipe protocol.

use std::fs;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;

/// A file that `make` leaves under `build/`.
pub fn built(name: &str) -> PathBuf {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../build").join(name);
    assert!(path.exists(), "build/{name} is missing: run `make test-hardware`");
    path
}

/// A register's offset, from the SVD that the RTL's generator wrote.
fn offset(register: &str) -> u32 {
    static SVD: LazyLock<String> = LazyLock::new(|| fs::read_to_string(built("verilog/scotopic.svd")).unwrap());
    let name = format!("<name>{register}</name>");
    let mut registers = SVD.split("<register>").skip(1);
    let entry = registers.find(|entry| entry.trim_start().starts_with(&name)).expect("a register of that name");
    let digits = entry.split_once("<addressOffset>0x").unwrap().1.split_once('<').unwrap().0;
    u32::from_str_radix(digits, 16).unwrap()
}

#[derive(Clone, Copy, Debug)]
pub struct Reply {
    pub data: u32,
    pub interrupt: bool,
    pub busy: bool,
    pub failed: bool,
    pub cycles: u64,
}

pub struct Process {
    pub child: Child,
}

impl Process {
    pub fn spawn(command: &mut Command) -> Process {
        Process { child: command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap() }
    }

    /// Sends a request and does not wait for its reply.
    pub fn send(&mut self, operation: u32, offset: u32, value: u64) {
        let request = u128::from(operation) | u128::from(offset) << 32 | u128::from(value) << 64;
        self.child.stdin.as_mut().unwrap().write_all(&request.to_le_bytes()).unwrap();
    }

    pub fn request(&mut self, operation: u32, offset: u32, value: u64) -> Reply {
        self.send(operation, offset, value);
        let mut bytes = [0; 16];
        self.child.stdout.as_mut().unwrap().read_exact(&mut bytes).expect("the fabric's process ended");
        let reply = u128::from_le_bytes(bytes);
        let [interrupt, busy, failed] = [32, 33, 34].map(|bit| reply >> bit & 1 == 1);
        Reply { data: reply as u32, interrupt, busy, failed, cycles: (reply >> 64) as u64 }
    }

    pub fn read(&mut self, register: &str) -> u32 {
        let reply = self.request(0, offset(register), 0);
        assert!(!reply.failed, "reading {register}");
        reply.data
    }

    pub fn write(&mut self, register: &str, value: u32) -> Reply {
        let reply = self.request(1, offset(register), value.into());
        assert!(!reply.failed, "writing {register}");
        reply
    }

    pub fn counter(&mut self, name: &str) -> u64 {
        u64::from(self.read(&format!("{name}_low"))) | u64::from(self.read(&format!("{name}_high"))) << 32
    }

    /// Runs until the interrupt, until no job is left, or for `cycles`.
    pub fn wait(&mut self, cycles: u64) -> Reply {
        self.request(2, 0, cycles)
    }

    pub fn fail_at(&mut self, address: Option<u64>) {
        self.request(3, 0, address.unwrap_or(u64::MAX));
    }

    pub fn freeze_ddr(&mut self, frozen: bool) {
        self.request(4, 0, frozen.into());
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Waiting closes the request pipe, which ends the process.
        let _ = self.child.wait();
    }
}
