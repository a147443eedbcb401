//! What provisioning sets, and later commands change.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::net::Ipv4Addr;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use scotopic_protocol::identity::StaticAddress;

use crate::files::{self, Output};

#[derive(clap::Args)]
pub struct NetworkArgs {
    /// A static address, such as 192.0.2.10/24, in place of DHCP
    #[arg(long, value_name = "ADDRESS/BITS", value_parser = address)]
    address: Option<(Ipv4Addr, u8)>,
    /// The router for that address
    #[arg(long, value_name = "ADDRESS", requires = "address")]
    gateway: Option<Ipv4Addr>,
    /// The Ethernet address, such as 02:00:5e:00:53:01, in place of a random local one
    #[arg(long, value_name = "MAC", value_parser = mac)]
    pub mac: Option<[u8; 6]>,
}

impl NetworkArgs {
    pub fn address(&self) -> Option<StaticAddress> {
        self.address.map(|(address, prefix_bits)| StaticAddress { address, prefix_bits, gateway: self.gateway })
    }
}

fn address(text: &str) -> Result<(Ipv4Addr, u8), &'static str> {
    let parts = text.split_once('/').and_then(|(address, bits)| address.parse().ok().zip(bits.parse().ok()));
    parts.ok_or("expected an IPv4 address and its prefix, such as 192.0.2.10/24")
}

fn mac(text: &str) -> Result<[u8; 6], &'static str> {
    let byte = |pair: &str| u8::from_str_radix(pair, 16).ok().filter(|_| pair.len() == 2 && !pair.starts_with('+'));
    let bytes: Option<Vec<_>> = text.split([':', '-']).map(byte).collect();
    bytes.and_then(|bytes| bytes.try_into().ok()).ok_or("expected six pairs of hex digits, parted by colons")
}

pub fn mac_text(mac: [u8; 6]) -> String {
    mac.map(|byte| format!("{byte:02x}")).join(":")
}

pub fn address_text(address: Option<StaticAddress>) -> String {
    address.map_or("DHCP".into(), |own| format!("{}/{}", own.address, own.prefix_bits))
}

/// Refuses to add a certificate to a file that holds something else.
pub fn check_bundle(path: &Path) -> Result<()> {
    ensure!(!files::is_standard_stream(path), "--ca needs a file");
    if fs::metadata(path).is_ok_and(|file| file.len() > 0) {
        // It is read as an output that grows, not as an input.
        let mut text = Vec::new();
        File::open(path)?.take(16 << 20).read_to_end(&mut text)?;
        let is_bundle = String::from_utf8_lossy(&text).contains("-----BEGIN CERTIFICATE-----");
        ensure!(is_bundle, "{} exists, and holds no certificates", files::name(path));
    }
    Output::new(path, true).map(drop)
}

pub fn add_to_bundle(path: &Path, pem: &str) -> Result<()> {
    let file = File::options().append(true).create(true).open(path);
    let added = file.and_then(|mut file| writeln!(file, "\n{}", pem.trim_end()));
    added.with_context(|| format!("cannot write {}", files::name(path)))
}
