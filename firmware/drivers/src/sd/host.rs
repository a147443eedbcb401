//! The controller, as the SD Host Controller Simplified Specification 2.00 or 3.00 describes it. The processor
//! moves the data, so no DMA can reach memory. The first-stage loader sets its clock and pins.

use alloc::format;

use embedded_hal::delay::DelayNs;
use scotopic_store::{CardFault, SECTOR};

use crate::Registers;

const BLOCKS: usize = 0x04;
const ARGUMENT: usize = 0x08;
const COMMAND: usize = 0x0c;
const RESPONSE_0: usize = 0x10;
const RESPONSE_1: usize = 0x14;
const RESPONSE_2: usize = 0x18;
const RESPONSE_3: usize = 0x1c;
const BUFFER: usize = 0x20;
const PRESENT_STATE: usize = 0x24;
const HOST_CONTROL: usize = 0x28;
const CLOCK_CONTROL: usize = 0x2c;
const STATUS: usize = 0x30;
const STATUS_ENABLE: usize = 0x34;
const VERSION: usize = 0xfc;

// COMMAND, whose low half is the transfer mode
const COUNT_BLOCKS: u32 = 1 << 1;
const AUTOMATIC_STOP: u32 = 1 << 2;
const FROM_CARD: u32 = 1 << 4;
const MANY_BLOCKS: u32 = 1 << 5;
const CHECK_CRC: u32 = 1 << 19;
const CHECK_INDEX: u32 = 1 << 20;
const HAS_DATA: u32 = 1 << 21;
const TRANSFER: u32 = HAS_DATA | MANY_BLOCKS | AUTOMATIC_STOP | COUNT_BLOCKS;

// PRESENT_STATE
const LINES_IN_USE: u32 = 0b11;
const CARD_PRESENT: u32 = 0b11 << 16;

// HOST_CONTROL
const FOUR_DATA_LINES: u32 = 1 << 1;
const POWER_ON: u32 = 1 << 8;
const VOLTS_3_3: u32 = 0b111 << 9;

// CLOCK_CONTROL
const INTERNAL_CLOCK: u32 = 1 << 0;
const CLOCK_STABLE: u32 = 1 << 1;
const CARD_CLOCK: u32 = 1 << 2;
const LONGEST_DATA_TIMEOUT: u32 = 0xe << 16;
const RESET_ALL: u32 = 1 << 24;
const RESET_LINES: u32 = 0b11 << 25;

// STATUS
const COMMAND_COMPLETE: u32 = 1 << 0;
const TRANSFER_COMPLETE: u32 = 1 << 1;
const WRITE_READY: u32 = 1 << 4;
const READ_READY: u32 = 1 << 5;
const ERRORS: u32 = 0xffff << 16;

/// In VERSION's third byte.
const VERSION_3: u32 = 2;

/// The standard allows 25 MHz, but this controller meets the default mode's timing only up to here.
const TRANSFER_KILOHERTZ: u32 = 19_000;
/// A card may take half a second over a write.
const PATIENCE_MICROSECONDS: u32 = 2_000_000;

/// What a command is answered with, as bits of COMMAND.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u32)]
pub enum Response {
    None = 0,
    Long = 0b01 << 16 | CHECK_CRC,
    Unchecked = 0b10 << 16,
    Short = 0b10 << 16 | CHECK_CRC | CHECK_INDEX,
    ThenBusy = 0b11 << 16 | CHECK_CRC | CHECK_INDEX,
}

pub struct Host<D> {
    pub registers: Registers,
    /// The controller's clock is at most this.
    pub base_kilohertz: u32,
    pub delay: D,
}

impl<D: DelayNs> Host<D> {
    pub fn until(
        &mut self,
        what: &str,
        mut is_done: impl FnMut(&mut Self) -> Result<bool, CardFault>,
    ) -> Result<(), CardFault> {
        let mut waited = 0;
        while !is_done(self)? {
            if waited > PATIENCE_MICROSECONDS {
                return Err(CardFault(format!("it timed out in {what}")));
            }
            let pause = (waited / 8).clamp(10, 1000);
            self.delay.delay_us(pause);
            waited += pause;
        }
        Ok(())
    }

    /// Waits for one bit of STATUS, and clears it.
    fn take(&mut self, event: u32, index: u8) -> Result<(), CardFault> {
        self.until("a command", |host| match host.registers.read(STATUS) {
            status if status & ERRORS != 0 => Err(CardFault(format!("command {index} gave error {:#x}", status >> 16))),
            status => Ok(status & event != 0),
        })?;
        self.registers.write(STATUS, event);
        Ok(())
    }

