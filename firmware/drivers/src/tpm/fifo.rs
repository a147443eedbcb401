//! A TPM's FIFO interface over SPI, at locality 0, as in the TCG's PC Client Platform TPM Profile.

use alloc::vec::Vec;

use embedded_hal::delay::DelayNs;
use zeroize::Zeroizing;

const ACCESS: u8 = 0x00;
const STATUS: u8 = 0x18;
const DATA: u8 = 0x24;

// ACCESS
const REQUEST_USE: u8 = 1 << 1;
const ACTIVE: u8 = 1 << 5;
// ACCESS and STATUS
const VALID: u8 = 1 << 7;
// STATUS
const DATA_AVAILABLE: u8 = 1 << 4;
const GO: u8 = 1 << 5;
const COMMAND_READY: u8 = 1 << 6;

const READ: u8 = 1 << 7;
const MOST_IN_A_TRANSFER: usize = 64;
const MOST_WAIT_STATES: usize = 1000;
const LONGEST_COMMAND_MILLIS: usize = 5000;
/// A tag, a size and a code.
pub const HEADER_BYTES: usize = 10;
const MOST_RESPONSE_BYTES: usize = 1024;

pub trait Bus {
    fn select(&mut self, is_selected: bool);

    /// `None` if the controller is stuck.
    fn exchange(&mut self, byte: u8) -> Option<u8>;
}

pub struct Fifo<B, D>(pub B, pub D);

impl<B: Bus, D: DelayNs> Fifo<B, D> {
    /// Sends `bytes`, and leaves what came back in their place.
    fn transfer(&mut self, direction: u8, register: u8, bytes: &mut [u8]) -> Option<()> {
        let header = [direction | (bytes.len() - 1) as u8, 0xd4, 0, register];
        let mut transfer = |bus: &mut B| {
            // The lowest bit of each answer from the header's last on says whether the TPM is ready.
            let mut answers =
                header.into_iter().chain([0; MOST_WAIT_STATES]).map(|byte| bus.exchange(byte)).enumerate();
            answers.find(|&(index, answer)| answer.is_none_or(|answer| index >= 3 && answer & 1 == 1))?.1?;
            bytes.iter_mut().try_for_each(|byte| bus.exchange(*byte).map(|answer| *byte = answer))
        };
        self.0.select(true);
        let outcome = transfer(&mut self.0);
        self.0.select(false);
        outcome
    }

    /// Polls a register until `read` makes something of it.
    fn wait<const N: usize, T>(&mut self, register: u8, read: impl Fn([u8; N]) -> Option<T>) -> Option<T> {
        for _ in 0..LONGEST_COMMAND_MILLIS {
            let mut bytes = [0; N];
            self.transfer(READ, register, &mut bytes)?;
            match read(bytes) {
                Some(found) => return Some(found),
                None => self.1.delay_ms(1),
            }
        }
        None
    }

    fn wait_for(&mut self, register: u8, bits: u8) -> Option<()> {
        // A bus with nothing on it reads as all ones.
        self.wait(register, |[value]| (value & bits == bits && value != 0xff).then_some(()))
    }

    /// Moves data in the bursts that the TPM allows.
    fn stream(&mut self, direction: u8, mut bytes: &mut [u8]) -> Option<()> {
        while !bytes.is_empty() {
            let burst =
                self.wait(STATUS, |[_, low, high, _]| Some(u16::from_le_bytes([low, high])).filter(|&it| it > 0))?;
            let length = bytes.len().min(burst.into()).min(MOST_IN_A_TRANSFER);
            self.transfer(direction, DATA, bytes.split_off_mut(..length)?)?;
        }
        Some(())
    }

    /// Gives the response, which has at least its header.
    pub fn execute(&mut self, command: &[u8]) -> Option<Zeroizing<Vec<u8>>> {
        self.transfer(0, ACCESS, &mut [REQUEST_USE])?;
        self.wait_for(ACCESS, VALID | ACTIVE)?;
        self.transfer(0, STATUS, &mut [COMMAND_READY])?;
        self.wait_for(STATUS, COMMAND_READY)?;
        self.stream(0, &mut Vec::from(command))?;
        self.wait_for(STATUS, VALID)?;
        self.transfer(0, STATUS, &mut [GO])?;
        self.wait_for(STATUS, VALID | DATA_AVAILABLE)?;

        let mut response = Zeroizing::new(alloc::vec![0; MOST_RESPONSE_BYTES]);
        self.stream(READ, &mut response[..HEADER_BYTES])?;
        let length = u32::from_be_bytes(*response[2..].first_chunk()?) as usize;
        self.stream(READ, response.get_mut(HEADER_BYTES..length)?)?;
        response.truncate(length);
        self.transfer(0, STATUS, &mut [COMMAND_READY]).map(|()| response)
    }
}
