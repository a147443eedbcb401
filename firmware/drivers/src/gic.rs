//! The interrupt controller, as far as Arm's versions 1 and 2 agree, for one processor that runs no handler.
//!
//! Every source counts as level-sensitive, so one that fires just before a sleep is not lost, and quieting the device is
//! all the acknowledgement that it needs.

use crate::Registers;

// Both parts have a control register first.
const CONTROL: usize = 0x000;
const PRIORITY_MASK: usize = 0x004;

// The distributor's, with one bit, eight or two for each interrupt.
const ENABLE: usize = 0x100;
const DISABLE: usize = 0x180;
const PENDING: usize = 0x200;
const CLEAR_PENDING: usize = 0x280;
const TARGETS: usize = 0x800;
const TRIGGERS: usize = 0xc00;

const MOST_INTERRUPTS: usize = 192;

#[derive(Clone, Copy)]
pub struct Gic {
    pub distributor: Registers,
    pub cpu_interface: Registers,
}

impl Gic {
    /// Routes these devices' interrupts to the first processor, and leaves all disabled.
    pub fn start(self, devices: &[usize]) {
        let distributor = self.distributor;
        (0..MOST_INTERRUPTS / 32).for_each(|word| distributor.write(DISABLE + 4 * word, !0));
        for &source in devices {
            distributor.modify(TRIGGERS + source / 16 * 4, |edges| edges & !(2 << (source % 16 * 2)));
            let byte = source % 4 * 8;
            distributor.modify(TARGETS + source / 4 * 4, |targets| targets & !(0xff << byte) | 1 << byte);
        }
        // Seen from either side of TrustZone, bit 0 forwards that side's interrupts.
        distributor.write(CONTROL, 1);
        self.cpu_interface.write(PRIORITY_MASK, 0xff);
        self.cpu_interface.write(CONTROL, 1);
    }

    #[inline]
    pub fn enable(self, source: usize, enabled: bool) {
        self.distributor.write(if enabled { ENABLE } else { DISABLE } + source / 32 * 4, 1 << (source % 32));
    }

    #[inline]
    pub fn is_raised(self, source: usize) -> bool {
        self.distributor.read(PENDING + source / 32 * 4) >> (source % 32) & 1 == 1
    }

    /// For a source whose trigger is fixed to an edge.
    pub fn lower(self, source: usize) {
        self.distributor.write(CLEAR_PENDING + source / 32 * 4, 1 << (source % 32));
    }
}
