//! Marks the places where constant-time code lets a secret show. `tools/board/taint` refuses every other.
//!
//! In the firmware, a mark is one instruction that changes nothing and that no compiler emits. Elsewhere it is nothing.

#![no_std]
#![expect(unsafe_code, reason = "only assembly leaves an instruction that does nothing")]

use core::ptr;

macro_rules! mark {
    ($operation:literal, $word:expr) => {{
        #[cfg(all(target_arch = "aarch64", target_os = "none"))]
        let word = {
            let mut word = $word;
            // SAFETY: It gives a register its own value.
            unsafe {
                core::arch::asm!(
                    concat!($operation, " {0}, {0}, {0}"),
                    inout(reg) word,
                    options(pure, nomem, nostack, preserves_flags),
                );
            }
            word
        };
        #[cfg(not(all(target_arch = "aarch64", target_os = "none")))]
        let word = $word;
        word
    }};
}

/// Makes a verdict public. docs/formal.md lists each kind.
#[inline(always)]
pub fn reveal(verdict: bool) -> bool {
    reveal_word(verdict.into()) != 0
}

/// Likewise for a number.
#[inline(always)]
pub fn reveal_word(word: u64) -> u64 {
    mark!("orr", word)
}

/// Lets a secret have chosen this place. A deadline must hide the time of the access.
#[inline(always)]
pub fn probe<T>(place: &T) -> &T {
    let address = mark!("and", ptr::from_ref(place).expose_provenance());
    // SAFETY: It is the same place.
    unsafe { &*ptr::with_exposed_provenance(address) }
}

/// Likewise, to write it.
#[inline(always)]
pub fn probe_mut<T>(place: &mut T) -> &mut T {
    let address = mark!("and", ptr::from_mut(place).expose_provenance());
    // SAFETY: It is the same place.
    unsafe { &mut *ptr::with_exposed_provenance_mut(address) }
}
