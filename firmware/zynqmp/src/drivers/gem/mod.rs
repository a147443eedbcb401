//! Ethernet controller GEM3 as a smoltcp device, at 1 Gb/s and full duplex. The first-stage loader
//! sets its clocks and pins.

mod phy;
mod ring;

use aarch64_cpu::asm::barrier::{SY, dsb};
use embedded_hal::delay::DelayNs;
use smoltcp::phy::{Device, DeviceCapabilities, Medium, RxToken, TxToken};
use smoltcp::time::Instant;
use smoltcp::wire::EthernetAddress;

use super::register::registers;
pub use ring::RECEIVE_SLOTS;
use ring::{BUFFER_BYTES, ReceiveRing, Rings, TransmitRing};

registers!(0xff0e_0000:
    NETWORK_CONTROL = 0x000,
    NETWORK_CONFIG = 0x004,
    NETWORK_STATUS = 0x008,
    DMA_CONFIG = 0x010,
    TRANSMIT_STATUS = 0x014,
    RECEIVE_QUEUE = 0x018,
    TRANSMIT_QUEUE = 0x01c,
    RECEIVE_STATUS = 0x020,
    INTERRUPT_STATUS = 0x024,
    INTERRUPT_ENABLE = 0x028,
    INTERRUPT_DISABLE = 0x02c,
    PHY_MANAGEMENT = 0x034,
    ADDRESS_LOW = 0x088,
    ADDRESS_HIGH = 0x08c,
    TRANSMIT_QUEUE_1 = 0x440,
    RECEIVE_QUEUE_1 = 0x480,
);

// NETWORK_CONTROL
const ENABLE_RECEIVE: u32 = 1 << 2;
const ENABLE_TRANSMIT: u32 = 1 << 3;
const ENABLE_MANAGEMENT: u32 = 1 << 4;
const START_TRANSMIT: u32 = 1 << 9;
const RUNNING: u32 = ENABLE_RECEIVE | ENABLE_TRANSMIT | ENABLE_MANAGEMENT;

// NETWORK_CONFIG
const FULL_DUPLEX: u32 = 1 << 1;
const GIGABIT: u32 = 1 << 10;
const REMOVE_FCS: u32 = 1 << 17;
const MDC_DIVIDE_BY_48: u32 = 3 << 18;
const BUS_64_BITS: u32 = 1 << 21;

// DMA_CONFIG
const BURSTS_OF_16: u32 = 1 << 4;
const WHOLE_PACKET_MEMORY: u32 = 0b111 << 8;
const RECEIVE_BUFFER_SIZE: u32 = (BUFFER_BYTES as u32 / 64) << 16;

// INTERRUPT_STATUS
const RECEIVE_COMPLETE: u32 = 1 << 1;
const TRANSMIT_COMPLETE: u32 = 1 << 7;

/// Header and payload.
const MAX_FRAME_BYTES: usize = 1514;

pub struct Gem {
    receive: ReceiveRing,
    transmit: TransmitRing,
}

impl Gem {
    /// Starts the controller, and waits a few seconds for a link.
    ///
    /// # Safety
    ///
    /// Call it only once: it takes the controller and the uncached memory.
    pub unsafe fn new(address: EthernetAddress, delay: &mut impl DelayNs) -> Self {
        NETWORK_CONTROL.write(0);
        INTERRUPT_DISABLE.write(!0);
        TRANSMIT_STATUS.write(!0);
        RECEIVE_STATUS.write(!0);
        NETWORK_CONFIG.write(FULL_DUPLEX | GIGABIT | REMOVE_FCS | MDC_DIVIDE_BY_48 | BUS_64_BITS);
        DMA_CONFIG.write(BURSTS_OF_16 | WHOLE_PACKET_MEMORY | RECEIVE_BUFFER_SIZE);
        let [a, b, c, d, e, f] = address.0;
        ADDRESS_LOW.write(u32::from_le_bytes([a, b, c, d]));
        ADDRESS_HIGH.write(u32::from_le_bytes([e, f, 0, 0]));

        // SAFETY: This runs once, and the controller is stopped.
        let rings = unsafe { Rings::new() };
        dsb(SY);
        RECEIVE_QUEUE.write(rings.receive.address());
        TRANSMIT_QUEUE.write(rings.transmit.address());
        RECEIVE_QUEUE_1.write(rings.parked_receive);
        TRANSMIT_QUEUE_1.write(rings.parked_transmit);
        INTERRUPT_ENABLE.write(RECEIVE_COMPLETE | TRANSMIT_COMPLETE);
        NETWORK_CONTROL.write(RUNNING);

        if !phy::wait_for_link(delay) {
            defmt::warn!("Ethernet has no link yet");
        }
        Self { receive: rings.receive, transmit: rings.transmit }
    }

    /// Lowers the interrupt, and frees sent frames. Call it before looking at the rings, so that no event is lost.
    pub fn acknowledge(&mut self) {
        // Builds of this controller clear the status either on a read or on a write of ones.
        INTERRUPT_STATUS.write(INTERRUPT_STATUS.read());
        // QEMU looks at freed receive descriptors only after this write.
        NETWORK_CONTROL.write(RUNNING);
        dsb(SY);
        self.transmit.reclaim();
    }

    pub fn has_frame(&self) -> bool {
        self.receive.has_frame()
    }

    pub fn can_transmit(&self) -> bool {
        self.transmit.has_room()
    }
}

impl Device for Gem {
    type RxToken<'a> = &'a mut ReceiveRing;
    type TxToken<'a> = &'a mut TransmitRing;

    fn receive(&mut self, _: Instant) -> Option<(Self::RxToken<'_>, Self::TxToken<'_>)> {
        (self.receive.has_frame() && self.transmit.has_room()).then_some((&mut self.receive, &mut self.transmit))
    }

    fn transmit(&mut self, _: Instant) -> Option<Self::TxToken<'_>> {
        self.transmit.has_room().then_some(&mut self.transmit)
    }

    fn capabilities(&self) -> DeviceCapabilities {
        let mut capabilities = DeviceCapabilities::default();
        capabilities.medium = Medium::Ethernet;
        capabilities.max_transmission_unit = MAX_FRAME_BYTES;
        capabilities
    }
}

impl RxToken for &mut ReceiveRing {
    fn consume<R, F: FnOnce(&[u8]) -> R>(self, read: F) -> R {
        self.pop(read)
    }
}

impl TxToken for &mut TransmitRing {
    fn consume<R, F: FnOnce(&mut [u8]) -> R>(self, length: usize, fill: F) -> R {
        let result = self.push(length, fill);
        // The descriptor must reach memory before the controller is told to fetch it.
        dsb(SY);
        NETWORK_CONTROL.write(RUNNING | START_TRANSMIT);
        result
    }
}
