//! What the Cortex-A9's firmware, the emulator and its shim agree on.

/// The shim enters the firmware with this in r0. In r1 it has a function, which takes the addresses of the firmware's
/// translation table and vectors, and gives those to use in their place.
pub const SIGNATURE: u32 = 0x5348_494d;

/// In r0 at an `svc`, with any argument in r1. The answer is two numbers, in r0 to r3.
#[derive(Clone, Copy)]
pub enum Call {
    /// In place of WFI.
    Sleep,
    /// The count of retired instructions.
    Instructions,
    /// A random byte of the host's.
    Noise,
    /// For a client's port, the nanoseconds at which its last request began and ended.
    NoteRequest,
    PowerOff,
}

impl Call {
    pub const ALL: [Call; 5] = [Call::Sleep, Call::Instructions, Call::Noise, Call::NoteRequest, Call::PowerOff];
}

/// QEMU must give each instruction 2 to this power nanoseconds, from which the shim counts them.
pub const ICOUNT_SHIFT: u32 = 5;
