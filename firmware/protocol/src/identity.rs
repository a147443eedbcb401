//! What belongs to one appliance: its addresses, its certificate, its device's key and its card's mark.

use alloc::string::String;
use core::net::Ipv4Addr;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StaticAddress {
    pub address: Ipv4Addr,
    pub prefix_bits: u8,
    pub gateway: Option<Ipv4Addr>,
}

impl StaticAddress {
    /// Refuses what a host cannot have as its address.
    pub fn check(&self) -> Result<(), &'static str> {
        if !(1..=30).contains(&self.prefix_bits) {
            return Err("the prefix must have 1 to 30 bits");
        }
        let hosts = u32::MAX >> self.prefix_bits;
        let is_host = |address: Ipv4Addr| {
            let special = matches!(address.octets()[0], 0 | 127 | 224..);
            !special && (1..hosts).contains(&(address.to_bits() & hosts))
        };
        let is_neighbour = |other: Ipv4Addr| (1..=hosts).contains(&(other.to_bits() ^ self.address.to_bits()));
        if !is_host(self.address) {
            Err("the address is not one that a host can have")
        } else if self.gateway.is_some_and(|gateway| !is_host(gateway) || !is_neighbour(gateway)) {
            Err("the gateway must be another host on the same subnet")
        } else {
            Ok(())
        }
    }
}

/// `GET` and `PUT /v1/network`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Network {
    pub mac: [u8; 6],
    /// `None` stands for DHCP.
    pub address: Option<StaticAddress>,
}

impl Network {
    pub fn check(&self) -> Result<(), &'static str> {
        if self.mac[0] & 1 == 1 || self.mac == [0; 6] {
            return Err("the MAC address must be a unicast one");
        }
        self.address.as_ref().map_or(Ok(()), StaticAddress::check)
    }
}

named! {
    /// Where a device keeps the key to which its card is sealed. The card stores the order of these.
    KeySource {
        Efuses = "efuses",
        Tpm = "tpm",
        Declined = "none",
    }
}

/// `GET` and `PUT /v1/certificate`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CertificateInfo {
    /// The appliance's own, in DER, as hex.
    pub certificate: String,
    /// Seconds since 1970, of whichever in its chain expires first.
    pub expires: u64,
    pub device_key: Option<KeySource>,
    /// Whether its key lay on the card in the clear before it was sealed.
    pub key_exposed: bool,
}

/// An administrator's replies carry the card's mark in this header.
pub const MARK_HEADER: &str = "Scotopic-Card";

/// Splits a mark into its card's name and its epoch, which grows with each change to the card.
///
/// The name of a card that has been sealed to a device starts with the name that it had before.
pub fn parse_mark(mark: &str) -> Option<(&str, u64)> {
    let is_name = |name: &str| (1..=32).contains(&name.len()) && name.bytes().all(|byte| byte.is_ascii_hexdigit());
    let (name, epoch) = mark.split_once('-').filter(|(name, _)| is_name(name))?;
    Some((name, u64::from_str_radix(epoch, 16).ok().filter(|&epoch| epoch < 1 << 63)?))
}

pub fn mark(name: &str, epoch: u64) -> String {
    alloc::format!("{name}-{epoch:016x}")
}
