//! Registers of the processing system, for which there is no peripheral access crate.

/// The 32-bit registers in one device's 4 KiB, by their offsets.
#[derive(Clone, Copy)]
pub struct Registers(usize);

impl Registers {
    /// # Safety
    ///
    /// `base` must be that of a mapped device. If it can start DMA, the caller answers for the memory that it reaches.
    pub const unsafe fn at(base: usize) -> Self {
        Self(base)
    }

    #[inline]
    fn address(self, offset: usize) -> *mut u32 {
        core::ptr::with_exposed_provenance_mut(self.0 + (offset & 0xffc))
    }

    #[inline]
    pub fn read(self, offset: usize) -> u32 {
        // SAFETY: `at` was promised a device.
        unsafe { self.address(offset).read_volatile() }
    }

    #[inline]
    pub fn write(self, offset: usize, value: u32) {
        // SAFETY: `at` was promised a device.
        unsafe { self.address(offset).write_volatile(value) }
    }

    #[inline]
    pub fn modify(self, offset: usize, new: impl FnOnce(u32) -> u32) {
        self.write(offset, new(self.read(offset)));
    }
}
