// From whatever level the loader left, down to non-secure EL1. The vendor's first-stage loader hands
// over at EL3, Trusted Firmware at EL2, and the emulator's shim at EL1. The MMU is off.

.section .start, "ax"
.global start
start:
    msr     daifset, #0b1111
    mrs     x0, currentel
    cmp     x0, #2 << 2
    b.eq    2f

    ldr     x1, ={user_rows}        // A non-secure read would fault on a board, though not in the emulator.
    ldr     x2, ={user_fuses}
.irp n, 0,1,2,3,4,5,6,7
    ldr     w0, [x1, #4 * \n]
    str     w0, [x2, #4 * \n]
.endr
    b.lo    1f

    ldr     x1, =0xffd80000         // PMU_GLOBAL: the low-power domain's watchdog resets the system.
    mov     w0, #1 << 12
    str     w0, [x1, #0x56c]        // ERROR_SRST_EN_1
    ldr     w2, [x1, #0x5a0]        // ERROR_EN_1
    orr     w2, w2, w0
    str     w2, [x1, #0x5a0]

    msr     cptr_el3, xzr           // The loader leaves SIMD instructions trapped.
    msr     mdcr_el3, xzr
    ldr     x1, ={distributor}
    mov     w0, #-1
    .irp n, 0,1,2,3,4,5             // GICD_IGROUPR: all 192 interrupts are non-secure.
    str     w0, [x1, #0x80 + 4 * \n]
    .endr
    ldr     x1, ={cpu_interface}
    mov     w0, #0xff               // GICC_PMR: while it masks them, only secure code can change it.
    str     w0, [x1, #4]
    dsb     sy
    mov     x0, #0x4b1              // Below is non-secure AArch64, with no SMC, and nothing traps here.
    msr     scr_el3, x0
    ldr     x0, =0x30c50830         // Only the fixed ones.
    msr     sctlr_el2, x0
    mov     x0, #0x3c9              // EL2 on its own stack, with interrupts masked.
    msr     spsr_el3, x0
    adr     x0, 2f
    msr     elr_el3, x0
    eret

    // Reset leaves most of these unknown.
2:  mov     x0, #1 << 31            // EL1 is AArch64, with no second stage and no traps.
    msr     hcr_el2, x0
    msr     hstr_el2, xzr
    msr     vttbr_el2, xzr
    mov     x0, #0x33ff             // Only the fixed ones: no trap on SIMD instructions.
    msr     cptr_el2, x0
    mov     x0, #0b11               // EL1 has the counter and the timers.
    msr     cnthctl_el2, x0
    msr     cntvoff_el2, xzr
    mrs     x0, pmcr_el0            // It has every event counter too.
    ubfx    x0, x0, #11, #5
    msr     mdcr_el2, x0
    mrs     x0, midr_el1
    msr     vpidr_el2, x0
    mrs     x0, mpidr_el1
    msr     vmpidr_el2, x0
    ldr     x0, =0x30d00800         // Only the fixed ones.
    msr     sctlr_el1, x0
    mov     x0, #0x3c5              // EL1 on its own stack, with interrupts masked.
    msr     spsr_el2, x0
    adr     x0, 1f
    msr     elr_el2, x0
    eret

1:  adr     x0, vectors
    msr     vbar_el1, x0
    b       entry                   // aarch64-rt turns on the MMU and SIMD, and clears the statics.
.ltorg

// No exception returns, so none saves a register, of SIMD or otherwise. The stack starts afresh,
// since its overflow may be the cause.
.balign 2048
vectors:
.rept 16
    adrp    x0, boot_stack_end
    add     sp, x0, :lo12:boot_stack_end
    b       {exception}
    .balign 128
.endr
