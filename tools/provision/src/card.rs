//! A card as the host sees it: a block device, or an image in a file.

use std::fs::{File, TryLockError};
use std::io::{self, Seek, SeekFrom};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::Path;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use scotopic_store::{Card, CardFault, SECTOR};

use crate::{Error, IMAGE_SECTORS};

/// It is locked against other programs of this project for as long as any clone lasts.
#[derive(Clone, Debug)]
pub struct CardFile {
    file: Arc<File>,
    sectors: u64,
    lasting: bool,
}

impl CardFile {
    /// Linux refuses a device that is mounted.
    pub fn open(path: &Path) -> Result<CardFile, Error> {
        CardFile::new(File::options().read(true).write(true).custom_flags(libc::O_EXCL).open(path)?, true)
    }

    /// It takes no lock, so it also opens the card of a running appliance. A write to it fails.
    pub fn open_to_read(path: &Path) -> Result<CardFile, Error> {
        let mut file = File::open(path)?;
        Ok(CardFile { sectors: file.seek(SeekFrom::End(0))? / SECTOR as u64, file: Arc::new(file), lasting: true })
    }

    /// A blank, sparse image that only its owner can read, since it will hold a private key.
    pub fn create(path: &Path) -> Result<CardFile, Error> {
        CardFile::sized(File::options().read(true).write(true).create_new(true).mode(0o600).open(path)?, true)
    }

    /// A blank image that has no name, and ends with the program.
    pub fn temporary() -> Result<CardFile, Error> {
        CardFile::sized(tempfile::tempfile()?, false)
    }

    /// Whether writes must reach the medium.
    pub fn is_lasting(&self) -> bool {
        self.lasting
    }

    /// Whether the first MiB is empty, where any partition table or file system would show.
    pub(crate) fn starts_blank(&self) -> io::Result<bool> {
        let mut start = vec![0; self.sectors.min(2048) as usize * SECTOR];
        self.file.read_exact_at(&mut start, 0)?;
        Ok(start.iter().all(|&byte| byte == 0))
    }

    fn sized(file: File, lasting: bool) -> Result<CardFile, Error> {
        file.set_len(IMAGE_SECTORS * SECTOR as u64)?;
        CardFile::new(file, lasting)
    }

    fn new(mut file: File, lasting: bool) -> Result<CardFile, Error> {
        // The QEMU of an appliance that was just killed holds the lock a moment longer.
        let deadline = Instant::now() + Duration::from_secs(2);
        while matches!(file.try_lock(), Err(TryLockError::WouldBlock)) && Instant::now() < deadline {
            thread::sleep(Duration::from_millis(10));
        }
        file.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => Error::InUse,
            TryLockError::Error(error) => error.into(),
        })?;
        // A device's metadata gives no size.
        let sectors = file.seek(SeekFrom::End(0))? / SECTOR as u64;
        Ok(CardFile { file: file.into(), sectors, lasting })
    }
}

impl AsFd for CardFile {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.file.as_fd()
    }
}

fn fault(error: io::Error) -> CardFault {
    CardFault(error.to_string())
}

impl Card for CardFile {
    fn sectors(&self) -> u64 {
        self.sectors
    }

    fn read(&mut self, first: u64, bytes: &mut [u8]) -> Result<(), CardFault> {
        self.file.read_exact_at(bytes, first * SECTOR as u64).map_err(fault)
    }

    fn write(&mut self, first: u64, bytes: &[u8]) -> Result<(), CardFault> {
        self.file.write_all_at(bytes, first * SECTOR as u64).map_err(fault)?;
        if self.lasting { self.file.sync_data().map_err(fault) } else { Ok(()) }
    }
}
