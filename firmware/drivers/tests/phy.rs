//! The PHY's driver, over a stand-in for the boards' own.

use std::collections::BTreeMap;

use embedded_hal::delay::DelayNs;
use scotopic_drivers::gem::phy::{Link, Mdio, Phy};

const ADDRESS: u8 = 12;

/// A DP83867 with both bad straps. Its reset takes three milliseconds, and undoes every write.
#[derive(Default)]
struct Dp83867 {
    registers: [u16; 32],
    extended: BTreeMap<u16, u16>,
    selected: u16,
    resetting: u32,
}

impl Dp83867 {
    fn new() -> Self {
        let mut phy =
            Self { extended: [(0x31, 0x10b0), (0x32, 0xd0), (0x6e, 0x0800), (0x86, 0x77)].into(), ..Self::default() };
        (phy.registers[2], phy.registers[3], phy.registers[0x10]) = (0x2000, 0xa231, 0xdc48);
        phy
    }

    fn register(&mut self, number: u8) -> &mut u16 {
        match (number, self.registers[13]) {
            (14, 0x001f) => &mut self.selected,
            (14, 0x401f) => self.extended.get_mut(&self.selected).unwrap(),
            _ => &mut self.registers[usize::from(number)],
        }
    }
}

impl Mdio for Dp83867 {
    fn read(&mut self, phy: u8, register: u8) -> u16 {
        if phy == ADDRESS { *self.register(register) } else { u16::MAX }
    }

    fn write(&mut self, phy: u8, register: u8, value: u16) {
        assert!(phy == ADDRESS && self.resetting == 0);
        *self.register(register) = value;
        self.resetting = 3 * u32::from(self.registers[0] >> 15);
    }
}

impl DelayNs for Dp83867 {
    fn delay_ns(&mut self, nanos: u32) {
        self.resetting -= nanos / 1_000_000;
        if self.resetting == 0 {
            *self = Self::new();
        }
    }
}

/// The values are those of both boards' device trees in Linux.
#[test]
fn the_boards_phy_gets_its_delays_and_negotiates() {
    let mut bus = Dp83867::new();
    let phy = Phy::start(&mut bus).unwrap();
    assert_eq!((phy.address, phy.id), (ADDRESS, 0x2000_a231));
    assert_eq!(bus.extended, [(0x31, 0x1030), (0x32, 0xd3), (0x6e, 0x0800), (0x86, 0xa8)].into());
    assert_eq!([0, 4, 9, 0x10].map(|register| bus.registers[register]), [0x1200, 0x01e1, 0x0200, 0x5048]);

    let link = |megabits, full_duplex| Some(Link { megabits, full_duplex });
    for (status, partner, gigabit, expected) in [
        (0x796d, 0xc1e1, 0x3c00, Some(Link::GIGABIT)),
        (0x796d, 0xc1e1, 0x3400, link(100, true)),
        (0x796d, 0x00e1, 0, link(100, false)),
        (0x796d, 0x0061, 0, link(10, true)),
        (0x796d, 0x0021, 0, link(10, false)),
        (0x7969, 0xc1e1, 0x3c00, None),
        (0x794d, 0xc1e1, 0x3c00, None),
        (0xffff, 0xffff, 0xffff, None),
    ] {
        (bus.registers[1], bus.registers[5], bus.registers[10]) = (status, partner, gigabit);
        assert_eq!(phy.link(&mut bus), expected, "{status:#x} {partner:#x} {gigabit:#x}");
    }
}

#[test]
fn a_silent_bus_has_no_phy() {
    assert!(Phy::start(&mut Dp83867::default()).is_none());
}
