//! The allocator. Large blocks start from the other end of the arenas, so that small ones never
//! split the room that a table needs.

use core::alloc::{GlobalAlloc, Layout};

use embedded_alloc::LlffHeap;

use crate::memory::ARENAS;

const LARGE: usize = 64 << 20;

struct Heap([LlffHeap; ARENAS.len()]);

#[global_allocator]
static HEAP: Heap = Heap([const { LlffHeap::empty() }; ARENAS.len()]);

/// Gives the allocator its memory. Panics if called twice.
pub fn init() {
    for (heap, arena) in HEAP.0.iter().zip(ARENAS) {
        // SAFETY: The arenas are mapped DDR that nothing else uses.
        unsafe { heap.init(arena.start, arena.len()) };
    }
}

// SAFETY: Each block comes from one arena's allocator and goes back to the same one.
unsafe impl GlobalAlloc for Heap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let order = if layout.size() < LARGE { [0, 1, 2] } else { [2, 1, 0] };
        for arena in order {
            // SAFETY: The caller's promises about `layout` carry over.
            let block = unsafe { self.0[arena].alloc(layout) };
            if !block.is_null() {
                return block;
            }
        }
        core::ptr::null_mut()
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        if let Some(arena) = ARENAS.iter().position(|arena| block.addr() < arena.end) {
            // SAFETY: The arenas ascend, so this is the one that the block came from.
            unsafe { self.0[arena].dealloc(block, layout) };
        }
    }
}

struct NeverInterrupted;

critical_section::set_impl!(NeverInterrupted);

// SAFETY: One CPU runs the firmware, and it takes no interrupt: see `drivers::interrupts`.
unsafe impl critical_section::Impl for NeverInterrupted {
    unsafe fn acquire() {}
    unsafe fn release((): ()) {}
}
