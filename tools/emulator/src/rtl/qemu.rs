//! QEMU's command line.

use std::ffi::OsString;
use std::net::{Ipv4Addr, SocketAddr};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;
use std::process::Command;

use scotopic_protocol::Chip;
use scotopic_protocol::identity::StaticAddress;

use super::machine::Machine;
use crate::card::Inserted;
use crate::products::Products;

/// The name of the network's link, for the monitor.
pub const LINK: &str = "link";
const FIRMWARE_PORT: u16 = 443;

/// What QEMU inherits, by the names that it can open.
pub struct Plumbing {
    pub ddr: String,
    pub uart: String,
    pub card: String,
    pub efuses: String,
    pub monitor_fd: i32,
}

pub fn command(
    chip: &Chip,
    products: &Products,
    address: SocketAddr,
    inserted: &Inserted,
    plumbing: &Plumbing,
) -> Command {
    let Plumbing { ddr, uart, card, efuses, monitor_fd } = plumbing;
    let Machine { settings, ddr_bytes, icount_shift, sd, ethernet, key_option: [key_flag, key], .. } =
        Machine::of(chip);
    let mut command = Command::new(chip.qemu);
    command.env("QEMU_AUDIO_DRV", "none").args(["-nodefaults", "-no-user-config", "-no-reboot", "-display", "none"]);
    command.args([
        "-machine",
        &format!("{}{settings},memory-backend=ddr", chip.qemu_machine),
        "-m",
        &format!("{ddr_bytes}B"),
    ]);
    command.args(["-object", &format!("memory-backend-file,id=ddr,share=on,size={ddr_bytes},mem-path={ddr}")]);
    // It counts the instructions. An idle processor's clock must follow the host's, or every
    // time-out would pass at once.
    command.args([
        "-icount",
        &format!("shift={icount_shift},sleep=on"),
        "-semihosting-config",
        "enable=on,target=native",
    ]);
    command.args(["-chardev", &format!("file,id=uart,path={uart}"), "-serial", "chardev:uart"]);
    command.args(["-chardev", &format!("socket,id=monitor,fd={monitor_fd}"), "-mon", "chardev=monitor"]);
    let cache = if inserted.card.is_lasting() { "writethrough" } else { "unsafe" };
    command.args(["-drive", &format!("if=sd,index={sd},format=raw,cache={cache},file={card}")]);
    command.args([key_flag, key + efuses]);
    // The guest can open no connection of its own.
    for hub in 0..ethernet {
        command.args(["-nic", &format!("hubport,hubid={hub}")]);
    }
    let (subnet, guest) = inserted.identity().ok().and_then(|own| own.network.address).map(subnet).unwrap_or_default();
    let forwarding = format!("hostfwd=tcp:{address}-{guest}:{FIRMWARE_PORT}");
    command.args(["-nic", &format!("user,id={LINK},restrict=on,ipv6=off,{subnet}{forwarding}")]);
    command.arg("-kernel").arg(&products.shim).arg("-device").arg(option("loader,file=", &products.firmware));
    command
}

/// Settings that put QEMU's own addresses beside a card's static one, and that address.
fn subnet(own: StaticAddress) -> (String, String) {
    let (guest, bits) = (own.address, own.prefix_bits.max(24));
    let network = guest.to_bits() & u32::MAX << (32 - bits);
    let others: Vec<_> =
        [1, 2, 3].map(|host| Ipv4Addr::from_bits(network + host)).into_iter().filter(|&other| other != guest).collect();
    let network = Ipv4Addr::from_bits(network);
    (format!("net={network}/{bits},host={},dns={},dhcpstart={guest},", others[0], others[1]), guest.to_string())
}

/// QEMU reads two commas as one within a value.
fn option(prefix: &str, path: &Path) -> OsString {
    let parts: Vec<_> = path.as_os_str().as_bytes().split(|&byte| byte == b',').collect();
    OsString::from_vec([prefix.as_bytes(), &parts.join(&b",,"[..])].concat())
}
