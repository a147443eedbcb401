//! The firmware's translation table, with holes that make accesses trap.

use core::sync::atomic::AtomicU32;
use core::sync::atomic::Ordering::Relaxed;

// Descriptor bits of ARMv7's short format.
const SECTION: u32 = 0b10 | 0b01 << 10;
const WRITE_BACK: u32 = 0b001 << 12 | 0b11 << 2;
const NEXT_LEVEL: u32 = 0b01;
const DEVICE_PAGE: u32 = 0b11 | 0b01 << 2 | 0b01 << 4;

#[repr(C, align(16384))]
struct Sections([AtomicU32; 4096]);
#[repr(C, align(1024))]
struct Pages([AtomicU32; 256]);

static SECTIONS: Sections = Sections([const { AtomicU32::new(0) }; _]);
static PAGES: [Pages; 6] = [const { Pages([const { AtomicU32::new(0) }; _]) }; _];

/// Where the shim reaches a device that it hides. Nothing stands 1 GiB below any of them.
pub const fn real(address: usize) -> usize {
    address - (1 << 30)
}

/// A copy that also maps the shim, and has no `hidden` page. Returns its address.
pub fn copy(original: &[u32; 4096], hidden: [usize; 6]) -> usize {
    SECTIONS.0.iter().zip(original).for_each(|(own, &entry)| own.store(entry, Relaxed));
    SECTIONS.0[1].store(1 << 20 | SECTION | WRITE_BACK, Relaxed);
    for (page, pages) in hidden.into_iter().zip(&PAGES) {
        for (address, entry) in (page & !0xf_ffff..).step_by(1 << 12).zip(&pages.0) {
            entry.store(if hidden.contains(&address) { 0 } else { address as u32 | DEVICE_PAGE }, Relaxed);
        }
        SECTIONS.0[page >> 20].store(&raw const *pages as u32 | NEXT_LEVEL, Relaxed);
        // The fabric has nothing behind it.
        if real(page) != 0 {
            SECTIONS.0[real(page) >> 20].store(original[page >> 20], Relaxed);
        }
    }
    &raw const SECTIONS as usize
}
