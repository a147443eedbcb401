//! Follows the link, by polling the PHY through the controller's management bus.

use embedded_hal::delay::DelayNs;

use super::phy::{Link, Mdio, Phy};
use super::{NETWORK_STATUS, PHY_MANAGEMENT};
use crate::drivers::timer::{self, Delay};

const MANAGEMENT_IDLE: u32 = 1 << 2;
/// The start bits and the turnaround bits of a management frame.
const FRAME: u32 = 0b01 << 30 | 0b10 << 16;
const READ: u32 = 0b10 << 28;
const WRITE: u32 = 0b01 << 28;
/// A frame takes about 31 microseconds.
const PATIENCE_NANOS: u64 = 1_000_000;

struct Bus;

impl Bus {
    fn exchange(operation: u32, phy: u8, register: u8, value: u16) -> u16 {
        PHY_MANAGEMENT.write(FRAME | operation | u32::from(phy) << 23 | u32::from(register) << 18 | u32::from(value));
        let deadline = timer::uptime_nanos() + PATIENCE_NANOS;
        while NETWORK_STATUS.read() & MANAGEMENT_IDLE == 0 {
            if timer::uptime_nanos() > deadline {
                return u16::MAX;
            }
        }
        PHY_MANAGEMENT.read() as u16
    }
}

impl Mdio for Bus {
    fn read(&mut self, phy: u8, register: u8) -> u16 {
        Self::exchange(READ, phy, register, 0)
    }

    fn write(&mut self, phy: u8, register: u8, value: u16) {
        Self::exchange(WRITE, phy, register, value);
    }

    fn wait_a_millisecond(&mut self) {
        Delay.delay_ms(1);
    }
}

#[derive(Default)]
pub struct Monitor {
    phy: Option<Phy>,
    link: Option<Link>,
}

impl Monitor {
    /// Waits up to five seconds, so that the first request for an address is not lost.
    pub fn await_link(&mut self) -> Option<Link> {
        let link = (0..100).find_map(|_| {
            self.new_link().or_else(|| {
                Delay.delay_ms(50);
                None
            })
        });
        match (link, self.phy) {
            (None, None) => defmt::warn!("no Ethernet PHY answers"),
            (None, Some(_)) => defmt::warn!("Ethernet has no link yet"),
            (Some(_), _) => {}
        }
        link
    }

    /// The link, if it has come up since the last call.
    pub fn new_link(&mut self) -> Option<Link> {
        self.phy = self.phy.or_else(|| {
            Phy::start(&mut Bus).inspect(|phy| defmt::info!("the PHY at {} has the ID {:#010x}", phy.address, phy.id))
        });
        let link = self.phy?.link(&mut Bus);
        if core::mem::replace(&mut self.link, link) == link {
            return None;
        }
        match link {
            None => defmt::warn!("Ethernet has lost its link"),
            Some(Link { megabits, full_duplex }) => {
                defmt::info!(
                    "Ethernet runs at {} Mb/s, {=str} duplex",
                    megabits,
                    if full_duplex { "full" } else { "half" }
                );
            }
        }
        link
    }
}
