//! Stands between the firmware and QEMU's Ethernet controller, which would deliver frames at the host's pace.
//!
//! The controller fills the firmware's buffers, but through a copy of its ring. The firmware's own descriptor shows a
//! frame only once the [`Wire`] has brought it.

use core::sync::atomic::AtomicU32;
use core::sync::atomic::Ordering::Relaxed;

use crate::chip::ETHERNET;
use crate::clock::Time;
use crate::wire::Wire;

const NETWORK_CONTROL: u32 = 0x000;
const RECEIVE_QUEUE: u32 = 0x018;
const TRANSMIT_QUEUE: u32 = 0x01c;
const INTERRUPT_STATUS: u32 = 0x024;
const INTERRUPT_ENABLE: u32 = 0x028;
const ENABLE_RECEIVE: u32 = 1 << 2;
const START_TRANSMIT: u32 = 1 << 9;
const RECEIVE_COMPLETE: u32 = 1 << 1;

// In a descriptor's two words.
const FILLED: u32 = 1 << 0;
const RECEIVE_WRAP: u32 = 1 << 1;
const LENGTH: u32 = 0x1fff;
const TRANSMIT_WRAP: u32 = 1 << 30;
const SENT: u32 = 1 << 31;

const MOST_SLOTS: usize = 1024;

type Descriptor = [AtomicU32; 2];

#[repr(align(8))]
struct Ring([Descriptor; MOST_SLOTS]);
static COPY: Ring = Ring([const { [const { AtomicU32::new(0) }; 2] }; MOST_SLOTS]);

pub struct Ethernet {
    pub wire: Wire,
    /// The firmware's, while the controller receives.
    ring: &'static [Descriptor],
    /// How many frames the controller has stored, the firmware has been shown, and it has given back.
    stored: usize,
    shown: usize,
    freed: usize,
    arrivals: [Time; MOST_SLOTS],
    /// The addresses of the first and the next descriptor to transmit.
    transmit: [u32; 2],
    /// The interrupt status as the firmware is to see it, and its mask.
    events: u32,
    enabled: u32,
}

fn register(offset: u32) -> *mut u32 {
    (ETHERNET + offset as usize) as _
}

fn descriptor(address: u32) -> &'static Descriptor {
    // SAFETY: The firmware maps its rings to themselves, and does not run while the shim does.
    unsafe { &*(address as usize as *const Descriptor) }
}

fn frame([address, status]: &Descriptor) -> &[u8] {
    // SAFETY: The same holds for its buffers, and the controller is not writing this one.
    unsafe {
        core::slice::from_raw_parts(
            (address.load(Relaxed) & !3) as usize as _,
            (status.load(Relaxed) & LENGTH) as usize,
        )
    }
}

fn copy(from: &Descriptor, to: &Descriptor) {
    [1, 0].into_iter().for_each(|word| to[word].store(from[word].load(Relaxed), Relaxed));
}

fn is_filled(descriptor: &Descriptor) -> bool {
    descriptor[0].load(Relaxed) & FILLED != 0
}

impl Ethernet {
    pub fn new() -> Ethernet {
        let (stored, shown, freed, transmit, events, enabled) = Default::default();
        Ethernet { wire: Wire::new(), ring: &[], stored, shown, freed, arrivals: [0; _], transmit, events, enabled }
    }

    /// Brings both rings up to date.
    pub fn poll(&mut self, now: Time) {
        let slots = self.ring.len();
        while self.freed < self.shown && !is_filled(&self.ring[self.freed % slots]) {
            copy(&self.ring[self.freed % slots], &COPY.0[self.freed % slots]);
            self.freed += 1;
        }
        while self.stored < self.freed + slots && is_filled(&COPY.0[self.stored % slots]) {
            self.arrivals[self.stored % slots] = self.wire.receive(frame(&COPY.0[self.stored % slots]), now);
            self.stored += 1;
        }
        while self.next_arrival().is_some_and(|arrival| arrival <= now) {
            copy(&COPY.0[self.shown % slots], &self.ring[self.shown % slots]);
            (self.shown, self.events) = (self.shown + 1, self.events | RECEIVE_COMPLETE);
        }
    }

    pub fn next_arrival(&self) -> Option<Time> {
        (self.shown < self.stored).then(|| self.arrivals[self.shown % self.ring.len()])
    }

    /// It lowers the controller's own interrupt, so that this rises again with the next frame from the host.
    pub fn is_interrupting(&mut self, now: Time) -> bool {
        // SAFETY: The events that this clears are kept.
        self.events |= unsafe { register(INTERRUPT_STATUS).read_volatile() } & !RECEIVE_COMPLETE;
        self.poll(now);
        self.events & self.enabled != 0
    }

    pub fn read(&mut self, offset: u32, now: Time) -> u32 {
        if offset == INTERRUPT_STATUS {
            self.is_interrupting(now);
            return core::mem::take(&mut self.events);
        }
        // SAFETY: The firmware asked for this.
        unsafe { register(offset).read_volatile() }
    }

    pub fn write(&mut self, offset: u32, mut value: u32, now: Time) {
        self.poll(now);
        match offset {
            NETWORK_CONTROL if value & ENABLE_RECEIVE == 0 => {
                (self.ring, self.stored, self.shown, self.freed) = (&[], 0, 0, 0)
            }
            NETWORK_CONTROL if value & START_TRANSMIT != 0 => self.note_transmissions(now),
            RECEIVE_QUEUE => value = self.adopt(value),
            TRANSMIT_QUEUE => self.transmit = [value; 2],
            INTERRUPT_ENABLE => self.enabled |= value,
            _ => {}
        }
        // SAFETY: The firmware asked for this.
        unsafe { register(offset).write_volatile(value) };
        self.poll(now);
    }

    /// Returns the address of the copy.
    fn adopt(&mut self, address: u32) -> u32 {
        let wraps = |slot: &usize| descriptor(address + 8 * *slot as u32)[0].load(Relaxed) & RECEIVE_WRAP != 0;
        let slots = 1 + (0..MOST_SLOTS).find(wraps).expect("the receive ring wraps");
        // SAFETY: Each of these descriptors has just been read.
        self.ring = unsafe { core::slice::from_raw_parts(address as usize as _, slots) };
        self.ring.iter().zip(&COPY.0).for_each(|(from, to)| copy(from, to));
        &raw const COPY as usize as u32
    }

    fn note_transmissions(&mut self, now: Time) {
        let [first, next] = &mut self.transmit;
        while let status @ ..SENT = descriptor(*next)[1].load(Relaxed) {
            self.wire.send(frame(descriptor(*next)), now);
            *next = if status & TRANSMIT_WRAP == 0 { *next + 8 } else { *first };
        }
    }
}
