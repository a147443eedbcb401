//! What the store needs from the medium under it.

use alloc::string::String;

/// Bytes in a sector.
pub const SECTOR: usize = 512;

/// Why the medium could not be read or written.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct CardFault(pub String);

/// An SD card, or an image of one. Lengths are whole sectors, and the caller stays within the card.
pub trait Card {
    fn sectors(&self) -> u64;

    fn read(&mut self, first: u64, bytes: &mut [u8]) -> Result<(), CardFault>;

    /// The bytes are safe once it returns. A power cut before that may leave anything in these
    /// sectors, but changes no other.
    fn write(&mut self, first: u64, bytes: &[u8]) -> Result<(), CardFault>;
}

/// The MBR type for data that is no file system.
pub const PARTITION_TYPE: u8 = 0xda;
