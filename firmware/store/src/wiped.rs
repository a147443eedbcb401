//! Clearing secrets that a host's allocator would leave behind. `zeroize` stores one element at a time, which is
//! too slow for a request's large buffers.

use alloc::vec::Vec;
use core::hint::black_box;
use core::ops::Deref;

#[inline]
pub fn wipe<T: Copy + Default>(values: &mut [T]) {
    values.fill(T::default());
    // Otherwise the stores would be dead, where the memory is about to be freed.
    black_box(values);
}

/// Bytes that are wiped when dropped. They must not outgrow their room, which would leave a copy behind.
#[derive(Default)]
pub struct Wiped(pub Vec<u8>);

impl Wiped {
    /// Takes the first `count` bytes off, and leaves no copy of them.
    #[inline]
    pub fn discard(&mut self, count: usize) {
        let rest = self.0.len() - count;
        self.0.copy_within(count.., 0);
        wipe(&mut self.0[rest..]);
        self.0.truncate(rest);
    }
}

impl Deref for Wiped {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &self.0
    }
}

impl AsRef<[u8]> for Wiped {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl Drop for Wiped {
    #[inline]
    fn drop(&mut self) {
        wipe(&mut self.0);
    }
}
