//! Division of 64-bit numbers, in constant time.
//!
//! Where a 64-bit processor multiplies by a constant's reciprocal, the compiler here calls a routine, for secrets too.
//! Its own branches on the dividend, and this takes its place.

use core::hint::black_box;

core::arch::global_asm!(
    // r1:r0 over r3:r2 gives the quotient in r1:r0 and the remainder in r3:r2. The quotient's bits follow the dividend's.
    ".section .text.__aeabi_uldivmod, \"ax\"",
    ".global __aeabi_uldivmod",
    ".type __aeabi_uldivmod, %function",
    "__aeabi_uldivmod:",
    "push {{r4-r7}}",
    "mov r4, #0",
    "mov r5, #0",
    "adds r0, r0, r0",
    "adcs r1, r1, r1",
    ".rept 64",
    "adcs r4, r4, r4",
    "adc r5, r5, r5",
    "subs r6, r4, r2",
    "sbcs r7, r5, r3",
    "movcs r4, r6",
    "movcs r5, r7",
    "adcs r0, r0, r0",
    "adcs r1, r1, r1",
    ".endr",
    "mov r2, r4",
    "mov r3, r5",
    "pop {{r4-r7}}",
    "bx lr",
    ".size __aeabi_uldivmod, . - __aeabi_uldivmod",
);

/// It is Arm assembly, so no test on a host reaches it.
pub fn self_test() -> bool {
    let numbers = [1, 2, 10, 0xffff_ffff, 1 << 32, 0x0123_4567_89ab_cdef, 1 << 63, (1 << 63) + 1, u64::MAX];
    let holds = |dividend: u64, divisor: u64| {
        let (quotient, remainder) = (black_box(dividend) / divisor, black_box(dividend) % divisor);
        let product = u128::from(black_box(quotient)) * u128::from(divisor);
        black_box(remainder) < divisor && product + u128::from(black_box(remainder)) == dividend.into()
    };
    numbers.iter().all(|&divisor| numbers.iter().all(|&above| holds(above, divisor) && holds(above - 1, divisor)))
}
