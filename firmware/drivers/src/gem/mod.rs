//! The Ethernet controller as a smoltcp device. The first-stage loader sets its clock and pins.

mod chip;
mod link;
pub mod phy;
mod ring;

use core::time::Duration;

pub use chip::{Build, Chip};
use link::Monitor;
use phy::Link;
use ring::{BUFFER_BYTES, ReceiveRing, Rings, TransmitRing};
use smoltcp::phy::{Device, DeviceCapabilities, Medium, RxToken, TxToken};
use smoltcp::time::Instant;

use crate::Controller;

const NETWORK_CONTROL: usize = 0x000;
const NETWORK_CONFIG: usize = 0x004;
const DMA_CONFIG: usize = 0x010;
const TRANSMIT_STATUS: usize = 0x014;
const RECEIVE_QUEUE: usize = 0x018;
const TRANSMIT_QUEUE: usize = 0x01c;
const RECEIVE_STATUS: usize = 0x020;
const INTERRUPT_STATUS: usize = 0x024;
const INTERRUPT_ENABLE: usize = 0x028;
const INTERRUPT_DISABLE: usize = 0x02c;
const ADDRESS_LOW: usize = 0x088;
const ADDRESS_HIGH: usize = 0x08c;
const TRANSMIT_QUEUE_1: usize = 0x440;
const RECEIVE_QUEUE_1: usize = 0x480;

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

// DMA_CONFIG
const BURSTS_OF_16: u32 = 1 << 4;
const WHOLE_PACKET_MEMORY: u32 = 0b111 << 8;
const RECEIVE_BUFFER_SIZE: u32 = (BUFFER_BYTES as u32 / 64) << 16;

// INTERRUPT_STATUS
const RECEIVE_COMPLETE: u32 = 1 << 1;
const RECEIVER_FULL: u32 = 1 << 2;
const TRANSMITTER_STOPPED: u32 = 1 << 3;
const TRANSMIT_COMPLETE: u32 = 1 << 7;
/// An underrun, too many collisions, and a bus error in a frame or a descriptor. Each leaves the
/// controller at an unknown place in its rings. A full receive ring only loses frames.
const FAULTS: u32 = 1 << 4 | 1 << 5 | 1 << 6 | 1 << 11;

/// Header and payload.
const MAX_FRAME_BYTES: usize = 1514;
/// Between looks at the link and at the transmitter's progress.
const INSPECTION_PERIOD: Duration = Duration::from_millis(500);

pub struct Gem<C> {
    receive: ReceiveRing<C>,
    transmit: TransmitRing<C>,
    monitor: Monitor,
    chip: C,
    link: Link,
    next_inspection: Duration,
}

fn at_every_speed<C: Chip>() -> u32 {
    REMOVE_FCS | MDC_DIVIDE_BY_48 | if C::BUILD.has_64_bit_bus { BUS_64_BITS } else { 0 }
}

fn faults<C: Chip>() -> u32 {
    FAULTS | if C::BUILD.hangs_when_full { RECEIVER_FULL } else { 0 }
}

/// Stops the controller, and starts it with empty rings.
///
/// # Safety
///
/// No earlier ring may be used again.
unsafe fn start<C: Chip>(link: Link, chip: &mut C) -> Rings<C> {
    C::REGISTERS.write(NETWORK_CONTROL, ENABLE_MANAGEMENT);
    // The longest frame at the lowest speed ends in this time.
    chip.delay_ms(2);
    chip.set_transmit_clock(link.megabits);
    let speed = match link.megabits {
        1000 => GIGABIT,
        100 => FAST,
        _ => 0,
    };
    C::REGISTERS.write(NETWORK_CONFIG, at_every_speed::<C>() | speed | if link.full_duplex { FULL_DUPLEX } else { 0 });
    C::REGISTERS.write(TRANSMIT_STATUS, !0);
    C::REGISTERS.write(RECEIVE_STATUS, !0);
    take_events::<C>();

    // SAFETY: The controller is stopped, and the caller gives up the old rings.
    let rings = unsafe { Rings::new() };
    C::barrier();
    C::REGISTERS.write(RECEIVE_QUEUE, rings.receive.address());
    C::REGISTERS.write(TRANSMIT_QUEUE, rings.transmit.address());
    if C::BUILD.has_second_queues {
        C::REGISTERS.write(RECEIVE_QUEUE_1, rings.parked_receive);
        C::REGISTERS.write(TRANSMIT_QUEUE_1, rings.parked_transmit);
    }
    C::REGISTERS.write(NETWORK_CONTROL, RUNNING);
    rings
}

