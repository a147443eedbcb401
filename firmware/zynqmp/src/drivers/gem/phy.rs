//! The link's state, from the PHY's clause 22 registers. The PHY negotiates by its reset defaults.

use embedded_hal::delay::DelayNs;

use super::{NETWORK_STATUS, PHY_MANAGEMENT};

const MANAGEMENT_IDLE: u32 = 1 << 2;
/// The start bits, the read opcode and the turnaround bits of a management frame.
const READ_FRAME: u32 = 0b01 << 30 | 0b10 << 28 | 0b10 << 16;
const BASIC_STATUS: u32 = 1;
const LINK_UP: u16 = 1 << 2;
/// What an address without a PHY reads as.
const ABSENT: u16 = 0xffff;

fn read(phy: u32, register: u32) -> u16 {
    PHY_MANAGEMENT.write(READ_FRAME | phy << 23 | register << 18);
    while NETWORK_STATUS.read() & MANAGEMENT_IDLE == 0 {}
    PHY_MANAGEMENT.read() as u16
}

/// Whether any PHY on the bus reports a link within five seconds.
pub fn wait_for_link(delay: &mut impl DelayNs) -> bool {
    (0..100).any(|_| {
        let linked = (0..32).map(|phy| read(phy, BASIC_STATUS)).any(|status| status != ABSENT && status & LINK_UP != 0);
        if !linked {
            delay.delay_ms(50);
        }
        linked
    })
}
