//! The processor's system registers.

macro_rules! read {
    ($register:literal) => {{
        let value: u64;
        // SAFETY: Reading a system register has no effect.
        unsafe { core::arch::asm!(concat!("mrs {}, ", $register), out(reg) value, options(nomem, nostack)) };
        value
    }};
}

macro_rules! write_register {
    ($register:literal, $value:expr) => {{
        let value: u64 = $value;
        // SAFETY: Each of these registers governs EL1 alone.
        unsafe { core::arch::asm!(concat!("msr ", $register, ", {}"), in(reg) value, options(nostack)) };
    }};
}

pub(crate) use read;
pub(crate) use write_register as write;
