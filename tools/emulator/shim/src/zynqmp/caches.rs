//! The cache check. QEMU has no cache, so this keeps the books of the worst one: it holds every line
//! of the DMA buffers from the start, fetches a line again as soon as it is invalidated, and writes
//! nothing back unasked.
//!
//! Every access to those buffers traps, and is then let through as a single step. Every `dc civac`
//! traps too. What a device has written shows as a difference from the line's last known contents.

use core::arch::asm;
use core::ops::Range;
use core::sync::atomic::AtomicUsize;
use core::sync::atomic::Ordering::Relaxed;

use scotopic_isa::boards::zynqmp::{DESCRIPTORS, FRAMES, WINDOW};

use super::system::{read, write};
use super::{extent, stage_2};

const LINE: usize = 64;
/// The emulator asks for the check by writing here the address of spare memory for the books.
const BOOKS: *const usize = 0xf_f000 as _;
const WATCHED: Range<usize> = FRAMES.start..WINDOW.end;
/// In a trap's syndrome, all but the register, and then the code of `dc civac`.
const OPERATION: u64 = 0x3f_fc1f;
const CLEAN_AND_INVALIDATE: u64 = 1 << 20 | 1 << 17 | 3 << 14 | 7 << 10 | 14 << 1;

/// Of the store that is being stepped.
static STORED: [AtomicUsize; 2] = [const { AtomicUsize::new(0) }; 2];
static DIRTY_LINES: [AtomicUsize; 2] = [const { AtomicUsize::new(0) }; 2];

#[derive(Clone, Copy)]
pub enum Device {
    Ethernet,
    Fabric,
}

impl Device {
    fn at(address: usize) -> Option<Self> {
        [Self::Ethernet, Self::Fabric].into_iter().find(|device| device.buffers().contains(&address))
    }

    fn buffers(self) -> Range<usize> {
        [FRAMES, WINDOW][self as usize].clone()
    }

    fn fail(self, address: usize, fault: &str) -> ! {
        let name = ["the Ethernet controller", "the fabric"][self as usize];
        panic!("cache check: a line of {name} {fault}: address {address:#x}, instruction {:#x}", read!("elr_el2"))
    }

    /// The device is about to use its buffers.
    pub fn start(self) {
        if DIRTY_LINES[self as usize].load(Relaxed) != 0 {
            let dirty = self.buffers().step_by(LINE).find(|&address| with_line(address, |line, _| line.is_dirty));
            self.fail(dirty.unwrap_or_default(), "was handed over without being cleaned");
        }
    }

    fn mark(self, line: &mut Line, is_dirty: bool) {
        let count = &DIRTY_LINES[self as usize];
        count.store(count.load(Relaxed) + usize::from(is_dirty) - usize::from(line.is_dirty), Relaxed);
        line.is_dirty = is_dirty;
    }
}

type Contents = [u64; LINE / 8];

struct Line {
    known: Contents,
    /// A bit for each byte that a device has changed, and that the cached copy lacks.
    stale: u64,
    is_dirty: bool,
}

impl Line {
    fn note_changes(&mut self, now: Contents) {
        for (word, change) in (0..).zip(self.known).map(|(word, known)| (word, known ^ now[word])) {
            let changed = (0..8).take_while(|_| change != 0).filter(|byte| change >> (8 * byte) & 0xff != 0);
            changed.for_each(|byte| self.stale |= 1 << (8 * word + byte));
        }
        self.known = now;
    }
}

fn books() -> *mut Line {
    // SAFETY: The address lies in DDR, below the shim.
    unsafe { BOOKS.read_volatile() as _ }
}

/// Gives `action` the books of the line around a watched address, and the line as it stands in DDR.
fn with_line<T>(address: usize, action: impl FnOnce(&mut Line, Contents) -> T) -> T {
    // SAFETY: The spare memory starts as zeros and has room for each line. No action nests another.
    let (line, now) = unsafe {
        (
            &mut *books().add((address - WATCHED.start) / LINE),
            ((address & !(LINE - 1)) as *const Contents).read_volatile(),
        )
    };
    action(line, now)
}

fn lines(bytes: Range<usize>) -> impl Iterator<Item = usize> {
    (bytes.start & !(LINE - 1)..bytes.end).step_by(LINE)
}

/// Starts the check if the emulator asked for it.
pub fn start() {
    if !books().is_null() {
        stage_2::prepare_watch(WATCHED, DESCRIPTORS);
        stage_2::watch(true);
        // Maintenance by address traps, and so does the end of a step.
        write!("hcr_el2", read!("hcr_el2") | 1 << 23);
        write!("mdcr_el2", read!("mdcr_el2") | 1 << 8);
        write!("oslar_el1", 0);
    }
}

pub fn is_watched(address: usize) -> bool {
    WATCHED.contains(&address)
}

/// Checks a trapped access, and lets it run once.
pub fn access(instruction: u32, address: usize, is_store: bool) {
    let mut stored = 0..0;
    if let Some(device) = Device::at(address) {
        let bytes = address..address + extent::bytes_moved(instruction);
        for first in lines(bytes.clone()) {
            let (from, to) = (bytes.start.max(first) - first, bytes.end.min(first + LINE) - first);
            let touched = u64::MAX >> (LINE - (to - from)) << from;
            with_line(first, |line, now| {
                line.note_changes(now);
                if is_store {
                    line.stale &= !touched;
                    device.mark(line, true);
                } else if line.stale & touched != 0 {
                    device.fail(address, "was read without being invalidated");
                }
            });
        }
        stored = if is_store { bytes } else { stored };
    } else {
        // Writing a descriptor hands a frame over.
        assert!(is_uncached(address), "cache check: the descriptor at {address:#x} is in cached memory");
        Device::Ethernet.start();
    }
    STORED[0].store(stored.start, Relaxed);
    STORED[1].store(stored.end, Relaxed);
    stage_2::watch(false);
    write!("mdscr_el1", 1);
    write!("spsr_el2", read!("spsr_el2") | 1 << 21);
}

pub fn end_step() {
    write!("mdscr_el1", 0);
    stage_2::watch(true);
    lines(STORED[0].load(Relaxed)..STORED[1].load(Relaxed)).for_each(|at| with_line(at, |line, now| line.known = now));
}

pub fn maintain(syndrome: u64, registers: &[u64; 32]) {
    assert!(syndrome & OPERATION == CLEAN_AND_INVALIDATE, "the cache check knows no operation but `dc civac`");
    let address = registers[syndrome as usize >> 5 & 31] as usize;
    let Some(device) = Device::at(address) else { return };
    with_line(address, |line, now| {
        line.note_changes(now);
        if line.is_dirty && line.stale != 0 {
            device.fail(address, "was written back over the device's output");
        }
        line.stale = 0;
        device.mark(line, false);
    });
}

fn is_uncached(address: usize) -> bool {
    // SAFETY: This only translates, into a register that the firmware does not use.
    unsafe { asm!("at s1e1w, {}", "isb", in(reg) address, options(nostack)) };
    read!("par_el1") >> 56 == 0x44
}
