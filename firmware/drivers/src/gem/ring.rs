//! The controller's descriptor rings. Descriptors are uncached; each has one cached buffer that
//! holds a whole frame and shares no cache line with another. Frames carry keys and results, so a
//! buffer is wiped once it has been used.

use core::marker::PhantomData;
use core::ptr;
use core::sync::atomic::AtomicU32;
use core::sync::atomic::Ordering::Relaxed;

use super::chip::Chip;

/// Whole cache lines.
pub const BUFFER_BYTES: usize = 1536;
/// More than one socket's window, so that a burst fits.
pub const RECEIVE_SLOTS: usize = 256;
const TRANSMIT_SLOTS: usize = 64;

// In a receive descriptor's address word, then in its status word.
const FILLED: u32 = 1 << 0;
const RECEIVE_WRAP: u32 = 1 << 1;
const RECEIVED_LENGTH: u32 = 0x1fff;
const WHOLE_FRAME: u32 = 0b11 << 14;

// In a transmit descriptor's status word.
const LAST_BUFFER: u32 = 1 << 15;
const TRANSMIT_WRAP: u32 = 1 << 30;
const SENT: u32 = 1 << 31;

/// Only loads and stores touch these: exclusive accesses to uncached memory may fault.
#[repr(C, align(8))]
struct Descriptor {
    address: AtomicU32,
    status: AtomicU32,
}

impl Descriptor {
    fn set(&self, address: u32, status: u32) {
        self.status.store(status, Relaxed);
        self.address.store(address, Relaxed);
    }
}

#[repr(C)]
struct Descriptors {
    receive: [Descriptor; RECEIVE_SLOTS],
    transmit: [Descriptor; TRANSMIT_SLOTS],
    parked_receive: Descriptor,
    parked_transmit: Descriptor,
}

const ALL_BUFFER_BYTES: usize = (RECEIVE_SLOTS + TRANSMIT_SLOTS) * BUFFER_BYTES;

/// Receive buffers come first.
fn buffer<C: Chip>(index: usize) -> *mut u8 {
    ptr::with_exposed_provenance_mut(C::FRAMES.start + index * BUFFER_BYTES)
}

// These two stay out of line, so that the test of the emulator's cache check can cut the ring's
// maintenance apart from the fabric's.
#[inline(never)]
fn give<C: Chip>(frame: *mut [u8]) {
    C::give(frame);
}

#[inline(never)]
fn take<C: Chip>(frame: *mut [u8]) {
    C::take(frame);
}

/// # Safety
///
/// The controller must have finished with the frame.
unsafe fn wipe<C: Chip>(frame: *mut [u8]) {
    // SAFETY: The caller's promise carries over.
    unsafe { &mut *frame }.fill(0);
    give::<C>(frame);
}

/// The buffers and the descriptors lie below 4 GiB, so 32 bits address them.
fn bus_address<T>(pointer: *const T) -> u32 {
    pointer.expose_provenance() as u32
}

pub struct Rings<C> {
    pub receive: ReceiveRing<C>,
    pub transmit: TransmitRing<C>,
    /// The controller also walks its second pair of queues, so each gets a descriptor that is never
    /// its to use.
    pub parked_receive: u32,
    pub parked_transmit: u32,
}

impl<C: Chip> Rings<C> {
    /// # Safety
    ///
    /// The controller must be stopped, and no earlier ring may be used again.
    pub unsafe fn new() -> Self {
        const { assert!(size_of::<Descriptors>() <= C::DESCRIPTORS.end - C::DESCRIPTORS.start) };
        const { assert!(ALL_BUFFER_BYTES <= C::FRAMES.end - C::FRAMES.start) };
        // SAFETY: The region is mapped, large enough and used for nothing else.
        let descriptors = unsafe { &*(C::DESCRIPTORS.start as *const Descriptors) };
        // SAFETY: The controller is stopped.
        unsafe { wipe::<C>(ptr::slice_from_raw_parts_mut(buffer::<C>(0), ALL_BUFFER_BYTES)) };
        let receive = ReceiveRing { descriptors: &descriptors.receive, next: 0, chip: PhantomData };
        (0..RECEIVE_SLOTS).for_each(|slot| receive.release(slot));
        for (slot, descriptor) in descriptors.transmit.iter().enumerate() {
            let address = bus_address(buffer::<C>(RECEIVE_SLOTS + slot));
            descriptor.set(address, SENT | TransmitRing::<C>::wrap(slot));
        }
        descriptors.parked_receive.set(FILLED | RECEIVE_WRAP, 0);
        descriptors.parked_transmit.set(0, SENT | TRANSMIT_WRAP);
        Self {
            receive,
            transmit: TransmitRing {
                descriptors: &descriptors.transmit,
                next: 0,
                oldest: 0,
                waiting: false,
                chip: PhantomData,
            },
            parked_receive: bus_address(&descriptors.parked_receive),
            parked_transmit: bus_address(&descriptors.parked_transmit),
        }
    }
}

