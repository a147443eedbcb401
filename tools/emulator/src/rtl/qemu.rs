//! QEMU's command line.

use std::ffi::OsString;
use std::net::{Ipv4Addr, SocketAddr};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;
use std::process::Command;

use scotopic_isa::boards::zynqmp::{HIGH_TABLES, QEMU_MACHINE};
use scotopic_protocol::identity::StaticAddress;
use scotopic_store::Efuses;

use crate::card::Inserted;
use crate::products::Products;

/// The ZCU102's 4 GiB, and room for the books of the shim's cache check. Untouched pages take no memory.
pub const DDR_BYTES: u64 = (4 << 30) + (256 << 20);
/// Where the board's DDR ends, and where the shim looks for that address.
const SPARE_MEMORY: u64 = HIGH_TABLES.end as u64;
const SHIM_SETTING: u64 = 0xf_f000;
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

pub fn command(products: &Products, address: SocketAddr, inserted: &Inserted, plumbing: &Plumbing) -> Command {
    let Plumbing { ddr, uart, card, efuses, monitor_fd } = plumbing;
    let mut command = Command::new("qemu-system-aarch64");
    command.env("QEMU_AUDIO_DRV", "none").args(["-nodefaults", "-no-user-config", "-no-reboot", "-display", "none"]);
    command.args([
        "-machine",
        &format!("{QEMU_MACHINE},virtualization=on,memory-backend=ddr"),
        "-m",
        &format!("{DDR_BYTES}B"),
    ]);
    command.args(["-object", &format!("memory-backend-file,id=ddr,share=on,size={DDR_BYTES},mem-path={ddr}")]);
    // Counting makes the PMU work. An idle processor's clock must follow the host's, or every
    // time-out would pass at once.
    command.args(["-icount", "shift=0,sleep=on", "-semihosting-config", "enable=on,target=native"]);
    command.args(["-chardev", &format!("file,id=uart,path={uart}"), "-serial", "chardev:uart"]);
    command.args(["-chardev", &format!("socket,id=monitor,fd={monitor_fd}"), "-mon", "chardev=monitor"]);
    // The board's slot is the second controller.
    let cache = if inserted.card.is_lasting() { "writethrough" } else { "unsafe" };
    command.args(["-drive", &format!("if=sd,index=1,format=raw,cache={cache},file={card}")]);
    command.args(["-drive", &format!("if=pflash,index=3,format=raw,file={efuses}")]);
    // The board's port is the fourth controller. The guest can open no connection of its own.
    for hub in 0..3 {
        command.args(["-nic", &format!("hubport,hubid={hub}")]);
    }
    let (subnet, guest) = inserted.identity().ok().and_then(|own| own.network.address).map(subnet).unwrap_or_default();
    let forwarding = format!("hostfwd=tcp:{address}-{guest}:{FIRMWARE_PORT}");
    command.args(["-nic", &format!("user,id={LINK},restrict=on,ipv6=off,{subnet}{forwarding}")]);
    command.arg("-kernel").arg(&products.shim).arg("-device").arg(option("loader,file=", &products.firmware));
    command
}

/// The three pages of 64 rows that QEMU reads, where the user's rows are the ninth to the sixteenth.
pub fn efuse_image(Efuses(key): &Efuses) -> [u8; 1024] {
    let mut image = [0; _];
    image[32..64].iter_mut().enumerate().for_each(|(place, byte)| *byte = key[place ^ 3]);
    image
}

pub fn check_caches(command: &mut Command) {
    command.args(["-device", &format!("loader,addr={SHIM_SETTING:#x},data={SPARE_MEMORY:#x},data-len=8")]);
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
