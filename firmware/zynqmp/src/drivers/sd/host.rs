//! Controller SD1, as the SD Host Controller Simplified Specification 3.00 describes it. The processor
//! moves the data, so no DMA can reach memory. The first-stage loader sets its clock and pins.

use alloc::format;
use core::time::Duration;

use embedded_hal::delay::DelayNs;
use scotopic_store::{CardFault, SECTOR};

use crate::drivers::register::registers;
use crate::drivers::timer::{self, Delay};

registers!(0xff17_0000:
    BLOCKS = 0x04,
    ARGUMENT = 0x08,
    COMMAND = 0x0c,
    RESPONSE_0 = 0x10,
    RESPONSE_1 = 0x14,
    RESPONSE_2 = 0x18,
    RESPONSE_3 = 0x1c,
    BUFFER = 0x20,
    PRESENT_STATE = 0x24,
    HOST_CONTROL = 0x28,
    CLOCK_CONTROL = 0x2c,
    STATUS = 0x30,
    STATUS_ENABLE = 0x34,
);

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

/// The controller's clock is at most this.
const BASE_KILOHERTZ: u32 = 200_000;
/// The standard allows 25 MHz, but this controller meets the default mode's timing only up to here.
const TRANSFER_KILOHERTZ: u32 = 19_000;
/// A card may take half a second over a write.
const PATIENCE: Duration = Duration::from_secs(2);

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

pub fn until(what: &str, mut is_done: impl FnMut() -> Result<bool, CardFault>) -> Result<(), CardFault> {
    let deadline = timer::uptime_nanos() + PATIENCE.as_nanos() as u64;
    while !is_done()? {
        if timer::uptime_nanos() > deadline {
            return Err(CardFault(format!("it timed out in {what}")));
        }
        Delay.delay_us(10);
    }
    Ok(())
}

/// Waits for one bit of STATUS, and clears it.
fn take(event: u32, index: u8) -> Result<(), CardFault> {
    until("a command", || match STATUS.read() {
        status if status & ERRORS != 0 => Err(CardFault(format!("command {index} gave error {:#x}", status >> 16))),
        status => Ok(status & event != 0),
    })?;
    STATUS.write(event);
    Ok(())
}

pub fn power_up() -> Result<(), CardFault> {
    CLOCK_CONTROL.write(RESET_ALL);
    until("the controller's reset", || Ok(CLOCK_CONTROL.read() & RESET_ALL == 0))?;
    // The reset cut the KV260's supply to the card, which must run down before it returns.
    Delay.delay_ms(50);
    // It also restarted the debouncing of the slot's switch. Until that ends, the power stays off.
    until("finding a card", || Ok(PRESENT_STATE.read() & CARD_PRESENT == CARD_PRESENT))
        .map_err(|_| CardFault("none is inserted".into()))?;
    HOST_CONTROL.write(VOLTS_3_3);
    HOST_CONTROL.write(VOLTS_3_3 | POWER_ON);
    STATUS_ENABLE.write(ERRORS | COMMAND_COMPLETE | TRANSFER_COMPLETE | WRITE_READY | READ_READY);
    set_clock(400)?;
    // The supply may take 35 ms to rise, and then the card needs 74 clocks.
    Delay.delay_ms(40);
    Ok(())
}

/// After an error, the controller takes no command until this is done.
pub fn reset_lines() -> Result<(), CardFault> {
    CLOCK_CONTROL.write(CLOCK_CONTROL.read() | RESET_LINES);
    until("the lines' reset", || Ok(CLOCK_CONTROL.read() & RESET_LINES == 0))
}

/// For a card that has been told to use four lines.
pub fn speed_up() -> Result<(), CardFault> {
    HOST_CONTROL.write(HOST_CONTROL.read() | FOUR_DATA_LINES);
    set_clock(TRANSFER_KILOHERTZ)
}

fn set_clock(kilohertz: u32) -> Result<(), CardFault> {
    let divisor = BASE_KILOHERTZ.div_ceil(2 * kilohertz);
    let control = LONGEST_DATA_TIMEOUT | (divisor & 0xff) << 8 | (divisor >> 8) << 6 | INTERNAL_CLOCK;
    CLOCK_CONTROL.write(0);
    CLOCK_CONTROL.write(control);
    until("the clock's start", || Ok(CLOCK_CONTROL.read() & CLOCK_STABLE != 0))?;
    CLOCK_CONTROL.write(control | CARD_CLOCK);
    // Controllers of this family can call the clock stable before it is.
    Delay.delay_ms(20);
    Ok(())
}

fn issue(index: u8, argument: u32, bits: u32, blocks: usize) -> Result<(), CardFault> {
    until("the last command", || Ok(PRESENT_STATE.read() & LINES_IN_USE == 0))?;
    STATUS.write(!0);
    BLOCKS.write((blocks as u32) << 16 | SECTOR as u32);
    ARGUMENT.write(argument);
    COMMAND.write(u32::from(index) << 24 | bits);
    take(COMMAND_COMPLETE, index)
}

/// Returns the first 32 bits of the response's content.
pub fn command(index: u8, argument: u32, response: Response) -> Result<u32, CardFault> {
    issue(index, argument, response as u32, 0)?;
    if response == Response::ThenBusy {
        take(TRANSFER_COMPLETE, index)?;
    }
    Ok(RESPONSE_0.read())
}

/// The register that a long response carried. The controller drops its lowest byte, the CRC.
pub fn long_response() -> u128 {
    [RESPONSE_3, RESPONSE_2, RESPONSE_1, RESPONSE_0].iter().fold(0, |high, word| high << 32 | u128::from(word.read()))
        << 8
}

/// Returns the card's status from the start of the transfer.
pub fn read(index: u8, address: u32, blocks: &mut [[u8; SECTOR]]) -> Result<u32, CardFault> {
    issue(index, address, Response::Short as u32 | TRANSFER | FROM_CARD, blocks.len())?;
    for block in blocks {
        take(READ_READY, index)?;
        block.as_chunks_mut().0.fill_with(|| BUFFER.read().to_le_bytes());
    }
    take(TRANSFER_COMPLETE, index).map(|()| RESPONSE_0.read())
}

/// As [`read`]. The transfer is complete only when the card has stopped signalling that it is busy.
pub fn write(index: u8, address: u32, blocks: &[[u8; SECTOR]]) -> Result<u32, CardFault> {
    issue(index, address, Response::Short as u32 | TRANSFER, blocks.len())?;
    for block in blocks {
        take(WRITE_READY, index)?;
        block.as_chunks().0.iter().for_each(|&word| BUFFER.write(u32::from_le_bytes(word)));
    }
    take(TRANSFER_COMPLETE, index).map(|()| RESPONSE_0.read())
}
