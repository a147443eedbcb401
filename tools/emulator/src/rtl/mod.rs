//! The rtl engine: the board's firmware in QEMU, over the fabric's RTL in Verilator.

mod log;
mod machine;
mod processes;
mod qemu;

use std::io::Read;
use std::net::SocketAddr;
use std::os::fd::AsFd;
use std::time::Duration;

use crate::products::Products;
use log::Log;
use processes::Processes;
use rustix::event::PollFlags;
use scotopic_protocol::Chip;
use scotopic_store::{Card, SECTOR};

use crate::card::Inserted;
use crate::worker::{Owner, Wake};
use crate::{Error, Options};

/// The longest silence of a firmware that is starting.
const BOOT_TIMEOUT: Duration = Duration::from_secs(300);
/// QEMU binds the port itself, so another program can take it after it was found free.
const BIND_ATTEMPTS: usize = 3;
const BIND_FAILURE: &str = "Could not set up host forwarding rule";
/// As the shim says it.
const RESET: &str = "the watchdog has reset the board";

pub fn run(options: &Options, chip: &'static Chip, inserted: Inserted, owner: &Owner) -> Result<(), Error> {
    if !options.listen.is_ipv4() {
        return Err(Error::NeedsIpv4);
    }
    if !inserted.card.sectors().is_power_of_two() {
        return Err(Error::CardSize(inserted.card.sectors() * SECTOR as u64));
    }
    let products = Products::find(options, chip)?;
    let table = log::table(&products.firmware)?;
    let mut log = Log::new(&table, options.firmware_log.as_ref())?;
    let (mut attempt, mut listen) = (1, options.listen);
    loop {
        let (_, address) = crate::worker::bind(listen)?;
        let processes = Processes::start(chip, &products, address, &inserted, options)?;
        match watch(processes, address, &mut log, owner) {
            Err(Error::Stopped(reason)) if reason.contains(BIND_FAILURE) && attempt < BIND_ATTEMPTS => attempt += 1,
            Err(Error::Stopped(reason)) if reason.contains(RESET) => listen = address,
            outcome => return outcome,
        }
    }
}

/// Follows the firmware's log until QEMU ends or the owner says to stop.
fn watch(mut processes: Processes, address: SocketAddr, log: &mut Log, owner: &Owner) -> Result<(), Error> {
    let mut timeout = Some(BOOT_TIMEOUT);
    let mut bytes = [0; 4096];
    loop {
        match owner.wait([(processes.uart.as_fd(), PollFlags::IN)], timeout)? {
            Wake::Stop => return Ok(()),
            Wake::Timeout => return Err(Error::Stopped(format!("the firmware did not start in {BOOT_TIMEOUT:?}"))),
            Wake::Disturb(disturbance) => {
                processes.disturb(disturbance).map_err(Error::while_trying("disturb the appliance"))?;
                continue;
            }
            Wake::Event => {}
        }
        match processes.uart.read(&mut bytes).map_err(Error::while_trying("read the firmware's log"))? {
            0 => return Err(Error::Stopped(processes.post_mortem(log.last_error()))),
            length => log.decode(&bytes[..length])?,
        }
        if log.is_listening() && timeout.take().is_some() {
            owner.announce(address);
        }
    }
}
