use crate::{CardFault, DeviceFault, PARTITION_TYPE};

/// No message holds a secret.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("the card failed: {0}")]
    Card(#[from] CardFault),
    #[error("the device's key is unusable: {0}")]
    Device(#[from] DeviceFault),
    #[error("the card is sealed to another device; an emulator takes that one's key as --efuses FILE")]
    OtherDevice,
    #[error("the card is sealed to no device yet; choose --device-key efuses or tpm, or decline with none")]
    NoKeySource,
    #[error("the card is sealed to the device's {0} already")]
    SealedAlready(&'static str),
    #[error("the noise source failed its {0} test")]
    Noise(&'static str),
    #[error("the card has no partition of type {PARTITION_TYPE:#04x} in an MBR partition table")]
    NoPartition,
    #[error("the store's partition has {found} bytes, and needs at least {least}")]
    TooSmall { found: u64, least: u64 },
    #[error("the card has not been provisioned")]
    Unprovisioned,
    #[error("the card has no intact random seed")]
    NoSeed,
    #[error("the {what} has format version {version}, which this release cannot read")]
    Version { what: &'static str, version: u32 },
    #[error("the card is damaged: {0}")]
    Damaged(&'static str),
    #[error("the certificates and their key take {found} bytes, and the limit is {most}")]
    IdentityTooLarge { found: usize, most: usize },
    #[error("the network settings are unusable: {0}")]
    Network(&'static str),
    #[error("a passphrase has {least} to {most} bytes, and this one has {found}")]
    PassphraseLength { found: usize, least: usize, most: usize },
    #[error("the passphrase is wrong")]
    WrongPassphrase,
    #[error("Argon2id with {memory_kib} KiB and {passes} passes is outside the limits")]
    Cost { memory_kib: u32, passes: u32 },
    #[error("there is not enough memory to derive a key from the passphrase")]
    OutOfMemory,
    #[error("the card holds more than the {0} bytes of keys and records that this chip's memory allows")]
    TooLarge(usize),
    #[error("the card is full: this needs {needed} bytes of it, and there is room for {room}")]
    Full { needed: usize, room: usize },
    #[error("an entry's name is too long")]
    Name,
    #[error("this is not a backup, or it is cut short")]
    NotBackup,
    #[error("the backup's passphrase is wrong, or the backup is damaged")]
    BackupSealed,
}
