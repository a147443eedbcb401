//! QEMU and the Verilator process, joined by two pipes and the memory that they share.
//!
//! Nothing here has a name in a file system, so nothing can be left there. The kernel kills QEMU
//! when the thread that started it ends, however that happens. The Verilator process then finds its
//! input closed, finishes its waveform and exits.

use std::fs::File;
use std::io::{self, ErrorKind, PipeReader, Read, Seek, Write};
use std::net::SocketAddr;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::thread;
use std::time::{Duration, Instant};

use rustix::fs::{MemfdFlags, memfd_create};
use rustix::io::{FdFlags, fcntl_setfd};
use rustix::process::{Pid, Signal, getpid, getppid, kill_process, set_parent_process_death_signal};
use scotopic_protocol::Chip;

use super::machine::Machine;
use super::qemu::{self, LINK, Plumbing};
use crate::card::Inserted;
use crate::products::Products;
use crate::{Disturbance, Error, Options};

/// How long a process that is ending by itself may take.
const GRACE: Duration = Duration::from_secs(3);

/// A child that is waited for when dropped, and killed if it outlasts its grace.
struct Process {
    child: Child,
    grace: Duration,
}

impl Process {
    /// Says how it ended.
    fn end(&mut self, grace: Duration) -> String {
        let deadline = Instant::now() + grace;
        while matches!(self.child.try_wait(), Ok(None)) && Instant::now() < deadline {
            thread::sleep(Duration::from_millis(2));
        }
        let status = self.child.kill().and_then(|()| self.child.wait());
        status.map_or_else(|error| error.to_string(), |status| status.to_string())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.end(self.grace);
    }
}

/// The fields drop in this order.
pub struct Processes {
    qemu: Process,
    fabric: Process,
    /// Ends when QEMU does.
    pub uart: PipeReader,
    monitor: UnixStream,
    /// The standard error of both.
    messages: File,
}