    pub fn power_up(&mut self) -> Result<(), CardFault> {
        self.registers.write(CLOCK_CONTROL, RESET_ALL);
        self.until("the controller's reset", |host| Ok(host.registers.read(CLOCK_CONTROL) & RESET_ALL == 0))?;
        // The reset cut the KV260's supply to the card, which must run down before it returns.
        self.delay.delay_ms(50);
        // It also restarted the debouncing of the slot's switch. Until that ends, the power stays off.
        self.until("finding a card", |host| Ok(host.registers.read(PRESENT_STATE) & CARD_PRESENT == CARD_PRESENT))
            .map_err(|_| CardFault("none is inserted".into()))?;
        self.registers.write(HOST_CONTROL, VOLTS_3_3);
        self.registers.write(HOST_CONTROL, VOLTS_3_3 | POWER_ON);
        self.registers.write(STATUS_ENABLE, ERRORS | COMMAND_COMPLETE | TRANSFER_COMPLETE | WRITE_READY | READ_READY);
        self.set_clock(400)?;
        // The supply may take 35 ms to rise, and then the card needs 74 clocks.
        self.delay.delay_ms(40);
        Ok(())
    }

    /// After an error, the controller takes no command until this is done.
    pub fn reset_lines(&mut self) -> Result<(), CardFault> {
        self.registers.modify(CLOCK_CONTROL, |control| control | RESET_LINES);
        self.until("the lines' reset", |host| Ok(host.registers.read(CLOCK_CONTROL) & RESET_LINES == 0))
    }

    /// For a card that has been told to use four lines.
    pub fn speed_up(&mut self) -> Result<(), CardFault> {
        self.registers.modify(HOST_CONTROL, |control| control | FOUR_DATA_LINES);
        self.set_clock(TRANSFER_KILOHERTZ)
    }

    fn set_clock(&mut self, kilohertz: u32) -> Result<(), CardFault> {
        let least = self.base_kilohertz.div_ceil(2 * kilohertz);
        let divisor =
            if self.registers.read(VERSION) >> 16 & 0xff < VERSION_3 { least.next_power_of_two() } else { least };
        let control = LONGEST_DATA_TIMEOUT | (divisor & 0xff) << 8 | (divisor >> 8) << 6 | INTERNAL_CLOCK;
        self.registers.write(CLOCK_CONTROL, 0);
        self.registers.write(CLOCK_CONTROL, control);
        self.until("the clock's start", |host| Ok(host.registers.read(CLOCK_CONTROL) & CLOCK_STABLE != 0))?;
        self.registers.write(CLOCK_CONTROL, control | CARD_CLOCK);
        // Controllers of this family can call the clock stable before it is.
        self.delay.delay_ms(20);
        Ok(())
    }

    fn issue(&mut self, index: u8, argument: u32, bits: u32, blocks: usize) -> Result<(), CardFault> {
        self.until("the last command", |host| Ok(host.registers.read(PRESENT_STATE) & LINES_IN_USE == 0))?;
        self.registers.write(STATUS, !0);
        self.registers.write(BLOCKS, (blocks as u32) << 16 | SECTOR as u32);
        self.registers.write(ARGUMENT, argument);
        self.registers.write(COMMAND, u32::from(index) << 24 | bits);
        self.take(COMMAND_COMPLETE, index)
    }

    /// Returns the first 32 bits of the response's content.
    pub fn command(&mut self, index: u8, argument: u32, response: Response) -> Result<u32, CardFault> {
        self.issue(index, argument, response as u32, 0)?;
        if response == Response::ThenBusy {
            self.take(TRANSFER_COMPLETE, index)?;
        }
        Ok(self.registers.read(RESPONSE_0))
    }

    /// The register that a long response carried. The controller drops its lowest byte, the CRC.
    pub fn long_response(&mut self) -> u128 {
        [RESPONSE_3, RESPONSE_2, RESPONSE_1, RESPONSE_0]
            .into_iter()
            .fold(0, |high, word| high << 32 | u128::from(self.registers.read(word)))
            << 8
    }

    /// Returns the card's status from the start of the transfer.
    pub fn read(&mut self, index: u8, address: u32, blocks: &mut [[u8; SECTOR]]) -> Result<u32, CardFault> {
        self.issue(index, address, Response::Short as u32 | TRANSFER | FROM_CARD, blocks.len())?;
        for block in blocks {
            self.take(READ_READY, index)?;
            block.as_chunks_mut().0.fill_with(|| self.registers.read(BUFFER).to_le_bytes());
        }
        self.take(TRANSFER_COMPLETE, index).map(|()| self.registers.read(RESPONSE_0))
    }

    /// As [`Self::read`]. The transfer is complete only when the card has stopped signalling that it is busy.
    pub fn write(&mut self, index: u8, address: u32, blocks: &[[u8; SECTOR]]) -> Result<u32, CardFault> {
        self.issue(index, address, Response::Short as u32 | TRANSFER, blocks.len())?;
        for block in blocks {
            self.take(WRITE_READY, index)?;
            block.as_chunks().0.iter().for_each(|&word| self.registers.write(BUFFER, u32::from_le_bytes(word)));
        }
        self.take(TRANSFER_COMPLETE, index).map(|()| self.registers.read(RESPONSE_0))
    }
}
