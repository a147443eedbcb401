//! Follows the link, by polling the PHY through the controller's management bus.

use embedded_hal::delay::DelayNs;

use super::chip::Chip;
use super::phy::{Link, Mdio, Phy};

const NETWORK_STATUS: usize = 0x008;
const PHY_MANAGEMENT: usize = 0x034;

const MANAGEMENT_IDLE: u32 = 1 << 2;
/// The start bits and the turnaround bits of a management frame.
const FRAME: u32 = 0b01 << 30 | 0b10 << 16;
const READ: u32 = 0b10 << 28;
const WRITE: u32 = 0b01 << 28;
/// A frame takes about 31 microseconds.
const PATIENCE_MICROSECONDS: u32 = 1000;

struct Bus<'a, C>(&'a mut C);

impl<C: Chip> Bus<'_, C> {
    fn exchange(&mut self, operation: u32, phy: u8, register: u8, value: u16) -> u16 {
        let frame = FRAME | operation | u32::from(phy) << 23 | u32::from(register) << 18 | u32::from(value);
        C::REGISTERS.write(PHY_MANAGEMENT, frame);
        for _ in 0..PATIENCE_MICROSECONDS / 10 {
            if C::REGISTERS.read(NETWORK_STATUS) & MANAGEMENT_IDLE != 0 {
                return C::REGISTERS.read(PHY_MANAGEMENT) as u16;
            }
            self.delay_us(10);
        }
        u16::MAX
    }
}

impl<C: Chip> Mdio for Bus<'_, C> {
    fn read(&mut self, phy: u8, register: u8) -> u16 {
        self.exchange(READ, phy, register, 0)
    }

    fn write(&mut self, phy: u8, register: u8, value: u16) {
        self.exchange(WRITE, phy, register, value);
    }
}

impl<C: Chip> DelayNs for Bus<'_, C> {
    fn delay_ns(&mut self, nanos: u32) {
        self.0.delay_ns(nanos);
    }
}

#[derive(Default)]
pub struct Monitor {
    phy: Option<Phy>,
    link: Option<Link>,
}

impl Monitor {
    /// Waits up to five seconds, so that the first request for an address is not lost.
    pub fn await_link(&mut self, chip: &mut impl Chip) -> Option<Link> {
        let link = (0..100).find_map(|_| {
            self.new_link(chip).or_else(|| {
                chip.delay_ms(50);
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
    pub fn new_link(&mut self, chip: &mut impl Chip) -> Option<Link> {
        self.phy = self.phy.or_else(|| {
            Phy::start(&mut Bus(chip))
                .inspect(|phy| defmt::info!("the PHY at {} has the ID {:#010x}", phy.address, phy.id))
        });
        let link = self.phy?.link(&mut Bus(chip));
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