impl Processes {
    pub fn start(
        chip: &Chip,
        products: &Products,
        address: SocketAddr,
        inserted: &Inserted,
        options: &Options,
    ) -> Result<Self, Error> {
        let machine = Machine::of(chip);
        let cache_check = options.check_caches.then(|| machine.cache_check.ok_or(Error::NoCacheCheck)).transpose()?;
        let plumbing = || {
            let (ddr, messages) = (memory_file("scotopic-ddr")?, memory_file("scotopic-messages")?);
            ddr.set_len(machine.ddr_bytes)?;
            io::Result::Ok((
                ddr,
                [messages.try_clone()?, messages.try_clone()?, messages],
                [io::pipe()?, io::pipe()?, io::pipe()?],
                UnixStream::pair()?,
            ))
        };
        let (ddr, [messages, fabric_errors, qemu_errors], [requests, replies, uart], monitor) =
            plumbing().map_err(Error::while_trying("make the emulator's memory and pipes"))?;

        let mut command = Command::new(&products.fabric);
        command.args(options.stand_in.iter().flat_map(|(_, arguments)| arguments));
        command.args([
            "--ddr",
            &path_of(&ddr),
            "--megahertz",
            &options.megahertz.unwrap_or(chip.megahertz).to_string(),
        ]);
        command.stdin(requests.0).stdout(replies.1).stderr(fabric_errors);
        if let Some(path) = &options.waveform {
            File::create(path).map_err(Error::while_trying(format!("write {}", path.display())))?;
            command.arg("--trace").arg(path);
        }
        let child = spawn(command, &[ddr.as_fd()], None);
        let fabric = child.map_err(Error::while_trying(format!("start {}", products.fabric.display())))?;
        let fabric = Process { child: fabric, grace: GRACE };

        let (card, monitor_fd) = (inserted.card.as_fd(), monitor.1.as_raw_fd());
        let program = |mut file: File| file.write_all(&(machine.key_file)(&inserted.efuses)).map(|()| file);
        let fuses = memory_file("scotopic-efuses").and_then(program).map_err(Error::while_trying("make the eFUSEs"))?;
        let plumbing = Plumbing {
            ddr: path_of(&ddr),
            uart: path_of(&uart.1),
            card: path_of(&card),
            efuses: path_of(&fuses),
            monitor_fd,
        };
        let mut command = qemu::command(chip, products, address, inserted, &plumbing);
        command.args(cache_check.iter().flat_map(|device| ["-device", device]));
        command.stdin(replies.0).stdout(requests.1).stderr(qemu_errors);
        let qemu = match spawn(
            command,
            &[ddr.as_fd(), uart.1.as_fd(), card, fuses.as_fd(), monitor.1.as_fd()],
            Some(Signal::KILL),
        ) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Err(Error::QemuMissing(chip.qemu)),
            child => Process { child: child.map_err(Error::while_trying("start QEMU"))?, grace: Duration::ZERO },
        };
        Ok(Self { qemu, fabric, uart: uart.0, monitor: monitor.0, messages })
    }

    pub fn disturb(&mut self, disturbance: Disturbance) -> io::Result<()> {
        let signal = |signal| Ok(kill_process(Pid::from_child(&self.fabric.child), signal)?);
        let state = match disturbance {
            Disturbance::ResetFabric => return signal(Signal::USR1),
            Disturbance::StopFabricClock => return signal(Signal::USR2),
            Disturbance::CutLink => "off",
            Disturbance::RestoreLink => "on",
        };
        // The monitor echoes, and would stall if nobody read that.
        self.monitor.set_nonblocking(true)?;
        _ = io::copy(&mut self.monitor, &mut io::sink());
        self.monitor.write_all(format!("set_link {LINK} {state}\n").as_bytes())
    }

    /// Why QEMU ended, given the error that ended the firmware's log, if one did.
    pub fn post_mortem(mut self, firmware_error: Option<&str>) -> String {
        let (qemu, fabric) = (self.qemu.end(GRACE), self.fabric.end(GRACE));
        let mut messages = String::new();
        // The statuses are still worth having if this fails.
        _ = self.messages.rewind().and_then(|()| self.messages.take(4096).read_to_string(&mut messages));
        let statuses = format!("QEMU ended with {qemu}, and Verilator with {fabric}");
        let lines = firmware_error.into_iter().chain(messages.lines()).filter(|line| !line.contains("warning: "));
        lines.chain([statuses.as_str()]).collect::<Vec<_>>().join("; ")
    }
}

fn memory_file(name: &str) -> io::Result<File> {
    Ok(memfd_create(name, MemfdFlags::CLOEXEC)?.into())
}

/// The name by which a child opens a descriptor that it inherits.
fn path_of(file: &impl AsRawFd) -> String {
    format!("/proc/self/fd/{}", file.as_raw_fd())
}

/// Takes the command, so that this process keeps no end of the child's pipes. The child gets a
/// process group of its own, where Ctrl-C cannot cut a waveform short.
#[expect(unsafe_code, reason = "std has no safe way to set up a child between fork and exec")]
fn spawn(mut command: Command, inherited: &[BorrowedFd], death_signal: Option<Signal>) -> io::Result<Child> {
    let inherited: Vec<_> = inherited.iter().map(AsRawFd::as_raw_fd).collect();
    let parent = getpid();
    let prepare = move || {
        for &fd in &inherited {
            // SAFETY: The caller's borrows keep these open until `spawn` returns.
            fcntl_setfd(unsafe { BorrowedFd::borrow_raw(fd) }, FdFlags::empty())?;
        }
        set_parent_process_death_signal(death_signal)?;
        // A parent that died before that call sends no signal.
        (getppid() == Some(parent)).then_some(()).ok_or(ErrorKind::BrokenPipe.into())
    };
    // SAFETY: `prepare` makes system calls alone, and neither allocates nor locks.
    unsafe { command.pre_exec(prepare) }.process_group(0).spawn()
}
