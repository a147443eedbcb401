//! The fabric's Verilator process with no firmware over it. `docs/hardware.md` has its protocol and its registers.

use std::collections::HashMap;
use std::io::{Error, ErrorKind, Read, Result, Write};
use std::process::{Child, Command, Stdio};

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
    offsets: HashMap<String, u32>,
}

impl Process {
    /// `svd` is the register map that the RTL's generator wrote.
    pub fn spawn(command: &mut Command, svd: &str) -> Result<Process> {
        let register = |entry: &str| {
            let after = |tag: &str| Some(entry.split_once(tag)?.1.split_once('<')?.0);
            Some((after("<name>")?.into(), u32::from_str_radix(after("<addressOffset>0x")?, 16).ok()?))
        };
        let offsets = svd.split("<register>").skip(1).filter_map(register).collect();
        Ok(Process { child: command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?, offsets })
    }

    /// Sends a request and does not wait for its reply.
    pub fn send(&mut self, operation: u32, offset: u32, value: u64) -> Result<()> {
        let request = u128::from(operation) | u128::from(offset) << 32 | u128::from(value) << 64;
        self.child.stdin.as_mut().ok_or(ErrorKind::BrokenPipe)?.write_all(&request.to_le_bytes())
    }

    pub fn request(&mut self, operation: u32, offset: u32, value: u64) -> Result<Reply> {
        self.send(operation, offset, value)?;
        let mut bytes = [0; 16];
        self.child.stdout.as_mut().ok_or(ErrorKind::BrokenPipe)?.read_exact(&mut bytes)?;
        let reply = u128::from_le_bytes(bytes);
        let [interrupt, busy, failed] = [32, 33, 34].map(|bit| reply >> bit & 1 == 1);
        Ok(Reply { data: reply as u32, interrupt, busy, failed, cycles: (reply >> 64) as u64 })
    }

    fn access(&mut self, operation: u32, register: &str, value: u32) -> Result<Reply> {
        let offset = *self.offsets.get(register).ok_or_else(|| Error::other(format!("no register {register}")))?;
        let reply = self.request(operation, offset, value.into())?;
        if reply.failed { Err(Error::other(format!("the fabric refused an access to {register}"))) } else { Ok(reply) }
    }

    pub fn read(&mut self, register: &str) -> Result<u32> {
        Ok(self.access(0, register, 0)?.data)
    }

    pub fn write(&mut self, register: &str, value: u32) -> Result<Reply> {
        self.access(1, register, value)
    }

    pub fn counter(&mut self, name: &str) -> Result<u64> {
        Ok(u64::from(self.read(&format!("{name}_low"))?) | u64::from(self.read(&format!("{name}_high"))?) << 32)
    }

    /// Queues the job whose commands start at this beat of the window.
    pub fn submit(&mut self, first: u32, commands: u32, cycle_limit: u32) -> Result<()> {
        let writes =
            [("job_first", first), ("job_commands", commands), ("job_cycle_limit", cycle_limit), ("job_submit", 1)];
        writes.into_iter().try_for_each(|(register, value)| self.write(register, value).map(drop))
    }

    /// Runs until the interrupt, until no job is left, or for `cycles`.
    pub fn wait(&mut self, cycles: u64) -> Result<Reply> {
        self.request(2, 0, cycles)
    }

    pub fn fail_at(&mut self, address: Option<u64>) -> Result<Reply> {
        self.request(3, 0, address.unwrap_or(u64::MAX))
    }

    pub fn freeze_ddr(&mut self, frozen: bool) -> Result<Reply> {
        self.request(4, 0, frozen.into())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Waiting closes the request pipe, which ends the process.
        _ = self.child.wait();
    }
}
