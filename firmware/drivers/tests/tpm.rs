//! The TPM's driver over swtpm, behind a stand-in for a chip's SPI interface.

use std::collections::VecDeque;
use std::io::{Read, Write};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::{Child, Command};
use std::time::Duration;

use embedded_hal::delay::DelayNs;
use scotopic_drivers::tpm::{Bus, Tpm};
use scotopic_store::DeviceKey;

const WAIT_STATES: usize = 2;
const BURST: usize = 24;

struct Chip {
    swtpm: Child,
    socket: UnixStream,
    /// What the present transfer has brought.
    transfer: Vec<u8>,
    has_locality: bool,
    is_ready: bool,
    command: Vec<u8>,
    response: VecDeque<u8>,
}

impl Chip {
    fn power_on(state: &Path) -> Tpm<Chip, NoDelay> {
        let path = state.join("socket");
        let mut command = Command::new("swtpm");
        command.args([
            "socket",
            "--tpm2",
            "--flags",
            "not-need-init",
            "--tpmstate",
            &format!("dir={}", state.display()),
        ]);
        let swtpm = command.args(["--server", &format!("type=unixio,path={}", path.display())]).spawn().unwrap();
        let mut attempts = (0..1000).inspect(|_| std::thread::sleep(Duration::from_millis(10)));
        let socket = attempts.find_map(|_| UnixStream::connect(&path).ok()).unwrap();
        let (transfer, has_locality, is_ready, command, response) = Default::default();
        Tpm::new(Chip { swtpm, socket, transfer, has_locality, is_ready, command, response }, NoDelay)
    }

    fn read(&mut self, register: u8, index: usize) -> u8 {
        match (register, index) {
            (0x00, 0) => 0x80 | u8::from(self.has_locality) << 5,
            _ if !self.has_locality => 0xff,
            (0x18, 0) => 0x80 | u8::from(self.is_ready) << 6 | u8::from(!self.response.is_empty()) << 4,
            (0x18, 1) => BURST as u8,
            (0x24, ..BURST) => self.response.pop_front().unwrap(),
            (0x18, 2 | 3) => 0,
            other => panic!("a read of {other:x?}"),
        }
    }

    fn write(&mut self, register: u8, index: usize, byte: u8) {
        match (register, index, byte) {
            (0x00, 0, 0x02) => self.has_locality = true,
            (0x18, 0, 0x40) => (self.is_ready, self.response) = (true, VecDeque::new()),
            (0x24, ..BURST, _) if self.is_ready => self.command.push(byte),
            (0x18, 0, 0x20) => {
                let mut response = [0; 4096];
                self.socket.write_all(&std::mem::take(&mut self.command)).unwrap();
                let length = self.socket.read(&mut response).unwrap();
                (self.is_ready, self.response) = (false, response[..length].to_vec().into());
            }
            other => panic!("a write of {other:x?}"),
        }
    }
}

impl Bus for Chip {
    fn select(&mut self, is_selected: bool) {
        let stated = self.transfer.first().map_or(0, |first| 4 + WAIT_STATES + usize::from(first & 63) + 1);
        assert!(self.transfer.len() == stated && is_selected == (stated == 0));
        self.transfer.clear();
    }

    fn exchange(&mut self, byte: u8) -> Option<u8> {
        self.transfer.push(byte);
        let Some(index) = self.transfer.len().checked_sub(5 + WAIT_STATES) else {
            return Some((self.transfer.len() == 4 + WAIT_STATES || self.transfer.len() < 4).into());
        };
        let [first, 0xd4, 0, register, ..] = self.transfer[..] else { panic!("it is not locality 0") };
        if first >> 7 == 1 {
            return Some(self.read(register, index));
        }
        self.write(register, index, byte);
        Some(0)
    }
}

impl Drop for Chip {
    fn drop(&mut self) {
        self.swtpm.kill().and_then(|()| self.swtpm.wait()).unwrap();
    }
}

struct NoDelay;

impl DelayNs for NoDelay {
    fn delay_ns(&mut self, _: u32) {}
}

#[test]
#[ignore = "needs swtpm"]
fn a_tpm_keeps_its_key_and_its_count_through_a_power_cut_and_another_has_its_own() {
    let [one, other] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let mut tpm = Chip::power_on(one.path());
    let secret = tpm.secret().unwrap();
    for count in 0..5 {
        // More often than a TPM has room for keys that were not flushed.
        assert_eq!((tpm.count(), tpm.secret(), tpm.increment()), (Ok(Some(count)), Ok(secret.clone()), Ok(())));
    }
    drop(tpm);
    let mut tpm = Chip::power_on(one.path());
    assert_eq!((tpm.count(), tpm.secret()), (Ok(Some(5)), Ok(secret.clone())));
    assert_ne!(Chip::power_on(other.path()).secret().unwrap(), secret);
}

#[test]
fn a_bus_with_no_tpm_is_named() {
    struct Floating(Option<u8>);

    impl Bus for Floating {
        fn select(&mut self, _: bool) {}

        fn exchange(&mut self, _: u8) -> Option<u8> {
            self.0
        }
    }

    for level in [Some(0), Some(0xff), None] {
        assert_eq!(Tpm::new(Floating(level), NoDelay).secret().unwrap_err().0, "the TPM does not answer");
    }
}
