//! The SD card, as the Physical Layer Simplified Specification describes those of version 2.00 and
//! later. Its write cache, if it has one, stays off, as it is at power-up.

mod host;

use alloc::format;

use embedded_hal::delay::DelayNs;
use host::{Host, Response};
use scotopic_store::{Card, CardFault, SECTOR};

use crate::Registers;

const GO_IDLE: u8 = 0;
const ALL_SEND_CID: u8 = 2;
const SEND_RELATIVE_ADDRESS: u8 = 3;
const SELECT: u8 = 7;
const SEND_INTERFACE_CONDITION: u8 = 8;
const SEND_CSD: u8 = 9;
const STOP: u8 = 12;
const SEND_STATUS: u8 = 13;
const SET_BLOCK_LENGTH: u8 = 16;
const READ_BLOCKS: u8 = 18;
const WRITE_BLOCKS: u8 = 25;
const APPLICATION: u8 = 55;
// Each of these follows APPLICATION.
const SET_BUS_WIDTH: u8 = 6;
const SEND_OPERATING_CONDITION: u8 = 41;

/// 2.7 to 3.6 V, and a pattern that the card echoes.
const INTERFACE_CONDITION: u32 = 0x1aa;
// The operating conditions register
const VOLTS_3_2_TO_3_4: u32 = 0b11 << 20;
const HIGH_CAPACITY: u32 = 1 << 30;
const POWERED_UP: u32 = 1 << 31;
// The card's status. Of its errors this leaves out only OUT_OF_RANGE, which a transfer that ends at
// the last block may raise.
const STATUS_ERRORS: u32 = 0x7df9_0000;
const STATE: u32 = 0xf << 9;
const TRANSFER_STATE: u32 = 4 << 9;

const BLOCKS_AT_ONCE: usize = 1024;
const RETRIES: usize = 2;

pub struct Sd<D> {
    host: Host<D>,
    /// The relative address, as commands take it.
    handle: u32,
    sectors: u64,
    /// Whether addresses count blocks, and not bytes.
    high_capacity: bool,
}

impl<D: DelayNs> Sd<D> {
    pub fn new(registers: Registers, base_kilohertz: u32, delay: D) -> Result<Self, CardFault> {
        let mut host = Host { registers, base_kilohertz, delay };
        host.power_up()?;
        host.command(GO_IDLE, 0, Response::None)?;
        if host.command(SEND_INTERFACE_CONDITION, INTERFACE_CONDITION, Response::Short)? & 0xfff != INTERFACE_CONDITION
        {
            return Err(CardFault("it does not work at 3.3 V".into()));
        }
        let mut conditions = 0;
        host.until("its start", |host| {
            host.command(APPLICATION, 0, Response::Short)?;
            conditions =
                host.command(SEND_OPERATING_CONDITION, HIGH_CAPACITY | VOLTS_3_2_TO_3_4, Response::Unchecked)?;
            Ok(conditions & POWERED_UP != 0)
        })?;
        host.command(ALL_SEND_CID, 0, Response::Long)?;
        let handle = host.command(SEND_RELATIVE_ADDRESS, 0, Response::Short)? & 0xffff_0000;
        host.command(SEND_CSD, handle, Response::Long)?;
        let sectors = sectors_of(host.long_response())?;
        host.command(SELECT, handle, Response::ThenBusy)?;
        host.command(APPLICATION, handle, Response::Short)?;
        check(host.command(SET_BUS_WIDTH, 0b10, Response::Short)?)?;
        host.speed_up()?;
        check(host.command(SET_BLOCK_LENGTH, SECTOR as u32, Response::Short)?)?;
        Ok(Sd { host, handle, sectors, high_capacity: conditions & HIGH_CAPACITY != 0 })
    }

    /// Of each run of blocks, from the sector `first`.
    fn addresses(&self, first: u64) -> impl Iterator<Item = u32> + use<D> {
        let scale = if self.high_capacity { 1 } else { SECTOR as u64 };
        (first..).step_by(BLOCKS_AT_ONCE).map(move |sector| (sector * scale) as u32)
    }

    /// Noise on the lines spoils a checksum now and then, and both kinds of transfer can be repeated.
    fn transfer(&mut self, mut attempt: impl FnMut(&mut Host<D>) -> Result<u32, CardFault>) -> Result<(), CardFault> {
        let Sd { host, handle, .. } = self;
        let mut attempt = |host: &mut _| attempt(host).and_then(check).and_then(|_| settle(host, *handle));
        for _ in 0..RETRIES {
            let Err(CardFault(cause)) = attempt(host) else { return Ok(()) };
            defmt::warn!("repeating a transfer with the card: {=str}", cause.as_str());
            // The card may have left the transfer already. It then ignores the first command, and
            // reports that in its answer to the second.
            for (index, argument, response) in [(STOP, 0, Response::ThenBusy), (SEND_STATUS, *handle, Response::Short)]
            {
                host.reset_lines()?;
                _ = host.command(index, argument, response);
            }
        }
        attempt(host)
    }
}

/// An error in programming shows only in the next status.
fn settle(host: &mut Host<impl DelayNs>, handle: u32) -> Result<(), CardFault> {
    host.until("a transfer", |host| {
        Ok(check(host.command(SEND_STATUS, handle, Response::Short)?)? & STATE == TRANSFER_STATE)
    })
}

fn check(status: u32) -> Result<u32, CardFault> {
    if status & STATUS_ERRORS == 0 { Ok(status) } else { Err(CardFault(format!("its status is {status:#010x}"))) }
}

/// From the card-specific data.
fn sectors_of(data: u128) -> Result<u64, CardFault> {
    let field = |low: u32, bits: u32| (data >> low) as u64 & ((1 << bits) - 1);
    match field(126, 2) {
        0 => Ok(((field(62, 12) + 1) << (field(47, 3) + 2 + field(80, 4))) / SECTOR as u64),
        1 => Ok((field(48, 22) + 1) << 10),
        _ => Err(CardFault("it is larger than 2 TB".into())),
    }
}

impl<D: DelayNs> Card for Sd<D> {
    fn sectors(&self) -> u64 {
        self.sectors
    }

    fn read(&mut self, first: u64, bytes: &mut [u8]) -> Result<(), CardFault> {
        for (address, blocks) in self.addresses(first).zip(bytes.as_chunks_mut().0.chunks_mut(BLOCKS_AT_ONCE)) {
            self.transfer(|host| host.read(READ_BLOCKS, address, blocks))?;
        }
        Ok(())
    }

    fn write(&mut self, first: u64, bytes: &[u8]) -> Result<(), CardFault> {
        for (address, blocks) in self.addresses(first).zip(bytes.as_chunks().0.chunks(BLOCKS_AT_ONCE)) {
            self.transfer(|host| host.write(WRITE_BLOCKS, address, blocks))?;
        }
        Ok(())
    }
}
