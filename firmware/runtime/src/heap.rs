//! The allocator. It wipes every block that is freed, except a large table, which is public.
//!
//! Small blocks come from a free list for each power of two, at a cost that does not depend on what was
//! allocated before. The rest come from first-fit lists. Large blocks start from the other end of
//! the arenas, so that small ones never split the room that a table needs.

use core::alloc::{GlobalAlloc, Layout};
use core::cell::RefCell;

use critical_section::Mutex;
use embedded_alloc::LlffHeap;

use crate::own::ARENAS;

const LARGE: usize = 64 << 20;
/// Only a table is this large.
const UNWIPED: usize = 256 << 20;
const SMALLEST: usize = 16;
/// Free lists hold blocks of up to 64 KiB.
const SIZES: usize = 13;
/// What a list is brought to. It has room for as many again.
const LIST_BLOCKS: usize = 64;

struct Heap {
    arenas: [LlffHeap; ARENAS.len()],
    /// The addresses of free blocks.
    free_lists: [Mutex<RefCell<heapless::Vec<usize, { 2 * LIST_BLOCKS }>>>; SIZES],
}

#[global_allocator]
static HEAP: Heap = Heap {
    arenas: [const { LlffHeap::empty() }; _],
    free_lists: [const { Mutex::new(RefCell::new(heapless::Vec::new())) }; _],
};

/// Gives the allocator its memory. Panics if called twice.
pub fn init() {
    for (heap, arena) in HEAP.arenas.iter().zip(ARENAS) {
        // SAFETY: The arenas are mapped DDR that nothing else uses.
        unsafe { heap.init(arena.start, arena.len()) };
    }
    refill();
}

/// Bytes that are allocated, not counting the blocks on free lists.
pub(crate) fn bytes_in_use() -> usize {
    let free = (0..SIZES).map(|class| HEAP.with_free_list(class, |list| list.len()) * class_layout(class).size());
    HEAP.arenas.iter().map(LlffHeap::used).sum::<usize>() - free.sum::<usize>()
}

/// Keeps the free lists far from empty and from full, to which stored keys drive them as they come and go.
pub(crate) fn refill() {
    for class in 0..SIZES {
        HEAP.with_free_list(class, |list| {
            let blocks = core::iter::repeat_with(|| HEAP.take(class_layout(class)).expose_provenance());
            if list.len() < LIST_BLOCKS / 2 {
                list.extend(blocks.take(LIST_BLOCKS - list.len()).take_while(|&block| block != 0));
            } else if list.len() > 3 * LIST_BLOCKS / 2 {
                for block in list.drain(LIST_BLOCKS..) {
                    // SAFETY: It came from `take`, and is free.
                    unsafe { HEAP.give_back(core::ptr::with_exposed_provenance_mut(block), class_layout(class)) };
                }
            }
        });
    }
}

fn class_of(layout: Layout) -> Option<usize> {
    let class = ((layout.size().max(SMALLEST) - 1).ilog2() + 1 - SMALLEST.ilog2()) as usize;
    (class < SIZES && layout.align() <= SMALLEST).then_some(class)
}

fn class_layout(class: usize) -> Layout {
    Layout::from_size_align(SMALLEST << class, SMALLEST).expect("a small size and a power of two")
}

impl Heap {
    fn with_free_list<T>(
        &self,
        class: usize,
        action: impl FnOnce(&mut heapless::Vec<usize, { 2 * LIST_BLOCKS }>) -> T,
    ) -> T {
        critical_section::with(|section| action(&mut self.free_lists[class].borrow_ref_mut(section)))
    }

    /// Takes a block of at least one byte from an arena, or gives null.
    #[inline(never)]
    fn take(&self, layout: Layout) -> *mut u8 {
        let order = (0..ARENAS.len()).map(|place| if layout.size() < LARGE { place } else { ARENAS.len() - 1 - place });
        // SAFETY: The size is not zero.
        let mut blocks = order.map(|arena| unsafe { self.arenas[arena].alloc(layout) });
        blocks.find(|block| !block.is_null()).unwrap_or_default()
    }

    /// # Safety
    ///
    /// `take` must have given the block for this layout, and nothing may use it again.
    #[inline(never)]
    unsafe fn give_back(&self, block: *mut u8, layout: Layout) {
        if let Some(arena) = ARENAS.iter().position(|arena| block.addr() < arena.end) {
            // SAFETY: The arenas ascend, so this is the one that the block came from.
            unsafe { self.arenas[arena].dealloc(block, layout) };
        }
    }
}

// SAFETY: A block is in use, in one free list or in its arena, and a class's blocks fit every layout of
// that class.
unsafe impl GlobalAlloc for Heap {
    #[inline(never)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let Some(class) = class_of(layout) else { return self.take(layout) };
        match self.with_free_list(class, |list| list.pop()) {
            Some(address) => core::ptr::with_exposed_provenance_mut(address),
            None => self.take(class_layout(class)),
        }
    }

    // Out of line, so that no caller's optimiser can find the wipe dead.
    #[inline(never)]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: The caller gives up a block that `alloc` gave for this layout.
        unsafe {
            if layout.size() < UNWIPED {
                block.write_bytes(0, layout.size());
            }
            let Some(class) = class_of(layout) else { return self.give_back(block, layout) };
            if self.with_free_list(class, |list| list.push(block.expose_provenance())).is_err() {
                self.give_back(block, class_layout(class));
            }
        }
    }
}

struct NeverInterrupted;

critical_section::set_impl!(NeverInterrupted);

// SAFETY: One CPU runs the firmware, and it takes no interrupt.
unsafe impl critical_section::Impl for NeverInterrupted {
    unsafe fn acquire() {}
    unsafe fn release((): ()) {}
}
