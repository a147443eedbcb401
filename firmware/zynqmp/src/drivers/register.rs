//! Registers of the processing system, for which there is no peripheral access crate.

/// A 32-bit device register.
#[derive(Clone, Copy)]
pub struct Register(usize);

impl Register {
    /// # Safety
    ///
    /// `address` must be that of a mapped register. If writing it can start DMA, the caller answers
    /// for the memory that the DMA reaches.
    pub const unsafe fn at(address: usize) -> Self {
        Self(address)
    }

    pub fn read(self) -> u32 {
        // SAFETY: `at` was promised a register.
        unsafe { (self.0 as *const u32).read_volatile() }
    }

    pub fn write(self, value: u32) {
        // SAFETY: `at` was promised a register.
        unsafe { (self.0 as *mut u32).write_volatile(value) }
    }
}

/// Names registers by their offsets from a device's base address.
macro_rules! registers {
    ($base:literal: $($name:ident = $offset:literal),+ $(,)?) => {$(
        const $name: $crate::drivers::register::Register =
            // SAFETY: The address comes from the register reference, and `mmu` maps it.
            unsafe { $crate::drivers::register::Register::at($base + $offset) };
    )+};
}

pub(super) use registers;
