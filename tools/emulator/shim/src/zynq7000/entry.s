@ QEMU starts the shim in supervisor mode, with the MMU off and memory zeroed. It runs in that mode and in the abort mode,
@ whose stack pointers the firmware leaves alone.

.section .text.start, "ax"
.arm
.global start
start:
    cps     #0x17
    ldr     sp, =stack_top
    cps     #0x13
    ldr     sp, =stack_top
    bl      {prepare}
    ldr     r0, ={signature}
    ldr     r1, ={attach}
    ldr     pc, =firmware_entry

.balign 32
.global vectors
vectors:
    b       unexpected
    b       unexpected
    b       called
    b       unexpected
    b       aborted
    b       unexpected
    b       unexpected
    b       unexpected

unexpected:
    mov     r0, lr
    ldr     sp, =stack_top
    b       {unexpected}

@ Both ways take as many instructions, and `processor.rs` counts them. The link register is the next instruction's address.
.macro enter back, is_call
    sub     lr, lr, #\back
    sub     sp, sp, #64
    stm     sp, {{r0-r14}}^
    mov     r1, #\is_call
    b       trapped
.endm
called:
    enter   0, 1
aborted:
    enter   4, 0

trapped:
    ldr     r4, ={counter}
    ldr     r2, [r4]
    ldr     r5, ={marks}
    str     r2, [r5, #4]
    str     lr, [sp, #60]
    mov     r0, sp
    bl      {trap}
    ldr     lr, [sp, #60]
    ldr     r2, [r4]
    str     r2, [r5]
    ldm     sp, {{r0-r14}}^
    add     sp, sp, #64
    movs    pc, lr
