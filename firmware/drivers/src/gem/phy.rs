//! The PHY, by clause 22 of IEEE 802.3, and the settings that the ZCU102 and the KV260 need for their TI DP83867.
//! It touches no device itself, so that a test on the host can run it.

use embedded_hal::delay::DelayNs;

/// The management bus.
pub trait Mdio: DelayNs {
    /// All ones if nothing answers.
    fn read(&mut self, phy: u8, register: u8) -> u16;
    fn write(&mut self, phy: u8, register: u8, value: u16);
}

const CONTROL: u8 = 0;
const STATUS: u8 = 1;
const ID: [u8; 2] = [2, 3];
const OFFER: u8 = 4;
const PARTNER_OFFER: u8 = 5;
const GIGABIT_OFFER: u8 = 9;
const GIGABIT_STATUS: u8 = 10;
const EXTENDED_CONTROL: u8 = 13;
const EXTENDED_DATA: u8 = 14;

// CONTROL
const RESTART: u16 = 1 << 9;
const NEGOTIATE: u16 = 1 << 12;
const RESET: u16 = 1 << 15;
const RESET_MILLISECONDS: usize = 500;
// STATUS
const LINKED: u16 = 1 << 2;
const NEGOTIATED: u16 = 1 << 5;
/// The selector of IEEE 802.3, and every mode of 10 and 100 Mb/s. The controller sends no pause frames.
const SLOW_MODES: u16 = 0x01e1;
const GIGABIT_FULL_DUPLEX: u16 = 1 << 9;
/// Each mode with the register and the bit in which the partner offers it, best first.
const MODES: [(u8, u16, Link); 5] = [
    (GIGABIT_STATUS, 1 << 11, Link::GIGABIT),
    (PARTNER_OFFER, 1 << 8, Link { megabits: 100, full_duplex: true }),
    (PARTNER_OFFER, 1 << 7, Link { megabits: 100, full_duplex: false }),
    (PARTNER_OFFER, 1 << 6, Link { megabits: 10, full_duplex: true }),
    (PARTNER_OFFER, 1 << 5, Link { megabits: 10, full_duplex: false }),
];

/// Without its revision.
const DP83867: u32 = 0x2000_a230;
const DP83867_CONTROL: u8 = 0x10;
// Its extended registers
const VENDOR_DEVICE: u16 = 0x1f;
const CONFIGURATION_4: u16 = 0x31;
const RGMII_CONTROL: u16 = 0x32;
const STRAPS: u16 = 0x6e;
const RGMII_DELAYS: u16 = 0x86;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Link {
    pub megabits: u32,
    pub full_duplex: bool,
}

impl Link {
    pub const GIGABIT: Self = Self { megabits: 1000, full_duplex: true };
}

#[derive(Clone, Copy)]
pub struct Phy {
    pub address: u8,
    pub id: u32,
}

impl Phy {
    /// Finds the first PHY on the bus, resets it and starts negotiation.
    pub fn start(bus: &mut impl Mdio) -> Option<Self> {
        let mut candidates = (0..32).map(|address| {
            let [high, low] = ID.map(|register| u32::from(bus.read(address, register)));
            Self { address, id: high << 16 | low }
        });
        let phy = candidates.find(|phy| phy.id != 0 && phy.id != u32::MAX)?;
        bus.write(phy.address, CONTROL, RESET);
        (0..RESET_MILLISECONDS).find(|_| {
            bus.delay_ms(1);
            bus.read(phy.address, CONTROL) & RESET == 0
        })?;
        if phy.id & !0xf == DP83867 {
            phy.set_up_dp83867(bus);
        }
        bus.write(phy.address, OFFER, SLOW_MODES);
        bus.write(phy.address, GIGABIT_OFFER, GIGABIT_FULL_DUPLEX);
        bus.write(phy.address, CONTROL, NEGOTIATE | RESTART);
        Some(phy)
    }

    /// `None` also if the link has dropped and returned since the last call.
    pub fn link(self, bus: &mut impl Mdio) -> Option<Link> {
        let status = bus.read(self.address, STATUS);
        if status == u16::MAX || status & (LINKED | NEGOTIATED) != LINKED | NEGOTIATED {
            return None;
        }
        MODES.into_iter().find(|&(register, bit, _)| bus.read(self.address, register) & bit != 0).map(|mode| mode.2)
    }

    fn set_up_dp83867(self, bus: &mut impl Mdio) {
        // The boards strap RX_CTRL to a mode that turns on an internal test.
        self.change_extended(bus, CONFIGURATION_4, |value| value & !(1 << 7));
        // So can a stray strap, which shows in bit 11.
        self.select_extended(bus, STRAPS);
        let stray = bus.read(self.address, EXTENDED_DATA) & 1 << 11;
        // The link is not forced, and the transmit FIFO holds four bytes.
        let control = bus.read(self.address, DP83867_CONTROL) & !(stray | 1 << 10 | 0b11 << 14);
        bus.write(self.address, DP83867_CONTROL, control | 0b01 << 14);
        // Neither the controller nor the boards' tracks skew the clocks, so the PHY must: by 2.75 ns
        // for transmitting and 2.25 ns for receiving.
        self.change_extended(bus, RGMII_CONTROL, |value| value | 0b11);
        self.change_extended(bus, RGMII_DELAYS, |_| 0xa8);
    }

    fn select_extended(self, bus: &mut impl Mdio, register: u16) {
        bus.write(self.address, EXTENDED_CONTROL, VENDOR_DEVICE);
        bus.write(self.address, EXTENDED_DATA, register);
        bus.write(self.address, EXTENDED_CONTROL, 0b01 << 14 | VENDOR_DEVICE);
    }

    fn change_extended(self, bus: &mut impl Mdio, register: u16, new: impl FnOnce(u16) -> u16) {
        self.select_extended(bus, register);
        let value = new(bus.read(self.address, EXTENDED_DATA));
        bus.write(self.address, EXTENDED_DATA, value);
    }
}