/// Lowers the interrupt.
fn take_events<C: Chip>() -> u32 {
    // Builds of this controller clear the status either on a read or on a write of ones.
    let events = C::REGISTERS.read(INTERRUPT_STATUS);
    C::REGISTERS.write(INTERRUPT_STATUS, events);
    events
}

impl<C: Chip> Gem<C> {
    /// Waits a few seconds for a link, and starts the controller.
    ///
    /// # Safety
    ///
    /// Call it only once: it takes the controller and its memory.
    pub unsafe fn new(mut chip: C, mac: [u8; 6]) -> Self {
        C::REGISTERS.write(NETWORK_CONTROL, 0);
        C::REGISTERS.write(INTERRUPT_DISABLE, !0);
        C::REGISTERS.write(NETWORK_CONFIG, at_every_speed::<C>());
        C::REGISTERS.write(DMA_CONFIG, BURSTS_OF_16 | WHOLE_PACKET_MEMORY | RECEIVE_BUFFER_SIZE);
        let [a, b, c, d, e, f] = mac;
        C::REGISTERS.write(ADDRESS_LOW, u32::from_le_bytes([a, b, c, d]));
        C::REGISTERS.write(ADDRESS_HIGH, u32::from_le_bytes([e, f, 0, 0]));
        C::REGISTERS
            .write(INTERRUPT_ENABLE, RECEIVE_COMPLETE | TRANSMIT_COMPLETE | TRANSMITTER_STOPPED | faults::<C>());
        C::REGISTERS.write(NETWORK_CONTROL, ENABLE_MANAGEMENT);

        let mut monitor = Monitor::default();
        let link = monitor.await_link(&mut chip).unwrap_or(Link::GIGABIT);
        // SAFETY: These are the first rings.
        let Rings { receive, transmit, .. } = unsafe { start(link, &mut chip) };
        Self { receive, transmit, monitor, chip, link, next_inspection: Duration::ZERO }
    }

    fn inspect(&mut self) {
        if let Some(link) = self.monitor.new_link(&mut self.chip) {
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
        Rings { receive: self.receive, transmit: self.transmit, .. } = unsafe { start(self.link, &mut self.chip) };
    }
}

impl<C: Chip> Controller for Gem<C> {
    const RECEIVE_SLOTS: usize = ring::RECEIVE_SLOTS;

    fn attend(&mut self, now: Duration) {
        let faults = take_events::<C>() & faults::<C>();
        C::barrier();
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
        C::REGISTERS.write(NETWORK_CONTROL, if self.transmit.is_empty() { RUNNING } else { RUNNING | START_TRANSMIT });
    }

    fn patience(&self, now: Duration) -> Duration {
        self.next_inspection.saturating_sub(now)
    }

    fn has_frame(&self) -> bool {
        self.receive.has_frame()
    }

    fn can_transmit(&self) -> bool {
        self.transmit.has_room()
    }
}

impl<C: Chip> Device for Gem<C> {
    type RxToken<'a>
        = &'a mut ReceiveRing<C>
    where
        C: 'a;
    type TxToken<'a>
        = &'a mut TransmitRing<C>
    where
        C: 'a;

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

impl<C: Chip> RxToken for &mut ReceiveRing<C> {
    fn consume<R, F: FnOnce(&[u8]) -> R>(self, read: F) -> R {
        self.pop(read)
    }
}

impl<C: Chip> TxToken for &mut TransmitRing<C> {
    fn consume<R, F: FnOnce(&mut [u8]) -> R>(self, length: usize, fill: F) -> R {
        let result = self.push(length, fill);
        // The descriptor must reach memory before the controller is told to fetch it.
        C::barrier();
        C::REGISTERS.write(NETWORK_CONTROL, RUNNING | START_TRANSMIT);
        result
    }
}
