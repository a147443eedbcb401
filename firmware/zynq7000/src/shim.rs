//! Calls to the emulator's shim. This processor has no hypervisor's mode, from which that could trap them.

use core::arch::asm;
use core::sync::atomic::AtomicBool;
use core::sync::atomic::Ordering::Relaxed;

pub use scotopic_isa::shim::Call;

/// `start.s` sets it.
pub static PRESENT: AtomicBool = AtomicBool::new(false);

pub fn is_present() -> bool {
    PRESENT.load(Relaxed)
}

/// It gives nothing on a board.
#[inline]
pub fn call(call: Call, argument: u32) -> Option<[u64; 2]> {
    is_present().then(|| {
        let (a, b, c, d): (u32, u32, u32, u32);
        // SAFETY: The shim answers in these four registers, and changes nothing else.
        unsafe {
            asm!("svc #0", inout("r0") call as u32 => a, inout("r1") argument => b, out("r2") c, out("r3") d, options(nostack));
        }
        [[a, b], [c, d]].map(|[low, high]| u64::from(high) << 32 | u64::from(low))
    })
}