pub struct ReceiveRing<C> {
    descriptors: &'static [Descriptor; RECEIVE_SLOTS],
    next: usize,
    chip: PhantomData<C>,
}

impl<C: Chip> ReceiveRing<C> {
    pub fn address(&self) -> u32 {
        bus_address(self.descriptors)
    }

    pub fn has_frame(&self) -> bool {
        self.descriptors[self.next].address.load(Relaxed) & FILLED != 0
    }

    /// Shows `read` the frame that `has_frame` announced, or no bytes if it is only part of one.
    pub(super) fn pop<R>(&mut self, read: impl FnOnce(&[u8]) -> R) -> R {
        C::barrier();
        let status = self.descriptors[self.next].status.load(Relaxed);
        let length = match status & WHOLE_FRAME {
            WHOLE_FRAME => BUFFER_BYTES.min((status & RECEIVED_LENGTH) as usize),
            _ => 0,
        };
        let frame = ptr::slice_from_raw_parts_mut(buffer::<C>(self.next), length);
        take::<C>(frame);
        // SAFETY: The controller leaves a filled buffer alone until it is released.
        let result = read(unsafe { &*frame });
        // SAFETY: As above. The barrier that ends the wipe keeps it before the release.
        unsafe { wipe::<C>(frame) };
        self.release(self.next);
        self.next = (self.next + 1) % RECEIVE_SLOTS;
        result
    }

    fn release(&self, slot: usize) {
        let wrap = if slot == RECEIVE_SLOTS - 1 { RECEIVE_WRAP } else { 0 };
        let address = bus_address(buffer::<C>(slot)) | wrap;
        self.descriptors[slot].address.store(address, Relaxed);
    }
}

pub struct TransmitRing<C> {
    descriptors: &'static [Descriptor; TRANSMIT_SLOTS],
    next: usize,
    /// The slots from here up to `next` hold frames that are not yet wiped.
    oldest: usize,
    /// The oldest frame was already there at the last call of `has_stalled`.
    waiting: bool,
    chip: PhantomData<C>,
}

impl<C: Chip> TransmitRing<C> {
    pub fn address(&self) -> u32 {
        bus_address(self.descriptors)
    }

    /// One descriptor always stays unused, so that the controller never laps the ring.
    pub fn has_room(&self) -> bool {
        (self.next + 1) % TRANSMIT_SLOTS != self.oldest
    }

    pub(super) fn is_empty(&self) -> bool {
        self.oldest == self.next
    }

    /// Whether a frame has waited since the last call, and none has left.
    pub(super) fn has_stalled(&mut self) -> bool {
        let waiting = !self.is_empty();
        core::mem::replace(&mut self.waiting, waiting)
    }

    /// Wipes and frees the slots whose frames have left.
    pub(super) fn reclaim(&mut self) {
        while !self.is_empty() && self.descriptors[self.oldest].status.load(Relaxed) & SENT != 0 {
            C::barrier();
            // SAFETY: The descriptor says that the frame is sent.
            unsafe { wipe::<C>(ptr::slice_from_raw_parts_mut(buffer::<C>(RECEIVE_SLOTS + self.oldest), BUFFER_BYTES)) };
            (self.oldest, self.waiting) = ((self.oldest + 1) % TRANSMIT_SLOTS, false);
        }
    }

    /// Queues a frame in the slot that `has_room` found.
    pub(super) fn push<R>(&mut self, length: usize, fill: impl FnOnce(&mut [u8]) -> R) -> R {
        assert!(length <= BUFFER_BYTES);
        let frame = ptr::slice_from_raw_parts_mut(buffer::<C>(RECEIVE_SLOTS + self.next), length);
        // SAFETY: The controller has finished with the buffer of a free slot.
        let result = fill(unsafe { &mut *frame });
        give::<C>(frame);
        let status = length as u32 | LAST_BUFFER | Self::wrap(self.next);
        self.descriptors[self.next].status.store(status, Relaxed);
        self.next = (self.next + 1) % TRANSMIT_SLOTS;
        result
    }

    fn wrap(slot: usize) -> u32 {
        if slot == TRANSMIT_SLOTS - 1 { TRANSMIT_WRAP } else { 0 }
    }
}
