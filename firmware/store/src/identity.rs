//! What the appliance needs in order to be reached while it is locked. It is not encrypted.

use alloc::vec;
use alloc::vec::Vec;
use core::net::Ipv4Addr;

use serde::{Deserialize, Serialize};
use zeroize::Zeroizing;

use crate::partition::{IDENTITY, Partition};
use crate::{Error, SECTOR, sha256};

const MAGIC: &[u8; 8] = b"SCOTCARD";
/// Of the whole store.
const VERSION: u32 = 1;
const BYTES: usize = (IDENTITY.end - IDENTITY.start) as usize * SECTOR;
const HEADER_BYTES: usize = MAGIC.len() + 4;
const CHECKED_BYTES: usize = BYTES - 32;

#[derive(Clone, Serialize, Deserialize)]
pub struct Identity {
    pub mac: [u8; 6],
    /// `None` stands for DHCP.
    pub address: Option<StaticAddress>,
    /// In DER, the appliance's own first.
    pub certificates: Vec<Vec<u8>>,
    /// In DER: PKCS #8, SEC 1 or PKCS #1.
    pub private_key: Zeroizing<Vec<u8>>,
    /// Allows the schemes that are not secure. It is here so that no request and no backup can set it.
    pub insecure: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StaticAddress {
    pub address: Ipv4Addr,
    pub prefix_bits: u8,
    pub gateway: Option<Ipv4Addr>,
}

impl StaticAddress {
    /// Refuses what a host cannot have as its address.
    pub fn check(&self) -> Result<(), Error> {
        if !(1..=30).contains(&self.prefix_bits) {
            return Err(Error::Network("the prefix must have 1 to 30 bits"));
        }
        let hosts = u32::MAX >> self.prefix_bits;
        let is_host = |address: Ipv4Addr| {
            let special = matches!(address.octets()[0], 0 | 127 | 224..);
            !special && (1..hosts).contains(&(address.to_bits() & hosts))
        };
        let is_neighbour = |other: Ipv4Addr| (1..=hosts).contains(&(other.to_bits() ^ self.address.to_bits()));
        if !is_host(self.address) {
            Err(Error::Network("the address is not one that a host can have"))
        } else if self.gateway.is_some_and(|gateway| !is_host(gateway) || !is_neighbour(gateway)) {
            Err(Error::Network("the gateway must be another host on the same subnet"))
        } else {
            Ok(())
        }
    }
}

impl Identity {
    fn check(&self) -> Result<(), Error> {
        if self.mac[0] & 1 == 1 || self.mac == [0; 6] {
            return Err(Error::Network("the MAC address must be a unicast one"));
        }
        self.address.as_ref().map_or(Ok(()), StaticAddress::check)
    }

    /// The whole area: a header, the fields, zeros, and the SHA-256 of all that.
    pub(crate) fn encode(&self) -> Result<Zeroizing<Vec<u8>>, Error> {
        self.check()?;
        let mut bytes = Zeroizing::new(vec![0; BYTES]);
        let (checked, digest) = bytes.split_at_mut(CHECKED_BYTES);
        checked[..HEADER_BYTES].copy_from_slice(&[&MAGIC[..], &VERSION.to_le_bytes()].concat());
        postcard::to_slice(self, &mut checked[HEADER_BYTES..]).map_err(|_| Error::IdentityTooLarge {
            found: self.private_key.len() + self.certificates.iter().map(Vec::len).sum::<usize>(),
            most: CHECKED_BYTES - 128,
        })?;
        digest.copy_from_slice(&sha256(checked));
        Ok(bytes)
    }

    /// With the digest of its area.
    pub(crate) fn read(partition: &mut Partition) -> Result<(Identity, [u8; 32]), Error> {
        let mut bytes = Zeroizing::new(vec![0; BYTES]);
        partition.read(IDENTITY.start, &mut bytes)?;
        let (checked, stored) = bytes.split_at(CHECKED_BYTES);
        let rest = checked.strip_prefix(MAGIC).and_then(<[u8]>::split_first_chunk);
        let (version, fields) = rest.ok_or(Error::Unprovisioned)?;
        let (version, digest) = (u32::from_le_bytes(*version), sha256(checked));
        if version != VERSION {
            return Err(Error::Version { what: "card", version });
        }
        let identity = postcard::from_bytes::<Identity>(fields).ok().filter(|_| stored == digest);
        let identity = identity.ok_or(Error::Damaged("its identity does not match its checksum"))?;
        identity.check()?;
        Ok((identity, digest))
    }
}
