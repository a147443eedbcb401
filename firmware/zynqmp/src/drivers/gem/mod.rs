//! Ethernet controller GEM3 as a smoltcp device. The first-stage loader sets its clock and pins.

mod link;
mod phy;
mod ring;

use core::time::Duration;

use aarch64_cpu::asm::barrier::{SY, dsb};
use embedded_hal::delay::DelayNs;
use smoltcp::phy::{Device, DeviceCapabilities, Medium, RxToken, TxToken};
use smoltcp::time::Instant;
use smoltcp::wire::EthernetAddress;

use super::chip::TransmitClock;
use super::register::registers;
use super::timer::Delay;
use link::Monitor;
use phy::Link;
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
const FAST: u32 = 1 << 0;
const FULL_DUPLEX: u32 = 1 << 1;
const GIGABIT: u32 = 1 << 10;
const REMOVE_FCS: u32 = 1 << 17;
const MDC_DIVIDE_BY_48: u32 = 3 << 18;
const BUS_64_BITS: u32 = 1 << 21;
const AT_EVERY_SPEED: u32 = REMOVE_FCS | MDC_DIVIDE_BY_48 | BUS_64_BITS;

// DMA_CONFIG
const BURSTS_OF_16: u32 = 1 << 4;
const WHOLE_PACKET_MEMORY: u32 = 0b111 << 8;
const RECEIVE_BUFFER_SIZE: u32 = (BUFFER_BYTES as u32 / 64) << 16;

// INTERRUPT_STATUS
const RECEIVE_COMPLETE: u32 = 1 << 1;
const TRANSMITTER_STOPPED: u32 = 1 << 3;
const TRANSMIT_COMPLETE: u32 = 1 << 7;
/// An underrun, too many collisions, and a bus error in a frame or a descriptor. Each leaves the
/// controller at an unknown place in its rings. A full receive ring only loses frames.
const FAULTS: u32 = 1 << 4 | 1 << 5 | 1 << 6 | 1 << 11;

/// Header and payload.
const MAX_FRAME_BYTES: usize = 1514;
/// Between looks at the link and at the transmitter's progress.
const INSPECTION_PERIOD: Duration = Duration::from_millis(500);

pub struct Gem {
    receive: ReceiveRing,
    transmit: TransmitRing,
    monitor: Monitor,
    clock: TransmitClock,
    link: Link,
    next_inspection: Duration,
}

/// Stops the controller, and starts it with empty rings.
///
/// # Safety
///
/// No earlier ring may be used again.
unsafe fn start(link: Link, clock: &TransmitClock) -> Rings {
    NETWORK_CONTROL.write(ENABLE_MANAGEMENT);
    // The longest frame at the lowest speed ends in this time.
    Delay.delay_ms(2);
    clock.set(link.megabits);
    let speed = match link.megabits {
        1000 => GIGABIT,
        100 => FAST,
        _ => 0,
    };
    NETWORK_CONFIG.write(AT_EVERY_SPEED | speed | if link.full_duplex { FULL_DUPLEX } else { 0 });
    TRANSMIT_STATUS.write(!0);
    RECEIVE_STATUS.write(!0);
    take_events();

    // SAFETY: The controller is stopped, and the caller gives up the old rings.
    let rings = unsafe { Rings::new() };
    dsb(SY);
    RECEIVE_QUEUE.write(rings.receive.address());
    TRANSMIT_QUEUE.write(rings.transmit.address());
    RECEIVE_QUEUE_1.write(rings.parked_receive);
    TRANSMIT_QUEUE_1.write(rings.parked_transmit);
    NETWORK_CONTROL.write(RUNNING);
    rings
}

/// Lowers the interrupt.
fn take_events() -> u32 {
    // Builds of this controller clear the status either on a read or on a write of ones.
    let events = INTERRUPT_STATUS.read();
    INTERRUPT_STATUS.write(events);
    events
}

impl Gem {
    /// Waits a few seconds for a link, and starts the controller.
    ///
    /// # Safety
    ///
    /// Call it only once: it takes the controller and its memory.
    pub unsafe fn new(address: EthernetAddress) -> Self {
        NETWORK_CONTROL.write(0);
        INTERRUPT_DISABLE.write(!0);
        NETWORK_CONFIG.write(AT_EVERY_SPEED);
        DMA_CONFIG.write(BURSTS_OF_16 | WHOLE_PACKET_MEMORY | RECEIVE_BUFFER_SIZE);
        let [a, b, c, d, e, f] = address.0;
        ADDRESS_LOW.write(u32::from_le_bytes([a, b, c, d]));
        ADDRESS_HIGH.write(u32::from_le_bytes([e, f, 0, 0]));
        INTERRUPT_ENABLE.write(RECEIVE_COMPLETE | TRANSMIT_COMPLETE | TRANSMITTER_STOPPED | FAULTS);
        NETWORK_CONTROL.write(ENABLE_MANAGEMENT);

        let (mut monitor, clock) = (Monitor::default(), TransmitClock::as_loaded());
        let link = monitor.await_link().unwrap_or(Link::GIGABIT);
        // SAFETY: These are the first rings.
        let Rings { receive, transmit, .. } = unsafe { start(link, &clock) };
        Self { receive, transmit, monitor, clock, link, next_inspection: Duration::ZERO }
    }

    /// Lowers the interrupt, frees sent frames, and recovers from a fault or a change of link. Call it
    /// before looking at the rings, so that no event is lost.
    pub fn attend(&mut self, now: Duration) {
        let faults = take_events() & FAULTS;
        dsb(SY);
        self.transmit.reclaim();
        if faults != 0 {
            defmt::warn!("the Ethernet controller reports the faults {:#x}", faults);
            self.restart();
        }
        if now >= self.next_inspection {
            self.next_inspection = now + INSPECTION_PERIOD;
            self.inspect();
        }
        // The controller misses a start that comes just as it stops. QEMU needs the write in any
        // case, to look at freed receive descriptors.
        NETWORK_CONTROL.write(if self.transmit.is_empty() { RUNNING } else { RUNNING | START_TRANSMIT });
    }

    /// How long [`Self::attend`] can wait if the controller does not interrupt.
    pub fn patience(&self, now: Duration) -> Duration {
        self.next_inspection.saturating_sub(now)
    }

    fn inspect(&mut self) {
        if let Some(link) = self.monitor.new_link() {
            self.link = link;
            self.restart();
        } else if self.transmit.has_stalled() {
            defmt::warn!("the Ethernet controller has stopped sending");
            self.restart();
        }
    }

    /// TCP sends again what the rings held.
    fn restart(&mut self) {
        // SAFETY: The new rings replace the old.
        Rings { receive: self.receive, transmit: self.transmit, .. } = unsafe { start(self.link, &self.clock) };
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
